import type { Command } from 'commander';
import { checked } from '../../admin/core/errors.ts';
import { trackedFilterSchema } from '../../admin/monitoring/tracked-instances.ts';
import { age } from '../../settings/schema.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import { addCommand } from '../command.ts';
import { api } from './api.ts';
import { confirm, type Flags, filterFlags, SCOPE, subcommand, withConfirmation, withPaging } from './flags.ts';
import { instancePath } from './ids.ts';
import { show, table } from './output.ts';

export function addTrackingCommands(program: Command): void {
  const tracking = addCommand(
    program,
    'tracking',
    'tracked instances, purging and erasing',
    'tracking purge --older-than "90 days" --dry-run',
  );
  filterFlags(
    withPaging(
      subcommand(
        tracking,
        'instances',
        'list instances from their records. Filters test the record of their start or, with --outcome, of that',
        'tracking instances --outcome faulted',
      ),
    ),
    trackedFilterSchema,
  ).action(async ({ json, ...input }: Flags) => {
    const list = await api<'listTrackedInstances'>('GET /tracked-instances', input);
    show(list, { json }, () => table(list.items, ['id', 'service', 'outcome', 'startedAt', 'endedAt', 'faults']));
  });

  withConfirmation(
    subcommand(
      tracking,
      'purge',
      'remove old records, or old finished instances',
      'tracking purge --older-than "90 days" --archive --yes',
    ),
  )
    .requiredOption('--older-than <duration>', 'such as "90 days"')
    .option(...SCOPE)
    .option('--what <what>', 'records or instances', 'records')
    .option('--archive', "first write them to a file on the console's machine")
    .action(async (flags: Flags) => {
      const { scope, what, archive, reason, olderThan } = flags;
      const input = {
        scope,
        what,
        archive,
        reason,
        before: new Date(Date.now() - parseDuration(checked(age, olderThan, '--older-than'))).toISOString(),
      };
      const { count, countedAt } = await api<'purge'>('POST /purge', { ...input, dryRun: true });
      if (!(await confirm(`remove ${count} ${what}`, flags))) return;
      const done = await api<'purge'>('POST /purge', { ...input, countedAt });
      show(done, flags, () => `Removed ${done.count} ${what}.${done.archive ? ` The archive is ${done.archive}` : ''}`);
    });

  withConfirmation(
    subcommand(
      tracking,
      'erase <id>',
      'remove a finished instance with all its records',
      'tracking erase ID --reason "Erasure request" --yes',
    ),
  ).action(async (id: string, flags: Flags) => {
    if (!(await confirm('erase the instance, its children and their records', flags))) return;
    const done = await api<'eraseInstance'>(`POST ${await instancePath(id)}/erase`, { reason: flags.reason });
    show(
      done,
      flags,
      () =>
        `Erased ${done.instances} ${done.instances === 1 ? 'instance' : 'instances'}, with ${done.records} records.`,
    );
  });
}
