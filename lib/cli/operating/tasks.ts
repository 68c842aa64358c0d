import type { Command } from 'commander';
import { groupBy } from '../../db/grouping.ts';
import { addCommand } from '../command.ts';
import { api, segment } from './api.ts';
import { confirm, type Flags, REASON, SCOPE, subcommand, withConfirmation, withPaging } from './flags.ts';
import { pairsOf } from './input.ts';
import { facts, show, table } from './output.ts';

export function addTaskCommands(program: Command): void {
  const tasks = addCommand(program, 'tasks', "list, answer and reassign people's tasks", 'tasks list --group finance');

  withFilter(withPaging(subcommand(tasks, 'list', 'list the open tasks', 'tasks list --older-than "7 days"', true)))
    .option('--state <state>', 'open, or answered by the person')
    .option('--sort <order>', 'oldest or due')
    .action(async ({ json, ...input }: Flags) => {
      const page = await api<'listTasks'>('GET /tasks', input);
      const notes = [
        page.nextCursor && `There are more: add --cursor ${page.nextCursor}`,
        page.isIncomplete && 'A host did not answer, so some may be missing.',
      ];
      const rows = table(page.items, ['id', 'title', 'service', 'users', 'groups', 'takenBy', 'openedAt', 'dueAt']);
      show(page, { json }, () => [rows, ...notes.filter(Boolean)].join('\n\n'));
    });

  withFilter(subcommand(tasks, 'count', 'count the open tasks by service, user, group and age', 'tasks count')).action(
    async ({ json, ...filter }: Flags) => {
      const summary = await api<'summarizeTasks'>('GET /tasks/summary', filter);
      const { total, isCapped, byService, byUser, byGroup, byAge } = summary;
      const parts = Object.entries({ Services: byService, Users: byUser, Groups: byGroup, 'Older than': byAge });
      const lines = parts.map(([label, counts]) => [label, counts.map(({ name, count }) => `${name} (${count})`)]);
      show(summary, { json }, () => facts({ Open: `${total}${isCapped ? '+' : ''}`, ...Object.fromEntries(lines) }));
    },
  );

  subcommand(tasks, 'show <id>', 'show a task', 'tasks show ID').action(async (id: string, flags: Flags) => {
    const task = await api<'getTask'>(`GET /tasks/${segment(id)}`);
    const { form, isMine: _isMine, isShared: _isShared, mayReassign: _mayReassign, ...about } = task;
    show(task, flags, () => facts({ ...about, fields: Object.keys(form?.properties ?? {}) }));
  });

  forPerson(
    subcommand(
      tasks,
      'answer <id> [name=value...]',
      'answer for one of its people',
      'tasks answer ID approved=yes --as team-lead',
    ),
  ).action(async (id: string, pairs: string[], { json, ...input }: Flags) => {
    const typed = {
      // A name that is repeated gives the lines of a list.
      answer: Object.fromEntries(
        Array.from(
          groupBy(pairsOf(pairs), ([name]) => name),
          ([name, own]) => [name, own.map(([, value]) => value).join('\n')],
        ),
      ),
      typedIn: Intl.DateTimeFormat().resolvedOptions().timeZone,
    };
    show(
      await api(`POST /tasks/${segment(id)}/answer`, { ...input, ...typed }),
      { json },
      () => 'The answer is saved.',
    );
  });

  for (const [verb, summary] of Object.entries({
    take: 'take it for one of its people',
    'give-back': 'give back a task that is taken',
  })) {
    forPerson(subcommand(tasks, `${verb} <id>`, summary, `tasks ${verb} ID --as team-lead`)).action(
      async (id: string, { json, ...input }: Flags) =>
        show(await api(`POST /tasks/${segment(id)}/${verb}`, input), { json }, () => 'Done.'),
    );
  }

  const example = 'tasks reassign --person team-lead --to-users deputy --yes';
  withConfirmation(
    withFilter(
      subcommand(
        tasks,
        'reassign [ids...]',
        "give tasks to others. With --person, --user or --group, only in that one's place",
        example,
      ),
    ),
  )
    .option('--to-users <names>', 'with commas between')
    .option('--to-groups <names>', 'with commas between')
    .action(reassign);
}

async function reassign(given: string[], flags: Flags): Promise<void> {
  const { json, yes: _yes, dryRun: _dryRun, reason, toUsers: users, toGroups: groups, ...filter } = flags;
  const input = { filter, users, groups, fromUser: filter.user ?? filter.person, fromGroup: filter.group, reason };
  const plan = await api<'reassignTasks'>('POST /tasks/reassign', {
    ...input,
    ids: given.length > 0 ? given : undefined,
    dryRun: true,
  });
  if (plan.ids.length > 0 && !(await confirm(`reassign ${plan.ids.length} tasks`, flags))) return;

  const done =
    plan.ids.length > 0 ? await api<'reassignTasks'>('POST /tasks/reassign', { ...input, ids: plan.ids }) : plan;
  const leftOut = plan.leftOut + plan.ids.length - done.ids.length;
  const notes = [
    leftOut > 0 && `Left out ${leftOut}, which are closed or do not name the one that is replaced.`,
    done.withoutAccount.length > 0 &&
      `Nobody can sign in as or for ${done.withoutAccount.join(', ')} yet. Is that spelt right?`,
    plan.hasMore && 'More match: run it again.',
  ];
  show({ ...done, leftOut, hasMore: plan.hasMore }, { json }, () =>
    [`Reassigned ${done.ids.length}.`, ...notes.filter(Boolean)].join(' '),
  );
  if (given.length > 0 && leftOut > 0) process.exitCode = 1;
}

function withFilter(command: Command): Command {
  return command
    .option(...SCOPE)
    .option('--service <name>', 'those of this service')
    .option('--activity <name>', 'those of this activity')
    .option('--instance <id>', 'those of this instance')
    .option('--person <name>', "those in this person's inbox")
    .option('--user <name>', 'those that name this user')
    .option('--group <name>', 'those that name this group')
    .option('--older-than <duration>', 'those that have been open for longer, such as "7 days"')
    .option('--orphaned', 'those whose people have all been disabled or removed');
}

function forPerson(command: Command): Command {
  return command
    .option('--as <name>', 'the person')
    .option('--member-of <group>', 'their group, if they have no account')
    .option(...REASON);
}
