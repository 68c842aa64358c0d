import { addComparison, comparisonsOf } from '../../db/comparison.ts';
import { firstIdAt, idRange } from '../../db/ids.ts';
import { Conditions, type Sql } from '../../db/sql.ts';
import type { GroupField, Order, Selection } from '../filter.ts';
import { type InstanceSummary, STATUSES, type Status, UNFINISHED } from '../instance.ts';
import { SUMMARY_COLUMNS, type SummaryRow, summaryOf } from './rows.ts';

/** A count that no total serves stops here. */
export const COUNT_LIMIT = 10_000;

const FEW = 2000;

/** How far an id's time, which a host gives, may be ahead of the database's. */
const CLOCK_SLACK = 60_000;

interface SortColumn {
  readonly column: string;
  readonly mayBeEmpty?: true;
  value(placeholder: string): string;
}

const SORT_COLUMNS: Readonly<Record<string, SortColumn>> = {
  updated: { column: 'i.updated_at', value: (time) => `timestamptz 'epoch' + ${time}::bigint * interval '1 ms'` },
  due: {
    column: 'i.wake_at',
    mayBeEmpty: true,
    value: (time) => `timestamptz 'epoch' + ${time}::bigint * interval '1 ms'`,
  },
  service: { column: 'i.service', value: (name) => `${name}::text` },
  server: { column: 'i.server collate "C"', value: (name) => `${name}::text` },
  version: { column: 'i.version', value: (version) => `${version}::int` },
  status: { column: 'i.status', value: (rank) => `(enum_range(null::perdure.status))[${rank}::int + 1]` },
};

const GROUP_COLUMNS: Readonly<Record<GroupField, string>> = {
  service: 'i.service',
  version: 'i.version::text',
  status: 'i.status::text',
  server: 'i.server',
  cause: "i.suspension ->> 'cause'",
  fault: "i.suspension ->> 'code'",
  activity: 'unnest(i.waiting)',
};

/** The statuses in which an instance can have such a value at all. */
const STATUSES_WITH: Readonly<Partial<Record<GroupField, readonly Status[]>>> = {
  cause: UNFINISHED,
  fault: ['suspended'],
  activity: UNFINISHED,
};

export async function searchInstances(
  sql: Sql,
  selection: Selection,
  order: Order,
  limit: number,
): Promise<InstanceSummary[]> {
  const where = new Conditions();
  const direction = order.descending ? 'desc' : 'asc';
  const isFew =
    selection.ids ||
    selection.key !== undefined ||
    comparisonsOf(selection.where).some(({ operator }) => operator === '=');

  if (order.field === 'created' && !isFew) {
    // The newest of each service and status lie together in an index, so only that many of each are read.
    // Row bounds keep the planner from walking the primary key instead, however rare the status.
    const { createdFrom, createdTo, ...details } = selection;
    const [from, to] = [createdFrom, createdTo].map((time) => (time === undefined ? undefined : Date.parse(time)));
    const [lowest, highest] = idRange(from, to, order.after?.id, order.descending).map(
      (id) => `${where.bind(id)}::uuid`,
    );
    addDetails(where, details);
    where.match(order.after?.id, (id) => `i.id <> ${id}`);
    const rows = await sql<SummaryRow>(
      `select i.* from (
         select distinct service collate "C" as service, status from perdure.status_deltas
         where service = any (${where.bind(selection.services)}) and status = any (${where.bind(statusesIn(selection) ?? STATUSES)}::perdure.status[])
       ) as part, lateral (
         select ${SUMMARY_COLUMNS} from perdure.instances i
         where (i.service, i.status, i.id) >= (part.service, part.status, ${lowest})
           and (i.service, i.status, i.id) <= (part.service, part.status, ${highest}) and ${where}
         order by i.service ${direction}, i.status ${direction}, i.id ${direction} limit ${where.bind(limit)}
       ) i
       order by i.id ${direction} limit ${where.bind(limit)}`,
      where.values,
    );
    return rows.map(summaryOf);
  }

  addSelection(where, selection);
  const rows = await sql<SummaryRow>(
    `select ${SUMMARY_COLUMNS} from perdure.instances i where ${addOrder(where, order)} limit ${where.bind(limit)}`,
    where.values,
  );
  return rows.map(summaryOf);
}

export async function countInstances(
  sql: Sql,
  selection: Selection,
  limit: number | null = COUNT_LIMIT + 1,
): Promise<number> {
  const where = whereOf(selection);
  const [row] = await sql<{ count: number }>(
    `select count(*)::int as count from (select from perdure.instances i where ${where} limit ${where.bind(limit)}) found`,
    where.values,
  );
  return row?.count ?? 0;
}

/** Counts up to the limit. Where few match it has had to read all, so it says which, and nobody need read all again. */
export async function surveyInstances(
  sql: Sql,
  selection: Selection,
): Promise<{ count: number; ids: string[] | null }> {
  const where = whereOf(selection);
  const [survey = { count: 0, ids: [] }] = await sql<{ count: number; ids: string[] | null }>(
    `select count(*)::int as count, case when count(*) <= ${FEW} then coalesce(array_agg(id), '{}') end as ids
     from (select id from perdure.instances i where ${where} limit ${COUNT_LIMIT + 1}) found`,
    where.values,
  );
  return survey;
}

export function groupInstances(
  sql: Sql,
  selection: Selection,
  field: GroupField,
): Promise<{ value: string; count: number }[]> {
  const where = whereOf({ ...selection, status: among(selection.status, STATUSES_WITH[field] ?? STATUSES) });
  return sql(
    `select value, count(*)::int as count
     from (select ${GROUP_COLUMNS[field]} as value from perdure.instances i where ${where}) found
     where value is not null group by 1 order by 2 desc, 1 limit 200`,
    where.values,
  );
}

export interface FaultGroup {
  readonly service: string;
  readonly activity: string | null;
  readonly code: string;
  /** What one of them says. */
  readonly reason: string;
  readonly count: number;
}

/** The instances that a fault has suspended, grouped by where and why. */
export function groupFaults(sql: Sql, selection: Selection): Promise<FaultGroup[]> {
  const where = whereOf({ ...selection, status: ['suspended'], cause: 'fault' });
  return sql(
    `select i.service, i.suspension ->> 'activity' as activity, i.suspension ->> 'code' as code,
            min(i.suspension ->> 'reason') as reason, count(*)::int as count
     from perdure.instances i where ${where} group by 1, 2, 3 order by 5 desc, 1, 2, 3 limit 20`,
    where.values,
  );
}

/** The conditions of a selection, on a table named `i`. */
export function whereOf(selection: Selection): Conditions {
  const where = new Conditions();
  addSelection(where, selection);
  return where;
}

function addSelection(where: Conditions, selection: Selection): void {
  where.match(selection.services, (services) => `i.service = any (${services}::text[])`);
  where.match(statusesIn(selection), (statuses) => `i.status = any (${statuses}::perdure.status[])`);
  addDetails(where, selection);
}

/** Most instances are finished, and an index can leave them out wherever the other conditions rule them out. */
function statusesIn({ status, fault, cause, activity, dueFrom, dueTo }: Selection): readonly Status[] | undefined {
  if (fault !== undefined || cause === 'fault') return among(status, ['suspended']);
  return (cause ?? activity ?? dueFrom ?? dueTo) === undefined ? status : among(status, UNFINISHED);
}

function among(wanted: readonly Status[] | undefined, possible: readonly Status[]): Status[] {
  return possible.filter((status) => wanted?.includes(status) ?? true);
}

function addDetails(where: Conditions, selection: Selection): void {
  const idAt = (time: string | undefined): string | undefined => time && firstIdAt(Date.parse(time));
  where.match(selection.ids, (ids) => `i.id = any (${ids}::uuid[])`);
  where.match(selection.key, (key) => `i.id = any (array(select instance_id from perdure.keys where value = ${key}))`);
  where.match(selection.version, (version) => `i.version = ${version}`);
  where.match(selection.server, (server) => `i.server = ${server}`);
  where.match(selection.cause, (cause) => `i.suspension ->> 'cause' = ${cause}`);
  where.match(selection.fault, (code) => `i.suspension ->> 'code' = ${code}`);
  where.match(selection.activity, (activity) => `${activity} = any (i.waiting)`);
  where.match(idAt(selection.createdFrom), (id) => `i.id >= ${id}::uuid`);
  where.match(idAt(selection.createdTo), (id) => `i.id < ${id}::uuid`);
  where.match(selection.updatedFrom, (time) => `i.updated_at >= ${time}::timestamptz`);
  where.match(selection.updatedTo, (time) => `i.updated_at < ${time}::timestamptz`);
  // What was last updated before a time was also created before it, which ends a walk by id.
  where.match(
    selection.updatedTo && firstIdAt(Date.parse(selection.updatedTo) + CLOCK_SLACK),
    (id) => `i.id < ${id}::uuid`,
  );
  where.match(selection.dueFrom, (time) => `i.wake_at >= ${time}::timestamptz`);
  where.match(selection.dueTo, (time) => `i.wake_at < ${time}::timestamptz`);
  for (const comparison of comparisonsOf(selection.where)) addComparison(where, 'i.promoted', comparison);
}

/** The conditions, followed by the `order by`. Empty values come last in either direction. */
function addOrder(where: Conditions, { field, descending, after }: Order): string {
  const [direction, beyond] = descending ? ['desc', '<'] : ['asc', '>'];
  const pastId = after && `i.id ${beyond} ${where.bind(after.id)}`;
  if (field === 'created') {
    if (pastId) where.add(pastId);
    return `${where} order by i.id ${direction}`;
  }

  const { column, mayBeEmpty, value } = SORT_COLUMNS[field] ?? variableColumn(where, field.slice(4));
  if (after?.value === null) {
    where.add(`${column} is null and ${pastId}`);
  } else if (after) {
    const last = value(where.bind(field in SORT_COLUMNS ? after.value : JSON.stringify(after.value)));
    const past = `${column} ${beyond}= ${last} and (${column} <> ${last} or ${pastId})`;
    where.add(mayBeEmpty ? `${column} is null or ${past}` : past);
  }
  return `${where} order by ${column} ${direction} ${mayBeEmpty ? 'nulls last' : ''}, i.id ${direction}`;
}

function variableColumn(where: Conditions, name: string): SortColumn {
  const field = `i.promoted -> ${where.bind(name)}::text`;
  return {
    column: `(case when jsonb_typeof(${field}) in ('string', 'number', 'boolean') then ${field} end)`,
    mayBeEmpty: true,
    value: (json) => `${json}::jsonb`,
  };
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
