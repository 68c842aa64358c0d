import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { PatroniCluster } from '../../examples/farm/patroni.ts';
import { jobFarm } from '../farm/jobs.ts';
import { inParallel } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { adminApi, launchConsole, runCommand } from '../support/processes.ts';

const CALLERS = 8;
const CALLS_AT_MOST = 20_000;

test('when the primary is killed under load, Patroni replaces it, calls go on and nothing acknowledged is lost', async () => {
  const folder = newFolder();
  const cluster = new PatroniCluster(folder);
  onTestFinished(() => cluster.stop().then(() => rmSync(folder, { recursive: true, maxRetries: 5 })));
  await cluster.start();

  const farm = await jobFarm({}, cluster.url);
  const { stdout: token } = await runCommand(
    ['tokens', 'create', '--name', 't', '--role', 'administrator'],
    farm.variables,
  );
  const [pages, ...hosts] = await Promise.all([launchConsole(farm.variables), farm.host('web-1'), farm.host('web-2')]);
  const api = adminApi(pages.url, token.trim());
  await api.get('/servers');
  const primaryPort = async () => (await farm.sql('select inet_server_port() as port'))[0].port;
  const firstPort = await primaryPort();

  // Each caller repeats its call, with the same Idempotency-Key, until it is acknowledged.
  const acknowledged = [];
  const refusals = new Set();
  let started = 0;
  let isOver = false;
  onTestFinished(() => {
    isOver = true;
  });
  const callers = Array.from({ length: CALLERS }, async (_, caller) => {
    const host = hosts[caller % hosts.length];
    while (!isOver && started < CALLS_AT_MOST) {
      const key = `job-${started++}`;
      while (!isOver) {
        const sentAt = performance.now();
        const { status, instance } = await host.start(key, { text: key }, key);
        if (status < 300) {
          acknowledged.push({ key, instance, host, sentAt, at: performance.now() });
          break;
        }
        refusals.add(status);
        await sleep(100);
      }
    }
  });

  await expect.poll(() => acknowledged.length, { timeout: 60_000 }).toBeGreaterThan(200);
  await cluster.killPrimary();
  const killedAt = performance.now();
  const since = (host) => acknowledged.filter((call) => call.host === host && call.sentAt > killedAt);
  await expect.poll(() => hosts.every((host) => since(host).length >= 50), { timeout: 120_000 }).toBe(true);
  isOver = true;
  await Promise.all(callers);

  const gaps = hosts.map((host) => ((since(host)[0].at - killedAt) / 1000).toFixed(1));
  console.log(`Failover gap: ${gaps.join(' s and ')} s on the two hosts. ${acknowledged.length} calls acknowledged.`);

  expect(await primaryPort()).not.toBe(firstPort);
  expect([...refusals].filter((status) => status !== 503)).toEqual([]);
  const stored = await farm.sql('select value as key, instance_id as instance from perdure.keys');
  const instanceOf = new Map(stored.map(({ key, instance }) => [key, instance]));
  expect(acknowledged.filter(({ key, instance }) => instanceOf.get(key) !== instance)).toEqual([]);
  expect(await farm.sql('select from perdure.instances')).toHaveLength(stored.length);

  // Every instance, from before and after, still has its state and runs to its end.
  await expect
    .poll(() => farm.sql('select distinct status from perdure.instances'), { timeout: 60_000 })
    .toEqual([{ status: 'idle' }]);
  const replies = await inParallel(acknowledged.length, (index) => hosts[index % 2].finish(acknowledged[index].key));
  expect(replies.map(({ body }) => body)).toEqual(acknowledged.map(({ key }) => ({ text: key })));
  await expect
    .poll(async () => (await api.raw('GET', `/instances/${acknowledged[0].instance}`)).body.status)
    .toBe('completed');
  await pages.stop('SIGKILL');
});
