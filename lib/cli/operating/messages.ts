import type { Command } from 'commander';
import type { InboxMessage } from '../../admin/instances/messages.ts';
import { MESSAGE_COMMANDS } from '../../persistence/contract/inbox.ts';
import { api, segment } from './api.ts';
import { confirm, type Flags, subcommand, withConfirmation } from './flags.ts';
import { instancePath } from './ids.ts';
import { show, table } from './output.ts';

export function addMessageCommands(instances: Command): void {
  subcommand(instances, 'messages <id>', "list the messages in an instance's inbox", 'instances messages ID').action(
    async (id: string, flags: Flags) => {
      const items = await messagesOf(await instancePath(id));
      show({ items }, flags, () => table(items, ['position', 'state', 'operation', 'at', 'caller', 'request']));
    },
  );

  for (const name of MESSAGE_COMMANDS) {
    const summary = `${name} messages that are set aside: those at these positions, or else all`;
    withConfirmation(
      subcommand(instances, `${name} <id> [positions...]`, summary, `instances ${name} ID 3 --yes`),
    ).action(async (id: string, given: string[], flags: Flags) => {
      const path = await instancePath(id);
      const setAside = given.length > 0 ? [] : (await messagesOf(path)).filter(({ state }) => state === 'set-aside');
      const positions = [...new Set([...given, ...setAside.map(({ position }) => String(position))])];
      if (positions.length === 0) throw new Error('The instance has no message that is set aside.');
      if (!(await confirm(`${name} ${positions.length} of its messages`, flags))) return;

      for (const position of positions)
        await api(`POST ${path}/messages/${segment(position)}/${name}`, { reason: flags.reason });
      show({ positions: positions.map(Number) }, flags, () => 'Done.');
    });
  }
}

async function messagesOf(path: string, cursor?: string): Promise<InboxMessage[]> {
  const { items, nextCursor } = await api<'listMessages'>(`GET ${path}/messages`, { cursor });
  return nextCursor === null ? items : [...items, ...(await messagesOf(path, nextCursor))];
}
