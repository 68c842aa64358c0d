import type { Command } from 'commander';
import { addCommand } from '../command.ts';
import { api, segment } from './api.ts';
import { confirm, type Flags, REASON, SCOPE, subcommand, withConfirmation } from './flags.ts';
import { show, table } from './output.ts';

export function addAlertCommands(program: Command): void {
  const alerts = addCommand(program, 'alerts', 'list alerts, and add and delete their rules', 'alerts list');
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
    .option(...SCOPE)
    .option('--threshold <number>', 'the measure at which the alert opens. Each kind has a default')
    .option('--webhook <url>', 'where to post when it opens and when it clears')
    .option(...REASON)
    .action(async (kind: string, { json, ...input }: Flags) =>
      show(await api('POST /alerts/rules', { ...input, kind }), { json }, () => 'Added.'),
    );
  withConfirmation(subcommand(alerts, 'delete <id>', 'delete a rule', 'alerts delete ID --yes')).action(
    async (id: string, flags: Flags) => {
      if (await confirm('delete the rule and its alerts', flags))
        show(await api(`DELETE /alerts/rules/${segment(id)}`, { reason: flags.reason }), flags, () => 'Deleted.');
    },
  );
}
