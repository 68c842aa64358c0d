import type { Command } from 'commander';
import { api, segment } from './api.ts';
import { type Flags, facts, group, jsonOf, readInput, show, subcommand, table, textOf } from './terminal.ts';

export function addServiceCommands(program: Command): void {
  subcommand(program, 'status', 'say whether the farm is well. It exits with 1 if not', 'status --scope site:acme')
    .option('--scope <scope>')
    .action(showStatus);

  const services = group(program, 'services', 'list and show services', 'services list');
  subcommand(services, 'list', 'list the services with their counts', 'services list --scope site:acme', true)
    .option('--scope <scope>')
    .action(async (flags: Flags) => {
      const list = await api<'listServices'>('GET /services', { scope: flags.scope });
      show(list, flags, () =>
        table(
          list.items.map((service) => ({ ...service, ...service.counts })),
          ['path', 'currentVersion', 'isRunning', 'active', 'idle', 'suspended', 'completed'],
        ),
      );
    });
  subcommand(
    services,
    'show <service>',
    "show a service's versions and operations",
    'services show ExpenseReport',
  ).action(async (name: string, flags: Flags) => {
    const service = await api<'getService'>(`GET /services/${segment(name)}`);
    const { scope, addresses, outline, versions } = service;
    const rows = versions.map((version) => ({ ...version, ...version.counts }));
    show(
      service,
      flags,
      () =>
        `${facts({ scope, addresses, operations: Object.keys(outline.operations) })}\n\n${table(rows, ['version', 'servers', 'active', 'idle', 'suspended', 'completed'])}`,
    );
  });

  const servers = group(program, 'servers', 'list the servers', 'servers list');
  subcommand(servers, 'list', 'list the servers', 'servers list', true).action(async (flags: Flags) => {
    const list = await api<'listServers'>('GET /servers');
    show(list, flags, () => table(list.items, ['name', 'state', 'addresses', 'loadedInstances', 'hasAppliedSettings']));
  });
  subcommand(servers, 'forget <name>', 'take a server that has gone off the list', 'servers forget web-2').action(
    async (name: string, flags: Flags) =>
      show(await api(`DELETE /servers/${segment(name)}`), flags, () => 'Forgotten.'),
  );

  subcommand(
    program,
    'call <service> <operation> [json]',
    "send a message in a caller's place. With -, it is read from standard input",
    `call ExpenseReport Submit '{"amount": 40, "description": "Taxi"}'`,
  )
    .option('--reason <text>')
    .action(async (service: string, operation: string, text: string | undefined, flags: Flags) => {
      const request = jsonOf(text === '-' ? textOf(await readInput('-')) : (text ?? '{}'), 'The message');
      const answer = await api<'callOperation'>(
        `POST /services/${segment(service.split('/').at(-1) ?? '')}/operations/${segment(operation)}`,
        { request, reason: flags.reason },
      );
      show(answer, flags, () =>
        answer.body === null ? `Accepted by ${answer.instanceId}.` : JSON.stringify(answer.body, null, 2),
      );
      if (answer.status >= 300) process.exitCode = 1;
    });

  program
    .command('api <method> <path> [json]')
    .description('call any route of the admin API')
    .addHelpText('after', '\nExample:\n  perdure api GET /openapi.json')
    .action(async (method: string, path: string, text = '{}') =>
      console.log(
        JSON.stringify(
          await api(
            `${method.toUpperCase()} /${path.replace(/^\/(api\/v1\/)?/, '')}`,
            jsonOf(text, 'The input') as object,
          ),
          null,
          2,
        ),
      ),
    );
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
    ...servers.items.filter(({ state }) => state === 'lost').map(({ name }) => `${name} has stopped answering`),
    ...alerts.items.filter(({ clearedAt }) => clearedAt === null).map(({ summary }) => summary),
    ...(history instanceof Error ? [history.message] : []),
  ];
  const calls = history instanceof Error ? undefined : history.calls;

  show({ persisted: live.persisted, calls, servers: servers.items, problems }, flags, () =>
    facts({
      Servers: servers.items.map(({ name, state }) => `${name} (${state})`),
      Instances: Object.entries(live.persisted).map(([status, count]) => `${count} ${status}`),
      'Last hour': calls && `${calls.completed} calls completed, ${calls.errors} errors, ${calls.throttled} throttled`,
      Stopped: live.attention.stopped,
      ...Object.fromEntries(problems.map((problem, index) => [`Problem ${index + 1}`, problem])),
    }),
  );
  if (problems.length > 0) process.exitCode = 1;
}
