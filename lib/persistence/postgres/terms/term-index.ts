import { Conditions, type Sql } from '../../../db/sql.ts';
import type { InstanceSummary } from '../../contract/instance.ts';
import type { GroupField, Order, Selection } from '../../query/filter.ts';
import { type Narrowed, statusesIn, statusesWith, whereOf } from '../conditions.ts';
import {
  COUNT_LIMIT,
  GROUP_COLUMNS,
  type GroupCount,
  groupInstances,
  MOST_GROUPS,
  type Tally,
  tallyOf,
} from '../counts.ts';
import { SUMMARY_COLUMNS, type SummaryRow, summaryOf } from '../rows.ts';
import { addOrder, hasOwnIndex, lastValueOf, searchInstances, sortColumnOf } from '../search.ts';
import { statusTotals } from '../totals.ts';
import { isOneRange, rangesOf, type TermRange } from './ranges.ts';
import { COUNTED_FIELDS, prefixOf, type TermType, termOf } from './term.ts';

/** So many instances are read quickly enough without terms. */
export const FEW_INSTANCES = 20_000;

/** In a wider range, the newest that match are likely to be among the newest of all. */
const WIDE_RANGE = 30_000;
const NEWEST = 5000;

const SELECT_PROGRESS = `
  select terms_until as until, (
    select count(*)::int from (
      select from perdure.instances where updated_at >= terms_until order by updated_at limit ${FEW_INSTANCES}
    ) recent
  ) as "recentCount"
  from perdure.term_progress where terms_until is not null`;

interface Progress {
  readonly until: Date;
  /** How many instances have been updated since. */
  readonly recentCount: number;
}

/**
 * Answers for many instances by their terms. Those that were updated since the terms were written are read from their
 * rows, and so is each one that a term leads to, so every answer is as current as any other. Each method resolves to
 * nothing if terms do not help with that question.
 */
export class TermIndex {
  private readonly sql: Sql;
  private readonly selection: Selection;
  private readonly until: Date;
  private readonly recentCount: number;
  private readonly ranges: readonly TermRange[];

  constructor(sql: Sql, selection: Selection, { until, recentCount }: Progress) {
    this.sql = sql;
    this.selection = selection;
    this.until = until;
    this.recentCount = recentCount;
    this.ranges = rangesOf(selection);
  }

  /** Nothing if there are no terms, if they are far behind, or if few instances have the selection's services and statuses. */
  static async open(sql: Sql, selection: Selection): Promise<TermIndex | undefined> {
    const [progress] = hasOwnIndex({ ...selection, search: undefined }) ? [] : await sql<Progress>(SELECT_PROGRESS);
    if (!progress || progress.recentCount >= FEW_INSTANCES) return undefined;
    const [services, statuses] = [new Set(selection.services), statusesIn(selection)];
    const totals = (await statusTotals(sql)).filter(
      ({ service, status }) => services.has(service) && (statuses?.includes(status) ?? true),
    );
    const count = totals.reduce((sum, total) => sum + total.count, 0);
    return count > FEW_INSTANCES ? new TermIndex(sql, selection, progress) : undefined;
  }

  async tally(): Promise<Tally | undefined> {
    const [range] = this.ranges;
    if (!range) return undefined;
    // Only the terms of the recent instances can be out of date.
    if (isOneRange(this.selection) && (await this.isWider(range, COUNT_LIMIT + this.recentCount)))
      return { count: COUNT_LIMIT + 1, ids: null };
    const where = whereOf(this.selection);
    const terms = this.terms(where, range.field, range.conditions(where));
    return tallyOf(this.sql, `${this.ledTo(where, terms, 'i.id')} union all ${this.recent(where, 'i.id')}`, where);
  }

  async search(order: Order, limit: number): Promise<InstanceSummary[] | undefined> {
    const [sorted, [range]] = [sortedBy(order), this.ranges];
    if (sorted && (sorted.type !== 'text' || (await this.isUncut(sorted.field))))
      return this.readSorted(sorted, order, limit);
    if (range && order.field === 'created') return this.readById(range, order, limit);
    const narrowed = await this.narrowed();
    return narrowed && searchInstances(this.sql, narrowed, order, limit);
  }

  async groups(field: GroupField): Promise<GroupCount[] | undefined> {
    const { services, version, status, ...others } = this.selection;
    const isCounted =
      COUNTED_FIELDS.some((own) => own === field) && Object.values(others).every((value) => value === undefined);
    if (!isCounted || !(await this.isUncut(field))) {
      const narrowed = await this.narrowed();
      return narrowed && groupInstances(this.sql, narrowed, field);
    }

    // The counts, with what the recent instances are now in place of what they were.
    const selection = { services, version, status: statusesWith(status, field) };
    const where = whereOf(selection);
    const own = termConditions(where, selection, field).join(' and ');
    return this.sql(
      `select value, sum(count)::int as count from (
         select text as value, count from perdure.term_counts t where ${own}
         union all
         select text, -1 from perdure.instances i, lateral (select * from perdure.terms where instance_id = i.id offset 0) t
         where i.updated_at >= ${where.bind(this.until)} and ${own}
         union all
         select *, 1 from (${this.recent(where, `(${GROUP_COLUMNS[field]}) collate "C"`)}) i
       ) counted where value is not null group by 1 having sum(count) > 0 order by 2 desc, 1 limit ${MOST_GROUPS}`,
      where.values,
    );
  }

  private async readById(range: TermRange, order: Order, limit: number): Promise<InstanceSummary[]> {
    const { sql, selection } = this;
    const [direction, beyond, within] = order.descending ? ['desc', '<', '>'] : ['asc', '>', '<'];
    if (await this.isWider(range, WIDE_RANGE)) {
      const narrow = (where: Conditions): void => {
        const past = order.after ? `where id ${beyond} ${where.bind(order.after.id)}` : '';
        where.add(
          `i.id ${within} (select id from perdure.instances ${past} order by id ${direction} offset ${NEWEST} limit 1)`,
        );
      };
      const found = await searchInstances(sql, { ...selection, narrow, isFewIds: true }, order, limit);
      if (found.length === limit) return found;
    }

    const where = whereOf(selection);
    const bounds = range.conditions(where);
    if (order.after) bounds.push(`t.instance_id ${beyond} ${where.bind(order.after.id)}`);
    return this.readPage(where, this.terms(where, range.field, bounds), ['instance_id'], order, limit);
  }

  /** Those that have no value come last, in the order of their ids. */
  private async readSorted({ field, type }: Sorted, order: Order, limit: number): Promise<InstanceSummary[]> {
    const { selection, sql } = this;
    const { descending, after } = order;
    const range = this.ranges.find((own) => own.field === field);
    const valued = after?.value === null ? [] : await this.readValued({ field, type }, range, order, limit);
    if (valued.length === limit || range || field === 'server') return valued;

    const narrow = (where: Conditions): void => where.add(`${sortColumnOf(where, order).column} is null`);
    const byId = { field: 'created', descending, after: after?.value === null ? after : undefined };
    return [...valued, ...(await searchInstances(sql, { ...selection, narrow }, byId, limit - valued.length))];
  }

  private async readValued(
    { field, type }: Sorted,
    range: TermRange | undefined,
    order: Order,
    limit: number,
  ): Promise<InstanceSummary[]> {
    const where = whereOf(this.selection);
    where.add(`${sortColumnOf(where, order).column} is not null`);
    const last = lastValueOf(where, order);
    const bounds = range?.conditions(where) ?? [];
    if (last && order.after) {
      const position = `${termOf(type, last)}, ${where.bind(order.after.id)}::uuid`;
      bounds.push(`(t.number, t.text, t.instance_id) ${order.descending ? '<' : '>'} (${position})`);
    }
    return this.readPage(where, this.terms(where, field, bounds), ['number', 'text', 'instance_id'], order, limit);
  }

  /** `columns` put the terms in the order of their instances. */
  private async readPage(
    where: Conditions,
    terms: string,
    columns: readonly string[],
    order: Order,
    limit: number,
  ): Promise<InstanceSummary[]> {
    const inOrder = `order by ${columns.map((column) => `t.${column} ${order.descending ? 'desc' : 'asc'}`)}`;
    const [orderBy, page] = [addOrder(where, order), `limit ${where.bind(limit)}`];
    const rows = await this.sql<SummaryRow>(
      `select * from (
         (${this.ledTo(where, `${terms} ${inOrder}`, SUMMARY_COLUMNS)} ${inOrder} ${page})
         union all (${this.recent(where, SUMMARY_COLUMNS)} ${orderBy} ${page})
       ) i ${orderBy} ${page}`,
      where.values,
    );
    return rows.map(summaryOf);
  }

  /** The selection, with a condition that leads straight to the instances in its range, unless that is wide. */
  private async narrowed(): Promise<Narrowed | undefined> {
    const [range] = this.ranges;
    if (!range || (await this.isWider(range, WIDE_RANGE))) return undefined;
    const narrow = (where: Conditions): void =>
      where.add(`i.id = any (array(
        select instance_id from (${this.terms(where, range.field, range.conditions(where))}) t
        union all select id from perdure.instances where updated_at >= ${where.bind(this.until)}
      ))`);
    return { ...this.selection, narrow, isFewIds: true };
  }

  private async isWider(range: TermRange, count: number): Promise<boolean> {
    const where = new Conditions();
    const terms = this.terms(where, range.field, range.conditions(where));
    return (await this.sql(`${terms} order by number, text offset ${count} limit 1`, where.values)).length > 0;
  }

  private async isUncut(field: string): Promise<boolean> {
    const selectCut = 'select from perdure.terms where field = $1 and number = 1 order by number, text limit 1';
    return (await this.sql(selectCut, [field])).length === 0;
  }

  private terms(where: Conditions, field: string, bounds: readonly string[]): string {
    const conditions = [...termConditions(where, this.selection, field), ...bounds];
    return `select t.instance_id, t.number, t.text from perdure.terms t where ${conditions.join(' and ')}`;
  }

  // Each `offset 0` keeps the planner from reading the instances in another way.

  /** Of the matching instances that these terms are current for. */
  private ledTo(where: Conditions, terms: string, columns: string): string {
    return `
      select ${columns} from (${terms} offset 0) t, lateral (select * from perdure.instances where id = t.instance_id offset 0) i
      where i.updated_at < ${where.bind(this.until)} and ${where}`;
  }

  /** Of the matching instances that no terms are current for. */
  private recent(where: Conditions, columns: string): string {
    const until = where.bind(this.until);
    return `select ${columns} from (select * from perdure.instances where updated_at >= ${until} offset 0) i where ${where}`;
  }
}

/** On a table named `t`, of terms or of their counts. */
function termConditions(where: Conditions, selection: Selection, field: string): string[] {
  const { services, version } = selection;
  const statuses = statusesIn(selection);
  return [
    `t.field = ${where.bind(field)}`,
    `t.service = any (${where.bind(services)}::text[])`,
    ...(statuses ? [`t.status = any (${where.bind(statuses)}::perdure.status[])`] : []),
    ...(version === undefined ? [] : [`t.version = ${where.bind(version)}`]),
  ];
}

interface Sorted {
  readonly field: string;
  readonly type: TermType;
}

function sortedBy({ field, type }: Order): Sorted | undefined {
  if (field === 'due') return { field, type: 'time' };
  if (field === 'server') return { field, type: 'text' };
  return type && { field: prefixOf(type) + field.slice('var.'.length), type };
}
