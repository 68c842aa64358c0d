import { setTimeout as sleep } from 'node:timers/promises';
import { chanceOf } from './chance.ts';
import { Clients } from './clients.ts';
import { gather, type Struck } from './evidence.ts';
import { deal, FAULTS } from './faults.ts';
import type { Rig } from './rig.ts';

/** A service with more slow steps than it may run, and a loop that never waits. Neither ever ends. */
async function startNeighbours({ admin, send, balancer }: Rig) {
  await admin('PATCH', '/settings?scope=app:test/neighbours', { maxRunningInstances: 50 });
  for (const service of ['Spinner', ...Array(300).fill('Slow')]) {
    const { status } = await send(balancer.port, 'POST', `/test/neighbours/${service}/Go`, {});
    if (status !== 202) throw new Error(`Starting a neighbour was answered with ${status}.`);
  }
}

/** Keeps the farm under load, and spreads the faults over the calls. The seed fixes the faults and every order. */
export async function runFaults(
  rig: Rig,
  { seed, faults, calls, callers = 64, kinds = FAULTS, sendsKeys = true, onFault = (_line: string) => {} },
) {
  await rig.admin('PATCH', '/settings?scope=service:test/reviews/Review', { currentVersion: 1 });
  while ((await rig.admin('GET', '/servers')).body.items.some((server) => !server.hasAppliedSettings)) await sleep(100);
  await startNeighbours(rig);
  const chance = chanceOf(seed, 'faults');
  const clients = Object.assign(new Clients(rig, seed, callers), { sendsKeys });
  const struck: Struck[] = [];

  const callsReach = async (count: number) => {
    // However many were answered during the last fault, the farm must show that it is back.
    const target = Math.max(count, clients.calls + callers);
    while (clients.calls < target) await sleep(10);
    await sleep(chance.below(100));
  };

  for (const { name, freezes = false, strike } of deal(kinds, faults, chance)) {
    await callsReach((calls * (struck.length + 1)) / (faults + 1));
    const fallen = [...rig.hosts, rig.pages].find((part) => !part.isRunning);
    if (fallen) throw new Error(`The process ${fallen.pid} has ended by itself. Its log is in ${rig.folder}.`);

    const victim = chance.below(rig.hosts.length);
    const fault = { name, freezes, pid: rig.hosts[victim].pid, from: Date.now() };
    await strike(rig, victim);
    struck.push({ ...fault, to: Date.now() });
    onFault(`${struck.length}/${faults}, ${clients.calls} calls: ${name} (${Date.now() - fault.from} ms)`);
  }
  await callsReach(calls);
  await clients.stop();
  await rig.admin('POST', '/schedules/Billing/Often/pause', {});
  await rig.admin('PATCH', '/settings?scope=app:test/neighbours', { running: false });
  return { clients, evidence: await gather(rig, clients, struck) };
}
