import type { Command } from 'commander';
import { COMMANDS } from '../../persistence/contract/commands.ts';
import { instanceFilterSchema } from '../../persistence/query/filter.ts';
import { addCommand } from '../command.ts';
import { api, segment } from './api.ts';
import { commandInstances } from './commanding.ts';
import { addExport } from './export.ts';
import { confirm, type Flags, filterFlags, REASON, subcommand, withConfirmation, withPaging } from './flags.ts';
import { instancePath } from './ids.ts';
import { valuesOf } from './input.ts';
import { addMessageCommands } from './messages.ts';
import { facts, show, table } from './output.ts';

/** Ids are arguments, not a flag. */
const FILTER = instanceFilterSchema.omit({ ids: true });

export function addInstanceCommands(program: Command): void {
  const instances = addCommand(
    program,
    'instances',
    'list, show, command and repair instances',
    'instances list --status suspended',
  );

  filterFlags(
    withPaging(
      subcommand(
        instances,
        'list',
        'list instances, newest first',
        'instances list --status suspended --where "amount > 5000"',
      ),
    ),
    FILTER,
  )
    .option('--sort <field>', 'such as -updated or var.amount')
    .option('--group <field>', 'count by service, version, status, server, cause, fault or activity')
    .action(async ({ json, ...input }: Flags) => {
      const list = await api<'listInstances'>('GET /instances', input);
      show(list, { json }, () =>
        input.group
          ? table(list.groups, ['value', 'count'])
          : table(list.items, ['id', 'title', 'service', 'version', 'status', 'activities', 'createdAt', 'reason']),
      );
      if (!json && !input.group && list.nextCursor)
        console.error(
          `${list.items.length} of ${list.total}${list.isExact ? '' : '+'}. For more, add --cursor ${list.nextCursor}`,
        );
    });

  addExport(instances, 'instance', FILTER, '--status idle > idle.csv');

  subcommand(
    instances,
    'show <id>',
    "show an instance's variables, waits and faults, by its id, short id or key",
    'instances show ID',
  ).action(async (id: string, flags: Flags) => {
    const instance = await api<'getInstance'>(`GET /instances/${segment(id)}`);
    show(instance, flags, () =>
      facts({
        ...instance,
        underWay: undefined,
        promoted: undefined,
        faults: instance.faults.map(({ activity, message, code }) => `${activity}: ${message ?? code}`),
      }),
    );
  });

  const addBulkCommand = (name: string, summary: string, example: string): Command =>
    filterFlags(
      withConfirmation(
        subcommand(
          instances,
          `${name} [ids...]`,
          `${summary}: by id, with - from standard input, or by a filter`,
          `instances ${name} --scope app:acme/finance --status suspended ${example}--dry-run`,
        ),
      ).option('--per-second <count>', 'pace it'),
      FILTER,
    ).action((ids: string[], flags: Flags) => commandInstances(name, ids, flags));

  for (const name of COMMANDS) addBulkCommand(name, `${name} instances`, '');
  addBulkCommand('migrate', 'take instances to another version', '--to 2 ').requiredOption(
    '--to <version>',
    'the version that they go to',
  );
  addBulkCommand('skip', 'let a failed or waiting activity count as done', '--at Pay --set paid=true ')
    .requiredOption('--at <activity>', 'the activity to skip')
    .option('--set <name=json>', 'a variable to change; can be repeated', (pair, earlier: string[] = []) => [
      ...earlier,
      pair,
    ]);
  addBulkCommand('move', 'have suspended instances go on from another activity', '--to Pay ').requiredOption(
    '--to <activity>',
    'the activity to go on from',
  );

  withConfirmation(
    subcommand(
      instances,
      'edit <id> <name=json...>',
      "change a suspended instance's variables",
      'instances edit ID amount=120 \'description="Taxi"\' --yes',
    ),
  ).action(async (id: string, pairs: string[], flags: Flags) => {
    const changes = valuesOf(pairs);
    const path = await instancePath(id);
    const { revision } = await api<'getInstance'>(`GET ${path}`);
    const edit = (dryRun: boolean): ReturnType<typeof api<'editVariables'>> =>
      api<'editVariables'>(`PATCH ${path}/variables`, {
        changes,
        revision,
        dryRun,
        reason: flags.reason,
      });
    const { before, after } = await edit(true);
    if (await confirm(`change ${JSON.stringify(before)} to ${JSON.stringify(after)}`, flags))
      show(await edit(false), flags, () => 'Changed.');
  });

  subcommand(instances, 'fire <id> <activity>', "make an instance's timer due now", 'instances fire ID Deadline')
    .option(...REASON)
    .action(async (id: string, activity: string, flags: Flags) => {
      const path = await instancePath(id);
      const { waits } = await api<'getInstance'>(`GET ${path}`);
      const timers = waits.filter((wait) => 'dueAt' in wait);
      const timer = timers.find((wait) => wait.activity === activity);
      if (!timer)
        throw new Error(
          `The instance has no timer "${activity}". It has: ${timers.map((wait) => wait.activity).join(', ') || 'none'}.`,
        );
      show(
        await api(`POST ${path}/timers/${timer.frame}/fire`, { reason: flags.reason }),
        flags,
        () => 'The timer is due.',
      );
    });

  addMessageCommands(instances);
}
