import { FLUSH_AT_COMMIT } from '../../db/session-settings.ts';
import { type Sql, storableJson } from '../../db/sql.ts';
import {
  type Ledger,
  type LimitBook,
  type LimitRules,
  type StoredLimit,
  UNDECLARED_LIMIT,
} from '../contract/limits.ts';
import type { QueuedInstance, VersionId } from '../contract/store.ts';
import { COUNT_LIMIT } from './counts.ts';

/** Drawn at random. A count would come round again after a failover had undone commits that a host has read. */
const NEXT_REVISION = 'revision = 1 + floor(random() * 2e9)';

// A host first declares before it has joined the farm, and is then the newest.
const DECLARE = `
  insert into perdure.limits as l (name, declared, declared_by) select *, $2::uuid from jsonb_each($1) order by 1
  on conflict (name) do update set declared = excluded.declared, declared_by = $2, ${NEXT_REVISION}
  where l.declared <> excluded.declared and not exists (
    select from perdure.processes other, perdure.processes own
    where other.id = l.declared_by and own.id = $2 and other.lease_until > now() and other.started_at > own.started_at
  )`;

const SELECT_QUEUED = `
  select id, service, version, round(date_part('epoch', since) * 1000) as since, count
  from json_to_recordset($2) as v (service text, version int), lateral (
    select w.instance_id as id, w.since, w.count from perdure.limit_waits w
    where w.limit_name = $1 and w.service = v.service and w.version = v.version and not w.is_suspended
      and (select i.claim is null or not perdure.is_alive(i.claimed_by) from perdure.instances i where i.id = w.instance_id)
    order by w.since, w.instance_id limit $3
  ) queued
  order by queued.since, id limit $3`;

// A service whose versions no longer have the limit still uses it, for as long as any of its instances is in the queue.
const SELECT_QUEUES = `
  select l.name as limit, v.service, coalesce(sum(queue.steps), 0)::int as steps, min(queue.since) as since
  from perdure.limits l, perdure.service_versions v, lateral (
    select sum(count) as steps, min(since) as since from (
      select count, since from perdure.limit_waits w
      where w.limit_name = l.name and w.service = v.service and w.version = v.version and not w.is_suspended
      order by since limit ${COUNT_LIMIT + 1}
    ) counted
  ) queue
  where l.name = any (v.limits) or queue.steps > 0
  group by 1, 2 order by 1, 2`;

export interface NamedLimit extends StoredLimit {
  readonly name: string;
}

/** What one service that uses a limit has in its queue. */
export interface ServiceQueue {
  readonly limit: string;
  readonly service: string;
  /** Counting stops a little over `COUNT_LIMIT`. */
  readonly steps: number;
  readonly since: Date | null;
}

export class PostgresLimitBook implements LimitBook {
  private readonly sql: Sql;
  /** Its id changes with each new lease. */
  private readonly process: { readonly id: string };

  constructor(sql: Sql, process: { readonly id: string }) {
    this.sql = sql;
    this.process = process;
  }

  async declare(limits: Readonly<Record<string, LimitRules>>): Promise<void> {
    await this.sql(DECLARE, [JSON.stringify(limits), this.process.id]);
  }

  async read(name: string): Promise<StoredLimit> {
    const [limit] = await this.sql<StoredLimit>('select * from perdure.limits where name = $1', [name]);
    return limit ?? UNDECLARED_LIMIT;
  }

  async write(name: string, revision: number, ledger: Ledger): Promise<boolean> {
    const written = await this.sql(
      `update perdure.limits l set ledger = $3, ${NEXT_REVISION} where name = $1 and revision = $2 returning ${FLUSH_AT_COMMIT}`,
      [name, revision, JSON.stringify(ledger)],
    );
    return written.length > 0;
  }
}

export function queuedInstances(
  sql: Sql,
  limit: string,
  versions: readonly VersionId[],
  most: number,
): Promise<QueuedInstance[]> {
  return sql(SELECT_QUEUED, [limit, JSON.stringify(versions), most]);
}

export function listLimits(sql: Sql): Promise<NamedLimit[]> {
  return sql('select * from perdure.limits order by name');
}

export function serviceQueues(sql: Sql): Promise<ServiceQueue[]> {
  return sql(SELECT_QUEUES);
}

/** To be called inside a transaction. */
export async function lockLimit(sql: Sql, name: string): Promise<StoredLimit | undefined> {
  return (await sql<StoredLimit>('select * from perdure.limits where name = $1 for update', [name]))[0];
}

/** What operators do to a limit. A host that is about to hand out permits then reads it again. */
export async function setOnLimit(sql: Sql, name: string, limit: Pick<StoredLimit, 'changed' | 'pause'>): Promise<void> {
  const [changed, pause] = [limit.changed, limit.pause].map((value) => value && JSON.stringify(storableJson(value)));
  await sql(`update perdure.limits l set changed = $2::jsonb, pause = $3::jsonb, ${NEXT_REVISION} where name = $1`, [
    name,
    changed,
    pause,
  ]);
}
