import type { Command } from 'commander';
import { addCommand } from '../command.ts';
import { api, segment, serviceSegment } from './api.ts';
import { confirm, type Flags, REASON, SCOPE, subcommand, withConfirmation } from './flags.ts';
import { facts, show, table } from './output.ts';

const TARGET = '<service> <schedule>';

export function addScheduleCommands(program: Command): void {
  const schedules = addCommand(program, 'schedules', 'list, pause, run and backfill schedules', 'schedules list');
  const add = (verb: string, summary: string, more = ''): Command =>
    subcommand(schedules, `${verb} ${TARGET}`, summary, `schedules ${verb} Billing Monthly ${more}`.trim());

  subcommand(schedules, 'list', 'list the schedules', 'schedules list', true)
    .option(...SCOPE)
    .action(async (flags: Flags) => {
      const list = await api<'listSchedules'>('GET /schedules', { scope: flags.scope });
      const rows = list.items.map((own) => ({
        ...own,
        next: own.state === 'active' ? own.nextTimes[0] : '',
        latestRun: own.latestRuns[0]?.outcome,
      }));
      show(list, flags, () =>
        table(rows, ['service', 'name', 'state', 'description', 'timeZone', 'next', 'latestRun']),
      );
    });

  add('show', 'show a schedule and its latest runs')
    .option('--limit <count>', 'how many runs, 50 unless given')
    .action(async (service: string, name: string, flags: Flags) => {
      const schedule = await api<'getSchedule'>(`GET ${pathOf(service, name)}`, { limit: flags.limit });
      const { runs, latestRuns: _latestRuns, nextAt: _nextAt, ...about } = schedule;
      const columns = ['dueAt', 'outcome', 'count', 'lastDueAt', 'cause', 'by', 'instanceId', 'error'] as const;
      show(schedule, flags, () => `${facts(about)}\n\n${table(runs.items, columns)}`);
    });

  for (const [command, done] of [
    [add('pause', 'pause a schedule'), 'Paused.'],
    [add('resume', 'resume a schedule, from its next occurrence on'), 'Resumed.'],
    [
      add('run', 'start a run now').option('--allow-overlap', 'also if an earlier run is unfinished'),
      'It is queued, and starts as soon as its service is running.',
    ],
  ] as const) {
    command
      .option(...REASON)
      .action(async (service: string, name: string, { json, ...input }: Flags) =>
        show(await api(`POST ${pathOf(service, name)}/${command.name()}`, input), { json }, () => done),
      );
  }

  withConfirmation(add('backfill', 'run the occurrences of a past period', '--from 2027-01-01 --to 2027-04-01'))
    .requiredOption(
      '--from <time>',
      "such as 2027-01-01T00:00:00+01:00. A day alone begins at midnight in the schedule's zone",
    )
    .requiredOption('--to <time>', 'an occurrence at this very time is left out')
    .option('--again', 'also those that have run before')
    .action(async (service: string, name: string, flags: Flags) => {
      const { from, to, again, reason } = flags;
      const route = `POST ${pathOf(service, name)}/backfill`;
      const plan = await api<'backfillSchedule'>(route, { from, to, again, dryRun: true });
      const leftOut = `${plan.leftOut} of the period's occurrences have a run already.`;
      if (plan.runs === 0) return show(plan, flags, () => `There is nothing to run. ${leftOut}`);
      if (!(await confirm(`start ${plan.runs} runs, due from ${plan.firstDueAt} to ${plan.lastDueAt}`, flags))) return;

      // An occurrence may have passed while the question was open.
      const end = new Date(Date.parse(plan.lastDueAt ?? '') + 1);
      const result = await api<'backfillSchedule'>(route, { from, to: end, again, reason });
      show(result, flags, () => `${result.runs} runs wait for their turn. ${leftOut}`);
    });

  withConfirmation(add('discard', 'discard the runs that are still waiting', '--yes')).action(
    async (service: string, name: string, flags: Flags) => {
      if (!(await confirm(`discard the waiting runs of ${name}`, flags))) return;
      const result = await api<'discardRuns'>(`POST ${pathOf(service, name)}/discard`, { reason: flags.reason });
      show(result, flags, () => `Discarded ${result.discarded}.`);
    },
  );
}

function pathOf(service: string, name: string): string {
  return `/schedules/${serviceSegment(service)}/${segment(name)}`;
}
