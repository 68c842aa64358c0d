import type { Conditions, Sql } from '../../db/sql.ts';
import type { GroupField, Selection } from '../query/filter.ts';
import { type Narrowed, statusesWith, whereOf } from './conditions.ts';

/** A count that no total serves stops here. */
export const COUNT_LIMIT = 10_000;

const FEW = 2000;

export const MOST_GROUPS = 200;

export const GROUP_COLUMNS: Readonly<Record<GroupField, string>> = {
  service: 'i.service',
  version: 'i.version::text',
  status: 'i.status::text',
  server: 'i.server',
  cause: "i.suspension ->> 'cause'",
  fault: "i.suspension ->> 'code'",
  activity: 'unnest(i.waiting)',
};

export async function countInstances(sql: Sql, selection: Selection, limit: number | null): Promise<number> {
  const where = whereOf(selection);
  const [row] = await sql<{ count: number }>(
    `select count(*)::int as count from (select from perdure.instances i where ${where} limit ${where.bind(limit)}) found`,
    where.values,
  );
  return row?.count ?? 0;
}

/** A count up to the limit. If few instances match, it has their ids too, which saves the list from searching for them again. */
export interface Tally {
  readonly count: number;
  readonly ids: string[] | null;
}

export function surveyInstances(sql: Sql, selection: Selection): Promise<Tally> {
  const where = whereOf(selection);
  return tallyOf(sql, `select id from perdure.instances i where ${where}`, where);
}

/** Of the ids that a statement with these values selects. */
export async function tallyOf(sql: Sql, select: string, { values }: Conditions): Promise<Tally> {
  const [tally = { count: 0, ids: [] }] = await sql<Tally>(
    `select count(*)::int as count, case when count(*) <= ${FEW} then coalesce(array_agg(id), '{}') end as ids
     from (${select} limit ${COUNT_LIMIT + 1}) found`,
    values,
  );
  return tally;
}

export interface GroupCount {
  readonly value: string;
  readonly count: number;
}

export function groupInstances(sql: Sql, selection: Narrowed, field: GroupField): Promise<GroupCount[]> {
  const where = whereOf({ ...selection, status: statusesWith(selection.status, field) });
  return sql(
    `select value, count(*)::int as count
     from (select ${GROUP_COLUMNS[field]} as value from perdure.instances i where ${where}) found
     where value is not null group by 1 order by 2 desc, 1 limit ${MOST_GROUPS}`,
    where.values,
  );
}

export interface FaultGroup {
  readonly service: string;
  readonly activity: string | null;
  readonly code: string;
  /** What one of them says. */
  readonly reason: string;
  /** Others say something else. */
  readonly isMixed: boolean;
  readonly count: number;
}

/** The instances that a fault has suspended, grouped by where and why. */
export function groupFaults(sql: Sql, selection: Selection): Promise<FaultGroup[]> {
  const where = whereOf({ ...selection, status: ['suspended'], cause: 'fault' });
  return sql(
    `select i.service, i.suspension ->> 'activity' as activity, i.suspension ->> 'code' as code,
            min(i.suspension ->> 'reason') as reason, count(*)::int as count,
            min(i.suspension ->> 'reason') <> max(i.suspension ->> 'reason') as "isMixed"
     from perdure.instances i where ${where} group by 1, 2, 3 order by 5 desc, 1, 2, 3 limit 20`,
    where.values,
  );
}

/** How long the most overdue instance that nobody runs has been waiting for a host, in seconds. */
export async function longestOverdue(sql: Sql, services: readonly string[]): Promise<number> {
  const [row] = await sql<{ seconds: number | null }>(
    `select extract(epoch from now() - min(due.wake_at))::float as seconds
     from perdure.service_versions v, lateral (
       select i.wake_at from perdure.instances i
       where i.service = v.service collate "C" and i.version = v.version and i.wake_at < now() and i.status <> 'suspended'
         and (i.claim is null or not perdure.is_alive(i.claimed_by))
       order by i.wake_at limit 1
     ) due where v.service = any ($1::text[])`,
    [services],
  );
  return row?.seconds ?? 0;
}
