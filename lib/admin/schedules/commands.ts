import { TZDate } from '@date-fns/tz';
import { z } from 'zod';
import { sqlIn } from '../../db/prisma.ts';
import type { Sql } from '../../db/sql.ts';
import { LONGEST_STRETCH, ScheduleChange, timetableOf } from '../../persistence/contract/schedule-change.ts';
import * as stored from '../../persistence/postgres/schedules.ts';
import { timeSchema } from '../../persistence/query/filter.ts';
import { scopeOf } from '../../settings/scope.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError, notFound } from '../core/errors.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, flag, reason } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';
import { scheduleInput } from './schedules.ts';

const commandInput = scheduleInput.extend({ reason });

export const pauseSchedule = defineUseCase(
  {
    route: 'POST /schedules/{service}/{schedule}/pause',
    summary: 'Pause a schedule. What falls due meanwhile does not run',
    role: 'operator',
    input: commandInput,
  },
  (session, input) =>
    act(session, 'pause', input, async (change) => {
      if (!change.state.pause) change.pause(session.actor.name, input.reason);
      return { isPaused: true };
    }),
);

export const resumeSchedule = defineUseCase(
  {
    route: 'POST /schedules/{service}/{schedule}/resume',
    summary: 'Resume a schedule, from its next occurrence on',
    role: 'operator',
    input: commandInput,
  },
  (session, input) =>
    act(session, 'resume', input, async (change) => {
      if (change.state.pause) change.resume();
      return { isPaused: false };
    }),
);

export const runSchedule = defineUseCase(
  {
    route: 'POST /schedules/{service}/{schedule}/run',
    summary: 'Start a run of a schedule now',
    role: 'operator',
    input: commandInput.extend({ allowOverlap: flag }),
  },
  (session, input) =>
    act(session, 'run', input, async (change, sql, now) => {
      assertDeclared(change);
      const mayOverlap = input.allowOverlap || change.state.rules.overlap === 'allow';
      if (!mayOverlap && (await hasUnfinishedRun(change, sql)))
        throw new AdminError('refused', 'An earlier run is unfinished. Wait for it, or allow the overlap.');
      const [run] = change.enqueue([{ dueAt: now, cause: 'operator', by: session.actor.name }]);
      return { run: run?.id, dueAt: isoTime(now) };
    }),
);

const dayOrTime = z.union([z.iso.date(), timeSchema], 'Expected a day such as 2027-01-31, or a time with its offset');

export const backfillSchedule = defineUseCase(
  {
    route: 'POST /schedules/{service}/{schedule}/backfill',
    summary: 'Run the occurrences of a past period that have not run, or with `again` all of them',
    role: 'operator',
    input: commandInput.extend({ from: dayOrTime, to: dayOrTime, again: flag, dryRun: flag }),
  },
  (session, input) =>
    act(session, 'backfill', input, async (change, sql, now) => {
      assertDeclared(change);
      const { rules, nextAt, pause } = change.state;
      const [from, to] = [instantOf(input.from, rules.timeZone), instantOf(input.to, rules.timeZone)];
      if (from >= to) throw new AdminError('invalid-input', 'The period ends before it begins.');
      // What is still to be dealt with will run by itself.
      const last = Math.min(to - 1, now, pause ? now : nextAt - 1);
      const times = timetableOf(rules).between(from, last, LONGEST_STRETCH + 1);
      if (times.length > LONGEST_STRETCH)
        throw new AdminError('invalid-input', 'The period has more than 1,000 occurrences. Backfill it in parts.');

      const schedule = { service: input.service, name: input.schedule };
      const taken = await stored.takenTimes(sql, schedule, from, last);
      const leftOut = new Set(taken.flatMap(({ dueAt, isWaiting }) => (isWaiting || !input.again ? dueAt : [])));
      const wanted = times.filter((time) => !leftOut.has(time));
      if (!input.again) assertOnRecord(wanted, await stored.trimmedUntil(sql, schedule));
      change.enqueue(wanted.map((dueAt) => ({ dueAt, cause: 'backfill', by: session.actor.name })));
      const [firstDueAt, lastDueAt] = [wanted.at(0), wanted.at(-1)].map((time) =>
        time === undefined ? null : isoTime(time),
      );
      return { runs: wanted.length, leftOut: times.length - wanted.length, firstDueAt, lastDueAt };
    }),
);

export const discardRuns = defineUseCase(
  {
    route: 'POST /schedules/{service}/{schedule}/discard',
    summary: 'Discard the runs of a schedule that are still waiting, such as the rest of a backfill',
    role: 'operator',
    input: commandInput,
  },
  (session, input) =>
    act(session, 'discard', input, async (_change, sql) => ({
      discarded: await stored.discardWaitingRuns(sql, { service: input.service, name: input.schedule }),
    })),
);

/** Changes a schedule under its lock, and puts the result in the audit log. Hosts act on it within a second. */
async function act<Result>(
  session: Session,
  action: string,
  { service, schedule: name, reason, dryRun }: z.output<typeof commandInput> & { dryRun?: boolean },
  work: (change: ScheduleChange, sql: Sql, now: number) => Promise<Result>,
): Promise<Result> {
  const scope = scopeOf(await session.service(service, 'operator', 'schedule'));
  return session.change(async (transaction, audit) => {
    const sql = sqlIn(transaction);
    const book = new stored.PostgresScheduleBook(sql);
    await stored.lockSchedule(sql, { service, name });
    const schedule = (await book.read([service])).find((own) => own.name === name);
    if (!schedule) throw notFound('schedule');

    const now = await databaseTime(sql);
    const change = new ScheduleChange(schedule, now, () => session.farm.ids.next(now));
    const result = await work(change, sql, now);
    if (dryRun) return result;
    await book.write(change.write);
    await audit({ action: `schedule.${action}`, scope, target: name, reason, after: result });
    return result;
  });
}

/** A day alone begins at midnight where the schedule is. */
function instantOf(text: string, timeZone: string): number {
  const [year = 0, month = 1, day = 1] = text.split('-').map(Number);
  return text.includes('T') ? Date.parse(text) : new TZDate(year, month - 1, day, timeZone).getTime();
}

function assertDeclared({ state }: ScheduleChange): void {
  if (state.isRetired) throw new AdminError('refused', 'Its service no longer declares this schedule.');
}

/** An occurrence with no run on record has not run only if the record still reaches back to it. */
function assertOnRecord(times: readonly number[], trimmedUntil: number | undefined): void {
  if (trimmedUntil === undefined || times.every((time) => time > trimmedUntil)) return;
  throw new AdminError(
    'refused',
    `A schedule keeps only its last 10,000 lines, so this one no longer knows which occurrences up to ${isoTime(trimmedUntil)} have run. ` +
      'Begin after that time, or also run the occurrences that have run before (--again).',
  );
}

async function hasUnfinishedRun({ state: { unfinished }, waiting }: ScheduleChange, sql: Sql): Promise<boolean> {
  if (waiting.length > 0 || unfinished.some(({ isKept }) => isKept)) return true;
  return stored.isAnyUnfinished(
    sql,
    unfinished.map(({ instanceId }) => instanceId),
  );
}
