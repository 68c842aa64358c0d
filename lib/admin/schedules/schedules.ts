import cronstrue from 'cronstrue';
import { z } from 'zod';
import type { Status } from '../../persistence/contract/instance.ts';
import { GRACE_MS, LONGEST_STRETCH, timetableOf } from '../../persistence/contract/schedule-change.ts';
import type { RunOutcome, ScheduleId, ScheduleRun, ScheduleState } from '../../persistence/contract/schedules.ts';
import { PostgresScheduleBook, type RunWithStatus, runsOf, runTallies } from '../../persistence/postgres/schedules.ts';
import { idSchema, nameSchema } from '../../persistence/query/filter.ts';
import { type Scope, scopeOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import type { ScheduleRules } from '../../workflow/schedule.ts';
import { databaseTime } from '../core/database-time.ts';
import { notFound } from '../core/errors.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, limit, type Page } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';

const DAY = 86_400_000;
const NEXT_TIMES = 5;
const LATEST_RUNS = 5;

export interface RunView extends Pick<ScheduleRun, 'id' | 'cause'> {
  readonly dueAt: string;
  /** For a run that has started, its instance's status if the database has that. */
  readonly outcome: RunOutcome | Status;
  /** More than 1 for a stretch of occurrences that did not run. Counting stops at 1,000. */
  readonly count: number;
  readonly isCountCapped: boolean;
  readonly lastDueAt: string | null;
  readonly instanceId: string | null;
  readonly by: string | null;
  /** Null for an observer. */
  readonly error: string | null;
}

export interface ScheduleStanding extends ScheduleId, ScheduleRules {
  readonly scope: Scope;
  /** `stopped` is its application. `overdue` means that no host has dealt with an occurrence. `retired` is no longer declared. */
  readonly state: 'active' | 'paused' | 'stopped' | 'overdue' | 'retired';
  readonly pause: { readonly by: string; readonly reason: string; readonly at: string } | null;
  /** The first occurrence that has not been dealt with. */
  readonly nextAt: string;
  readonly waitingRuns: number;
  /** The occurrences that were missed, skipped, failed or lost. */
  readonly notRunInLastDay: number;
}

export interface ScheduleView extends ScheduleStanding {
  /** The cron in words. */
  readonly description: string;
  readonly nextTimes: readonly string[];
  readonly latestRuns: readonly RunView[];
}

export const scheduleInput = z.strictObject({ service: nameSchema, schedule: nameSchema });

export const listSchedules = defineUseCase(
  {
    route: 'GET /schedules',
    summary: 'List the schedules, each with its next times and its latest runs',
    role: 'observer',
    input: z.strictObject({ scope: scopeOrFarmSchema }),
  },
  async (session, { scope }): Promise<{ items: ScheduleView[] }> => {
    const [standings, now] = await Promise.all([scheduleStandings(session, scope), databaseTime(session.sql)]);
    return { items: await Promise.all(standings.map((standing) => viewOf(session, standing, now))) };
  },
);

export const getSchedule = defineUseCase(
  {
    route: 'GET /schedules/{service}/{schedule}',
    summary: 'Show a schedule, and what has become of each occurrence',
    role: 'observer',
    input: scheduleInput.extend({ limit, cursor: idSchema.optional() }),
  },
  async (session, { service, schedule, limit, cursor }): Promise<ScheduleView & { runs: Page<RunView> }> => {
    const scope = scopeOf(await session.service(service, 'observer', 'schedule'));
    const standing = (await scheduleStandings(session, scope)).find(({ name }) => name === schedule);
    if (!standing) throw notFound('schedule');

    const runs = await runViews(session, standing, limit + 1, cursor);
    const items = runs.slice(0, limit);
    const nextCursor = runs.length > limit ? (items.at(-1)?.id ?? null) : null;
    return { ...(await viewOf(session, standing, await databaseTime(session.sql))), runs: { items, nextCursor } };
  },
);

export async function scheduleStandings(session: Session, scope: Scope): Promise<ScheduleStanding[]> {
  const { sql } = session;
  const services = new Map((await session.services(scope)).map((service) => [service.name, scopeOf(service)]));
  const stored = await new PostgresScheduleBook(sql).read([...services.keys()]);
  if (stored.length === 0) return [];
  const [now, settings] = await Promise.all([databaseTime(sql), session.settings()]);
  const tallies = await runTallies(sql, [...services.keys()], now - DAY);

  return stored.map(({ service, name, state }) => {
    const own = services.get(service) as Scope;
    const tally = tallies.find((other) => other.service === service && other.name === name);
    return {
      ...{ service, name, scope: own, ...state.rules },
      state: stateOf(state, settings.resolve('running', own).value, now),
      pause: state.pause ? { ...state.pause, at: isoTime(state.pause.at) } : null,
      nextAt: isoTime(state.nextAt),
      waitingRuns: tally?.waiting ?? 0,
      notRunInLastDay: tally?.notRun ?? 0,
    };
  });
}

function stateOf(
  { isRetired, pause, nextAt }: ScheduleState,
  isRunning: boolean,
  now: number,
): ScheduleStanding['state'] {
  if (isRetired) return 'retired';
  if (pause) return 'paused';
  if (!isRunning) return 'stopped';
  return nextAt < now - GRACE_MS ? 'overdue' : 'active';
}

async function viewOf(session: Session, standing: ScheduleStanding, now: number): Promise<ScheduleView> {
  const times =
    standing.state === 'retired' ? [] : timetableOf(standing).between(now + 1, Number.POSITIVE_INFINITY, NEXT_TIMES);
  return {
    ...standing,
    description: cronstrue.toString(standing.cron, { use24HourTimeFormat: true, throwExceptionOnParseError: false }),
    nextTimes: times.map(isoTime),
    latestRuns: await runViews(session, standing, LATEST_RUNS),
  };
}

async function runViews(
  session: Session,
  schedule: ScheduleStanding,
  most: number,
  before?: string,
): Promise<RunView[]> {
  const seesData = session.may('operator', schedule.scope);
  return (await runsOf(session.sql, schedule, most, before)).map((run) => runViewOf(run, seesData));
}

function runViewOf({ run, status }: RunWithStatus, seesData: boolean): RunView {
  const { id, cause, outcome, stretch, instanceId = null, by = null, error = null } = run;
  const count = stretch?.count ?? 1;
  return {
    ...{ id, dueAt: isoTime(run.dueAt), cause, outcome: status ?? outcome },
    ...{ count: Math.min(count, LONGEST_STRETCH), isCountCapped: count > LONGEST_STRETCH },
    lastDueAt: stretch ? isoTime(stretch.lastDueAt) : null,
    ...{ instanceId, by, error: seesData ? error : null },
  };
}
