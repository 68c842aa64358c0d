import { VALUE_TYPES } from '../../db/comparison.ts';
import { groupBy } from '../../db/grouping.ts';
import { idRange } from '../../db/ids.ts';
import { Conditions, type Sql } from '../../db/sql.ts';
import { type InstanceSummary, STATUSES } from '../contract/instance.ts';
import { type Order, type Selection, sortValueOf } from '../query/filter.ts';
import { comparePositions } from '../query/matching.ts';
import { addDetails, type Narrowed, statusesIn, whereOf } from './conditions.ts';
import { SUMMARY_COLUMNS, type SummaryRow, summaryOf } from './rows.ts';
import { statusTotals } from './totals.ts';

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

const PART_FIELDS = ['service', 'version', 'status'];

export async function searchInstances(
  sql: Sql,
  selection: Narrowed,
  order: Order,
  limit: number,
): Promise<InstanceSummary[]> {
  const { services, status, version, ...others } = selection;
  const isInTotals = PART_FIELDS.includes(order.field) && Object.values(others).every((value) => value === undefined);
  const isByStatus = order.field === 'created' && !hasOwnIndex(selection);
  const read = isInTotals ? readByParts : isByStatus ? readByStatus : readSorted;
  return (await read(sql, selection, order, limit)).map(summaryOf);
}

export function hasOwnIndex(selection: Narrowed): boolean {
  return (
    selection.ids !== undefined ||
    selection.readsFew === true ||
    selection.key !== undefined ||
    selection.search?.services.length === 0 ||
    selection.parent !== undefined ||
    selection.setAside === true ||
    (selection.comparisons ?? []).some(
      ({ operator, operands }) => operator === '=' && operands.some(({ type }) => type === 'text'),
    )
  );
}

/** The running totals know which services, versions or statuses there are, so those are read one after another. */
async function readByParts(sql: Sql, selection: Selection, order: Order, limit: number): Promise<SummaryRow[]> {
  const { after } = order;
  const services = new Set(selection.services);
  const totals = (await statusTotals(sql)).filter(
    ({ service, status, version }) =>
      services.has(service) &&
      (selection.status?.includes(status) ?? true) &&
      (selection.version ?? version) === version,
  );
  const parts = [...groupBy(totals, (total) => sortValueOf(total, order))]
    .map(([value, own]) => ({ value, id: after?.id ?? '', own }))
    .filter((part) => !after || comparePositions(order, part, after) >= 0)
    .sort((a, b) => comparePositions(order, a, b));

  const rows: SummaryRow[] = [];
  for (const { value, own } of parts) {
    const part = {
      services: own.map(({ service }) => service),
      status: own.map(({ status }) => status),
      version: order.field === 'version' ? Number(value) : selection.version,
    };
    rows.push(
      ...(await readByStatus(
        sql,
        part,
        { ...order, after: value === after?.value ? after : undefined },
        limit - rows.length,
      )),
    );
    if (rows.length === limit) break;
  }
  return rows;
}

/**
 * The newest of each service and status lie together in an index, so only that many of each are read.
 * Row bounds keep the planner from walking the primary key instead, however rare the status.
 */
function readByStatus(
  sql: Sql,
  selection: Selection,
  { descending, after }: Order,
  limit: number,
): Promise<SummaryRow[]> {
  const where = new Conditions();
  const direction = descending ? 'desc' : 'asc';
  const { createdFrom, createdTo, ...details } = selection;
  const [from, to] = [createdFrom, createdTo].map((time) => (time === undefined ? undefined : Date.parse(time)));
  const [lowest, highest] = idRange(from, to, after?.id, descending).map((id) => `${where.bind(id)}::uuid`);
  addDetails(where, details);
  where.match(after?.id, (id) => `i.id <> ${id}`);
  return sql(
    `select i.* from (
       select service collate "C" as service, status from perdure.status_deltas
       where service = any (${where.bind(selection.services)})
         and status = any (${where.bind(statusesIn(selection) ?? STATUSES)}::perdure.status[])
         and version = coalesce(${where.bind(selection.version)}, version)
       group by 1, 2 having sum(delta) > 0
     ) as part, lateral (
       select ${SUMMARY_COLUMNS} from perdure.instances i
       where (i.service, i.status, i.id) >= (part.service, part.status, ${lowest})
         and (i.service, i.status, i.id) <= (part.service, part.status, ${highest}) and ${where}
       order by i.service ${direction}, i.status ${direction}, i.id ${direction} limit ${where.bind(limit)}
     ) i
     order by i.id ${direction} limit ${where.bind(limit)}`,
    where.values,
  );
}

function readSorted(sql: Sql, selection: Selection, order: Order, limit: number): Promise<SummaryRow[]> {
  const where = whereOf(selection);
  const orderBy = addOrder(where, order);
  return sql(
    `select ${SUMMARY_COLUMNS} from perdure.instances i where ${where} ${orderBy} limit ${where.bind(limit)}`,
    where.values,
  );
}

/** Adds the cursor to the conditions, and returns the `order by`. Empty values come last in either direction. */
export function addOrder(where: Conditions, order: Order): string {
  const { field, descending, after } = order;
  const [direction, beyond] = descending ? ['desc', '<'] : ['asc', '>'];
  const pastId = after && `i.id ${beyond} ${where.bind(after.id)}`;
  if (field === 'created') {
    if (pastId) where.add(pastId);
    return `order by i.id ${direction}`;
  }

  const { column, mayBeEmpty } = sortColumnOf(where, order);
  const last = lastValueOf(where, order);
  if (last) {
    const past = `${column} ${beyond}= ${last} and (${column} <> ${last} or ${pastId})`;
    where.add(mayBeEmpty ? `${column} is null or ${past}` : past);
  } else if (after) {
    where.add(`${column} is null and ${pastId}`);
  }
  return `order by ${column} ${direction} ${mayBeEmpty ? 'nulls last' : ''}, i.id ${direction}`;
}

/** SQL for the value that the page before has ended with, if it has one. */
export function lastValueOf(where: Conditions, { field, type, after }: Order): string | undefined {
  if (!after || after.value === null) return undefined;
  const fixed = SORT_COLUMNS[field];
  if (fixed) return fixed.value(where.bind(after.value));
  const json = `${where.bind(JSON.stringify(after.value))}::jsonb`;
  return `(${type ? VALUE_TYPES[type].read(json) : json})`;
}

export function sortColumnOf(where: Conditions, { field, type }: Order): Omit<SortColumn, 'value'> {
  const fixed = SORT_COLUMNS[field];
  if (fixed) return fixed;
  const json = `(i.promoted -> ${where.bind(field.slice('var.'.length))}::text)`;
  const untyped = `case when jsonb_typeof(${json}) in ('string', 'number', 'boolean') then ${json} end`;
  return { column: `(${type ? VALUE_TYPES[type].read(json) : untyped})`, mayBeEmpty: true };
}
