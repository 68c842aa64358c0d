import type { Command } from 'commander';
import { addCommand } from '../command.ts';
import { api, segment, serviceSegment } from './api.ts';
import { type Flags, REASON, SCOPE, subcommand } from './flags.ts';
import { jsonOf, readInput, textOf } from './input.ts';
import { facts, show, table } from './output.ts';

export function addServiceCommands(program: Command): void {
  const services = addCommand(program, 'services', 'list and show services', 'services list');
  subcommand(services, 'list', 'list the services with their counts', 'services list --scope site:acme', true)
    .option(...SCOPE)
    .action(async (flags: Flags) => {
      const list = await api<'listServices'>('GET /services', { scope: flags.scope });
      show(list, flags, () =>
        table(
          list.items.map((service) => ({ ...service, ...service.counts })),
          ['path', 'currentVersion', 'isServing', 'active', 'idle', 'suspended', 'completed'],
        ),
      );
    });
  subcommand(
    services,
    'show <service>',
    "show a service's versions and operations",
    'services show ExpenseReport',
  ).action(async (name: string, flags: Flags) => {
    const service = await api<'getService'>(`GET /services/${serviceSegment(name)}`);
    const { scope, addresses, outline, versions } = service;
    const rows = versions.map((version) => ({ ...version, ...version.counts }));
    show(
      service,
      flags,
      () =>
        `${facts({ scope, addresses, operations: Object.keys(outline.operations) })}\n\n${table(rows, ['version', 'isHosted', 'servers', 'active', 'idle', 'suspended', 'completed'])}`,
    );
  });

  subcommand(
    program,
    'call <service> <operation> [json]',
    "send a message in a caller's place. With -, it is read from standard input",
    `call ExpenseReport Submit '{"amount": 40, "description": "Taxi"}'`,
  )
    .option(...REASON)
    .action(async (service: string, operation: string, text: string | undefined, flags: Flags) => {
      const request = jsonOf(text === '-' ? textOf(await readInput('-')) : (text ?? '{}'), 'The message');
      const answer = await api<'callOperation'>(
        `POST /services/${serviceSegment(service)}/operations/${segment(operation)}`,
        { request, reason: flags.reason },
      );
      show(answer, flags, () =>
        answer.body === null ? `Accepted by ${answer.instanceId}.` : JSON.stringify(answer.body, null, 2),
      );
      if (answer.status >= 300) process.exitCode = 1;
    });
}
