import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { BulkDetail } from '../../admin/bulk/bulk.ts';
import { addCommand } from '../command.ts';
import { api, segment } from './api.ts';
import { type Flags, REASON, subcommand } from './flags.ts';
import { show, showProgress, table } from './output.ts';

export function addBulkCommands(program: Command): void {
  const bulk = addCommand(program, 'bulk', 'follow and stop bulk commands', 'bulk list');
  subcommand(bulk, 'list', 'list the latest bulk commands', 'bulk list').action(async (flags: Flags) => {
    const list = await api<'listBulk'>('GET /bulk');
    const rows = list.items.map((item) => (item.dryRun ? { ...item, command: `dry run: ${item.command}` } : item));
    show(list, flags, () =>
      table(rows, ['id', 'command', 'actor', 'matched', 'done', 'skipped', 'failed', 'finished']),
    );
  });
  subcommand(bulk, 'follow <id>', 'wait for a bulk command to finish', 'bulk follow ID').action(
    async (id: string, flags: Flags) => void (await follow(id, flags)),
  );
  subcommand(bulk, 'stop <id>', 'stop a bulk command', 'bulk stop ID')
    .option(...REASON)
    .action(async (id: string, flags: Flags) =>
      show(await api(`POST /bulk/${segment(id)}/stop`, { reason: flags.reason }), flags, () => 'Stopped.'),
    );
}

export async function follow(id: string, flags: Flags): Promise<BulkDetail> {
  for (;;) {
    const bulk = await api<'getBulk'>(`GET /bulk/${segment(id)}`);
    const { matched, done, skipped, failed, finished, stopped, leftovers } = bulk;
    showProgress(done + skipped + failed, matched, finished);
    if (finished) {
      const reasons = leftovers.length > 0 ? `\n${table(leftovers, ['count', 'outcome', 'reason'])}` : '';
      show(
        bulk,
        flags,
        () =>
          `${matched} matched: ${done} ${bulk.dryRun ? 'would be done' : 'done'}, ${skipped} skipped, ${failed} failed.${reasons}`,
      );
      if (failed > 0 || stopped) process.exitCode = 1;
      return bulk;
    }
    await sleep(200);
  }
}
