import type { Sql } from '../../db/sql.ts';
import type { ServiceLoad } from '../contract/load.ts';
import type { StatusCount } from '../contract/store.ts';

/** What a host says of itself at each heartbeat. */
export interface Report {
  /** Where it listens. */
  readonly address?: string;
  readonly loadedInstances: number;
  /** The revision of the settings that it has applied. */
  readonly revision: number;
  /** It has, or is about to have, instances that the database does not hold. */
  readonly keepsInstances: boolean;
  readonly kept: readonly StatusCount[];
  /** Tracking records that its buffer had no room for. */
  readonly droppedRecords: number;
  /** Of the services that have any. A host of 0.1.0 reports none. */
  readonly load?: readonly ServiceLoad[];
  /** The ids of the key that it encrypts with, and of all that it has. */
  readonly keys?: { readonly current: string | undefined; readonly readable: readonly string[] };
}

interface Registration {
  readonly id: string;
  readonly server: string;
  /** The versions that it can run, by service. */
  readonly services: Readonly<Record<string, readonly number[]>>;
}

export interface Process extends Registration {
  readonly report: Report;
  readonly startedAt: Date;
  readonly leaseUntil: Date;
  readonly state: 'alive' | 'stopped' | 'lost';
}

interface BeatResult {
  /** The database's time, in milliseconds since 1970. */
  readonly now: number;
  /** False if the lease had run out. An expired lease is never renewed. */
  readonly renewed: boolean;
  readonly revision: number;
  /** It changes when a command or an expired lease has left work for a host. */
  readonly workSignal: string;
  /** Null until a console has started. */
  readonly consoleUrl: string | null;
  readonly requests: readonly { readonly id: string; readonly request: string }[];
}

// Like the beat, these two wait for no standby: if a crash forgets them, the next beat finds no lease and begins again.
const REGISTER = `
  with former as (
    update perdure.processes set stopped = true where id = $6 returning started_at
  ), forgotten as (
    -- One that has signed off stays a while, so that the claims that it left do not count as crashes.
    delete from perdure.processes
    where server = $2 and id is distinct from $6 and lease_until <= now() - stopped::int * interval '10 min'
  )
  insert into perdure.processes (id, server, services, shapes, report, lease_until, started_at)
  values ($1, $2, $3, $7, $4, now() + $5 * interval '1 ms', coalesce((select started_at from former), now()))
  returning set_config('synchronous_commit', 'off', true)`;

const HAND_OVER = `
  with kept as (
    update perdure.instances set claimed_by = $2 where id = any (array(
      select id from perdure.instances where id = any ($3::uuid[]) and claim = any ($4::uuid[]) for update skip locked
    ))
  ), ended as (
    update perdure.processes set lease_until = least(lease_until, now()) where id = $1
  )
  select set_config('synchronous_commit', 'off', true)`;

const BEAT = `
  with renewed as (
    update perdure.processes set lease_until = now() + $3 * interval '1 ms', report = $2
    where id = $1 and lease_until > clock_timestamp() returning 1
  ), asked as (
    select id, request from perdure.host_requests
    where $1 = any (process_ids) and request is not null and deadline > now()
    order by deadline limit 1000 for update skip locked
  ), taken as (
    update perdure.host_requests set request = null where id in (select id from asked)
  )
  select floor(extract(epoch from clock_timestamp()) * 1000)::float as now, exists (select from renewed) as renewed, revision,
         coalesce(console_url, local_console_url) as "consoleUrl",
         concat(wake_ups, (select max(lease_until) from perdure.processes where lease_until <= now())) as "workSignal",
         (select coalesce(json_agg(asked), '[]') from asked) as requests,
         -- A lease that a crash forgets only ends sooner. So a host goes on beating while commits wait for a standby.
         set_config('synchronous_commit', 'off', true)
  from perdure.farm`;

const SELECT_ALL = `
  select id, server, services, report, started_at as "startedAt", lease_until as "leaseUntil",
         case when lease_until > now() then 'alive' when stopped then 'stopped' else 'lost' end as state
  from perdure.processes order by server, started_at, lease_until`;

export async function register(
  sql: Sql,
  { id, server, services, shapes = [] }: Registration & { readonly shapes?: readonly string[] },
  report: Report,
  lease: number,
  formerId?: string,
): Promise<void> {
  await sql(REGISTER, [id, server, JSON.stringify(services), JSON.stringify(report), lease, formerId, shapes]);
}

/** Moves these claims to a process's new lease, unless they have been taken, and frees all else that the former one has. */
export async function handOver(
  sql: Sql,
  formerId: string,
  newId: string,
  claims: readonly { id: string; token: string }[],
): Promise<void> {
  await sql(HAND_OVER, [formerId, newId, claims.map(({ id }) => id), claims.map(({ token }) => token)]);
}

export async function beat(sql: Sql, id: string, report: Report, lease: number): Promise<BeatResult> {
  const [result] = await sql<BeatResult>(BEAT, [id, JSON.stringify(report), lease]);
  if (!result) throw new Error('The table perdure.farm has lost its row.');
  return result;
}

/** Ends the lease at once, so that whatever the process still holds is free. */
export async function signOff(sql: Sql, id: string): Promise<void> {
  await sql('update perdure.processes set lease_until = now(), stopped = true where id = $1', [id]);
}

export function listProcesses(sql: Sql): Promise<Process[]> {
  return sql<Process>(SELECT_ALL);
}

export async function forgetProcesses(sql: Sql, server: string): Promise<void> {
  await sql('delete from perdure.processes where server = $1 and lease_until <= now()', [server]);
}
