import type { Command } from 'commander';
import { api } from './api.ts';
import { type Flags, SCOPE, subcommand } from './flags.ts';
import { facts, show } from './output.ts';

export function addStatusCommand(program: Command): void {
  subcommand(program, 'status', 'say whether the farm is well. It exits with 1 if not', 'status --scope site:acme')
    .option(...SCOPE)
    .action(showStatus);
}

async function showStatus({ scope, ...flags }: Flags): Promise<void> {
  const [live, servers, alerts, history] = await Promise.all([
    api<'getLiveFigures'>('GET /dashboard/live', { scope }),
    api<'listServers'>('GET /servers'),
    api<'listAlerts'>('GET /alerts', { scope }),
    api<'getHistory'>('GET /dashboard/history', { scope }).catch((error: Error) => error),
  ]);
  const problems = [
    ...live.attention.faults.map(
      ({ count, code, activity, service }) => `${count} suspended by ${code} at ${activity} in ${service}`,
    ),
    ...live.attention.stranded.map(
      ({ count, service, version }) => `${count} of ${service} version ${version}, which no running host has`,
    ),
    ...live.attention.unhostedChildren.map(
      ({ count, name }) => `${count} children of ${name}, which no running host has`,
    ),
    ...live.attention.schedules.flatMap(({ state, name, service }) =>
      state === 'overdue' ? `The schedule ${name} of ${service} is overdue` : [],
    ),
    ...live.attention.orphanedTasks.map(({ count, name }) => `${count} tasks of ${name}, whose people are all gone`),
    ...servers.items
      .filter(({ lostProcesses }) => lostProcesses > 0)
      .map(({ name, state }) => `${state === 'alive' ? 'A process of ' : ''}${name} has stopped answering`),
    ...alerts.items.filter(({ clearedAt }) => clearedAt === null).map(({ summary }) => summary),
    ...(history instanceof Error ? [history.message] : []),
  ];
  const calls = history instanceof Error ? undefined : history.calls;

  show({ persisted: live.persisted, calls, servers: servers.items, problems }, flags, () =>
    facts({
      Servers: servers.items.map(({ name, state }) => `${name} (${state})`),
      Instances: Object.entries(live.persisted).map(([status, count]) => `${count} ${status}`),
      'Last hour': calls && `${calls.completed} calls completed, ${calls.errors} errors, ${calls.throttled} throttled`,
      'With messages set aside': live.attention.setAside.map(({ count, name }) => `${count} of ${name}`),
      'Not run in the last day': live.attention.schedules.flatMap(({ notRunInLastDay: count, name, service }) =>
        count > 0 ? `${count} of ${service} ${name}` : [],
      ),
      'Paused limits': live.attention.pausedLimits.map(({ name }) => name),
      Stopped: [...live.attention.stopped, ...live.attention.stoppedServers.map((name) => `server ${name ?? ''}`)],
      ...Object.fromEntries(problems.map((problem, index) => [`Problem ${index + 1}`, problem])),
    }),
  );
  if (problems.length > 0) process.exitCode = 1;
}
