import type { Command } from 'commander';
import { eventFilterSchema } from '../../admin/monitoring/events.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import { api, segment } from './api.ts';
import {
  confirm,
  destructive,
  type Flags,
  filterFlags,
  group,
  show,
  streamOut,
  subcommand,
  table,
} from './terminal.ts';

export function addTrackingCommands(program: Command): void {
  const events = group(program, 'events', 'list and export tracked events', 'events list --severity error');
  filterFlags(
    subcommand(events, 'list', 'list events, newest first', 'events list --instance ID --order oldest', true),
    eventFilterSchema.shape,
  )
    .option('--order <order>', 'newest or oldest')
    .option('--limit <count>')
    .option('--cursor <cursor>')
    .action(async ({ json, ...input }: Flags) => {
      const list = await api<'listEvents'>('GET /events', input);
      const rows = list.items.map((event) => ({
        ...event,
        detail: event.detail && { ...event.detail, stack: undefined },
      }));
      show(list, { json }, () => table(rows, ['at', 'type', 'service', 'instanceId', 'name', 'detail']));
    });
  filterFlags(
    subcommand(
      events,
      'export',
      'write every matching event as CSV, or with --json as JSON Lines',
      'events export --from 2027-01-01 > events.csv',
    ),
    eventFilterSchema.shape,
  ).action(({ json, ...filter }: Flags) =>
    streamOut('GET /events/export', { ...filter, format: json ? 'jsonl' : 'csv' }),
  );

  const tracking = group(
    program,
    'tracking',
    'tracked instances, purging and erasing',
    'tracking purge --older-than "90 days" --dry-run',
  );
  filterFlags(
    subcommand(tracking, 'instances', 'list instances from their records', 'tracking instances --outcome faulted'),
    { scope: 0, outcome: 0, from: 0, to: 0, where: 0, limit: 0, cursor: 0 },
  ).action(async ({ json, ...input }: Flags) => {
    const list = await api<'listTrackedInstances'>('GET /tracked-instances', input);
    show(list, { json }, () => table(list.items, ['id', 'service', 'outcome', 'startedAt', 'endedAt', 'faults']));
  });

  destructive(
    subcommand(
      tracking,
      'purge',
      'remove old records, or old finished instances',
      'tracking purge --older-than "90 days" --archive --yes',
    ),
  )
    .requiredOption('--older-than <duration>')
    .option('--scope <scope>')
    .option('--what <what>', 'records or instances', 'records')
    .option('--archive', "first write them to a file on the console's machine")
    .action(async (flags: Flags) => {
      const { scope, what, archive, reason, olderThan } = flags;
      const input = {
        scope,
        what,
        archive,
        reason,
        before: new Date(Date.now() - parseDuration(String(olderThan))).toISOString(),
      };
      const { count } = await api<'purge'>('POST /purge', { ...input, dryRun: true });
      if (!(await confirm(`remove ${count} ${what}`, flags))) return;
      const done = await api<'purge'>('POST /purge', input);
      show(done, flags, () => `Removed ${done.count} ${what}.${done.archive ? ` The archive is ${done.archive}` : ''}`);
    });

  destructive(
    subcommand(
      tracking,
      'erase <id>',
      'remove a finished instance with all its records',
      'tracking erase ID --reason "Erasure request" --yes',
    ),
  ).action(async (id: string, flags: Flags) => {
    if (!(await confirm('erase the instance and its records', flags))) return;
    const done = await api<'eraseInstance'>(`POST /instances/${segment(id)}/erase`, { reason: flags.reason });
    show(done, flags, () => `Erased, with ${done.records} records.`);
  });

  const alerts = group(program, 'alerts', 'list alerts, and add and delete their rules', 'alerts list');
  subcommand(alerts, 'list', 'list alerts and rules', 'alerts list', true).action(async (flags: Flags) => {
    const list = await api<'listAlerts'>('GET /alerts');
    show(
      list,
      flags,
      () =>
        `${table(list.items, ['openedAt', 'clearedAt', 'scope', 'summary'])}\n\n${table(list.rules, ['id', 'kind', 'threshold', 'scope', 'webhook'])}`,
    );
  });
  subcommand(
    alerts,
    'add <kind>',
    'add a rule',
    'alerts add suspended-by-fault --scope site:acme --webhook https://example.com/hook',
  )
    .option('--scope <scope>')
    .option('--threshold <number>')
    .option('--webhook <url>')
    .action(async (kind: string, { json, ...input }: Flags) =>
      show(await api('POST /alerts/rules', { ...input, kind }), { json }, () => 'Added.'),
    );
  destructive(subcommand(alerts, 'delete <id>', 'delete a rule', 'alerts delete ID --yes')).action(
    async (id: string, flags: Flags) => {
      if (await confirm('delete the rule and its alerts', flags))
        show(await api(`DELETE /alerts/rules/${segment(id)}`), flags, () => 'Deleted.');
    },
  );
}
