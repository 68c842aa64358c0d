import { firstIdAt, timeOfId } from '../../db/ids.ts';
import { FLUSH_AT_COMMIT } from '../../db/session-settings.ts';
import { type Sql, storableJson } from '../../db/sql.ts';
import type { Status } from '../contract/instance.ts';
import type * as contract from '../contract/schedules.ts';
import { RUNS_KEPT, WAITING_RUNS_READ } from '../contract/schedules.ts';
import type { Keyring } from '../encryption/keyring.ts';
import { sealNew } from '../encryption/sealing.ts';
import { rowOfNew } from './effects.ts';
import { timestamp } from './rows.ts';

/** A row of a table named `r`, as a `ScheduleRun`. */
const RUN = `json_strip_nulls(json_build_object(
  'id', r.id, 'dueAt', round(date_part('epoch', r.due_at) * 1000), 'cause', r.cause, 'outcome', r.outcome,
  'instanceId', r.instance_id, 'by', r.asked_by, 'error', r.error,
  'stretch', case when r.count is not null
    then json_build_object('lastDueAt', round(date_part('epoch', r.last_due_at) * 1000), 'count', r.count) end
))`;

const SELECT_SCHEDULES = `
  select s.*, to_json(array(
    select ${RUN} from perdure.schedule_runs r
    where r.service = s.service and r.name = s.name and r.outcome = 'waiting'
    order by r.cause <> 'operator', (r.cause = 'backfill') = (s.state -> 'pause' is null), r.due_at limit ${WAITING_RUNS_READ}
  )) as waiting
  from perdure.schedules s where s.service = any ($1) order by s.service, s.name`;

const SELECT_RUNS = `
  select ${RUN} as run, (select i.status from perdure.instances i where i.id = r.instance_id) as status
  from perdure.schedule_runs r
  where r.service = $1 and r.name = $2 and r.id < coalesce($4, 'ffffffff-ffff-ffff-ffff-ffffffffffff'::uuid)
  order by r.id desc limit $3`;

const SELECT_TALLIES = `
  select s.service, s.name,
         (select count(*)::int from perdure.schedule_runs r
          where r.service = s.service and r.name = s.name and r.outcome = 'waiting') as waiting,
         (select coalesce(sum(coalesce(r.count, 1)), 0)::int from perdure.schedule_runs r
          where r.service = s.service and r.name = s.name and r.id >= $2
            and r.outcome in ('missed', 'skipped', 'failed', 'lost')) as "notRun"
  from perdure.schedules s where s.service = any ($1)`;

const SELECT_TAKEN = `
  select round(date_part('epoch', due_at) * 1000) as "dueAt", outcome = 'waiting' as "isWaiting" from perdure.schedule_runs
  where service = $1 and name = $2 and due_at between $3 and $4 and (outcome = 'waiting' or instance_id is not null)`;

// `write_schedule.sql` deletes the runs that come after this one.
const SELECT_OLDEST_KEPT = `
  select id from perdure.schedule_runs
  where service = $1 and name = $2 and outcome <> 'waiting' order by id desc offset ${RUNS_KEPT - 1} limit 1`;

export interface RunWithStatus {
  readonly run: contract.ScheduleRun;
  /** Its instance's, if the database has that. */
  readonly status: Status | null;
}

export interface RunTally extends contract.ScheduleId {
  readonly waiting: number;
  /** The occurrences that were put on record as missed, skipped, failed or lost since the given time. */
  readonly notRun: number;
}

export class PostgresScheduleBook implements contract.ScheduleBook {
  private readonly sql: Sql;
  private readonly host: { readonly server: string; readonly keyring: Keyring } | undefined;

  /** Only a host's creates instances. */
  constructor(sql: Sql, host?: { server: string; keyring: Keyring }) {
    this.sql = sql;
    this.host = host;
  }

  read(services: readonly string[]): Promise<contract.StoredSchedule[]> {
    return this.sql(SELECT_SCHEDULES, [services]);
  }

  async write({ service, name, revision, state, runs, instances = [] }: contract.ScheduleWrite): Promise<boolean> {
    const { host } = this;
    const rows = host ? instances.map((instance) => rowOfNew(sealNew(host.keyring, instance), host.server)) : [];
    const [result] = await this.sql<{ written: boolean }>(
      `select perdure.write_schedule($1, $2, $3, $4, $5, $6, ${RUNS_KEPT}) as written, ${FLUSH_AT_COMMIT}`,
      [
        ...[service, name, revision],
        ...[state, runs].map((part) => JSON.stringify(storableJson(part))),
        rows.length > 0 ? JSON.stringify(rows) : null,
      ],
    );
    return result?.written === true;
  }

  async runs(schedule: contract.ScheduleId, limit: number): Promise<contract.ScheduleRun[]> {
    return (await runsOf(this.sql, schedule, limit)).map(({ run }) => run);
  }
}

/** The last to be put on record come first. */
export function runsOf(
  sql: Sql,
  { service, name }: contract.ScheduleId,
  limit: number,
  before?: string,
): Promise<RunWithStatus[]> {
  return sql(SELECT_RUNS, [service, name, limit, before]);
}

export function runTallies(sql: Sql, services: readonly string[], since: number): Promise<RunTally[]> {
  return sql(SELECT_TALLIES, [services, firstIdAt(since)]);
}

/** The times in a period that have a run which waits, or has been started. */
export function takenTimes(
  sql: Sql,
  { service, name }: contract.ScheduleId,
  from: number,
  to: number,
): Promise<{ dueAt: number; isWaiting: boolean }[]> {
  return sql(SELECT_TAKEN, [service, name, timestamp(from), timestamp(to)]);
}

/**
 * Once a schedule's record is full, the latest due time whose run may have been deleted from it. Runs are deleted in the
 * order in which they were recorded, and none is recorded before it is due. Their due times say less, since a backfill's are old.
 */
export async function trimmedUntil(sql: Sql, { service, name }: contract.ScheduleId): Promise<number | undefined> {
  const [oldest] = await sql<{ id: string }>(SELECT_OLDEST_KEPT, [service, name]);
  return oldest && timeOfId(oldest.id);
}

export async function isAnyUnfinished(sql: Sql, instanceIds: readonly string[]): Promise<boolean> {
  const found = await sql(
    "select 1 from perdure.instances where id = any ($1::uuid[]) and status in ('active', 'idle', 'suspended') limit 1",
    [instanceIds],
  );
  return found.length > 0;
}

/** To be called inside a transaction. Until that ends, no host's write of the schedule can commit. */
export async function lockSchedule(sql: Sql, { service, name }: contract.ScheduleId): Promise<void> {
  await sql('select 1 from perdure.schedules where service = $1 and name = $2 for update', [service, name]);
}

/** Resolves to how many there were. The schedule must be locked, and written afterwards. */
export async function discardWaitingRuns(sql: Sql, { service, name }: contract.ScheduleId): Promise<number> {
  const discarded = await sql(
    "update perdure.schedule_runs set outcome = 'discarded' where service = $1 and name = $2 and outcome = 'waiting' returning 1",
    [service, name],
  );
  return discarded.length;
}
