import type { Command } from 'commander';
import { addCommand } from '../command.ts';
import { api, segment } from './api.ts';
import { type Flags, REASON, subcommand } from './flags.ts';
import { show, table } from './output.ts';

export function addServerCommands(program: Command): void {
  const servers = addCommand(program, 'servers', 'list the servers', 'servers list');
  subcommand(servers, 'list', 'list the servers', 'servers list', true).action(async (flags: Flags) => {
    const list = await api<'listServers'>('GET /servers');
    show(list, flags, () =>
      table(list.items, ['name', 'state', 'isRunning', 'addresses', 'loadedInstances', 'hasAppliedSettings']),
    );
  });
  subcommand(servers, 'forget <name>', 'take a server that has gone off the list', 'servers forget web-2')
    .option(...REASON)
    .action(async (name: string, flags: Flags) =>
      show(await api(`DELETE /servers/${segment(name)}`, { reason: flags.reason }), flags, () => 'Forgotten.'),
    );
}
