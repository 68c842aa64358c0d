import type { Command } from 'commander';
import { addCommand } from '../command.ts';
import { api } from './api.ts';
import { type Flags, REASON, subcommand } from './flags.ts';
import { show, table } from './output.ts';

export function addAppCommands(program: Command): void {
  const apps = addCommand(
    program,
    'apps',
    'list, stop and start applications',
    'apps stop acme/finance --reason "Bank migration"',
  );
  subcommand(apps, 'list', 'list the applications', 'apps list').action(async (flags: Flags) => {
    const { items } = await api<'listServices'>('GET /services');
    const rows = items.map(({ site, application, isRunning, isServing, isOpen }) => ({
      application: `${site}/${application}`,
      state: isServing ? 'running' : isRunning ? 'stopped with its server' : 'stopped',
      callers: isOpen ? 'anyone' : 'with a key',
    }));
    const distinct = [...new Map(rows.map((row) => [row.application, row])).values()];
    show({ items: distinct }, flags, () => table(distinct, ['application', 'state', 'callers']));
  });
  for (const [verb, running] of [
    ['stop', false],
    ['start', true],
  ] as const) {
    subcommand(
      apps,
      `${verb} <site/application>`,
      running ? 'take calls and fire timers again' : 'answer 503, and let timers wait',
      `apps ${verb} acme/finance`,
    )
      .option(...REASON)
      .action(async (path: string, flags: Flags) => {
        const input = { scope: `app:${path.replace(/^app:/, '')}`, running, reason: flags.reason };
        show(await api('PUT /settings/running', input), flags, () => (running ? 'It is started.' : 'It is stopped.'));
      });
  }
}
