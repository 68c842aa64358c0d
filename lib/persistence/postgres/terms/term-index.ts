import type { Database } from '../../../db/database.ts';
import { Conditions } from '../../../db/sql.ts';
import type { InstanceSummary } from '../../contract/instance.ts';
import type { GroupField, Order, Selection } from '../../query/filter.ts';
import { statusesIn, statusesWith, whereOf } from '../conditions.ts';
import {
  COUNT_LIMIT,
  GROUP_COLUMNS,
  type GroupCount,
  groupInstances,
  MOST_GROUPS,
  type Tally,
  tallyOf,
} from '../counts.ts';
import { hasOwnIndex, lastValueOf, searchInstances, sortColumnOf } from '../search.ts';
import { statusTotals } from '../totals.ts';
import { isOneRange, rangesOf, type TermRange } from './ranges.ts';
import { leadOfText } from './search-texts.ts';
import { COUNTED_FIELDS, prefixOf, type TermType, termOf } from './term.ts';
import { INDEX_ORDER, type Lead, TermReader, termConditions, termOrder } from './term-reader.ts';

/** So many instances are read quickly enough without terms. */
export const FEW_INSTANCES = 20_000;

/** In a wider range, the newest that match are likely to be among the newest of all. */
const WIDE_RANGE = 30_000;
const NEWEST = 5000;

const OLDEST_FIRST = { descending: false };

interface Progress {
  readonly until: Date;
  /** How many instances have been updated since. */
  readonly recentCount: number;
}

const SELECT_PROGRESS = `
  select terms_until as until, (
    select count(*)::int from (
      select from perdure.instances where updated_at >= terms_until order by updated_at limit ${FEW_INSTANCES}
    ) recent
  ) as "recentCount"
  from perdure.term_progress where terms_until is not null`;

/**
 * Answers for many instances by their terms. Those that were updated since the terms were written are read from their
 * rows, and so is each one that a term leads to, so every answer is as current as any other. Each method resolves to
 * nothing if terms do not help with that question.
 */
export class TermIndex {
  private readonly database: Database;
  private readonly reader: TermReader;
  private readonly selection: Selection;
  private readonly recentCount: number;
  private readonly ranges: readonly TermRange[];

  constructor(database: Database, selection: Selection, { until, recentCount }: Progress) {
    this.selection = selection;
    this.database = database;
    this.reader = new TermReader(database, selection, until);
    this.recentCount = recentCount;
    this.ranges = rangesOf(selection);
  }

  /** Nothing if there are no terms, if they are far behind, or if few instances have the selection's services and statuses. */
  static async open(database: Database, selection: Selection): Promise<TermIndex | undefined> {
    const { sql } = database;
    const [progress] = hasOwnIndex({ ...selection, search: undefined }) ? [] : await sql<Progress>(SELECT_PROGRESS);
    if (!progress || progress.recentCount >= FEW_INSTANCES) return undefined;
    const [services, statuses] = [new Set(selection.services), statusesIn(selection)];
    const totals = (await statusTotals(sql)).filter(
      ({ service, status }) => services.has(service) && (statuses?.includes(status) ?? true),
    );
    const count = totals.reduce((sum, total) => sum + total.count, 0);
    return count > FEW_INSTANCES ? new TermIndex(database, selection, progress) : undefined;
  }

  async tally(): Promise<Tally | undefined> {
    const { reader, selection } = this;
    const lead = this.lead(OLDEST_FIRST);
    if (!lead) return undefined;
    // Only the terms of the recent instances can be out of date.
    if (isOneRange(selection) && (await reader.isWider(lead, COUNT_LIMIT + this.recentCount)))
      return { count: COUNT_LIMIT + 1, ids: null };
    const where = whereOf(selection);
    return tallyOf(
      reader.sql,
      `${reader.ledTo(where, lead(where), 'i.id')} union all ${reader.recent(where, 'i.id')}`,
      where,
    );
  }

  async search(order: Order, limit: number): Promise<InstanceSummary[] | undefined> {
    const [sorted, lead] = [sortedBy(order), this.lead(order)];
    if (sorted && (sorted.type !== 'text' || (await this.reader.isUncut(sorted.field))))
      return this.readSorted(sorted, order, limit);
    if (lead && order.field === 'created') return this.readById(lead, order, limit);
    const narrowed = await this.narrowed();
    return narrowed && searchInstances(this.database.sql, narrowed, order, limit);
  }

  async groups(field: GroupField): Promise<GroupCount[] | undefined> {
    const { services, version, status, ...others } = this.selection;
    const isCounted =
      COUNTED_FIELDS.some((own) => own === field) && Object.values(others).every((value) => value === undefined);
    if (!isCounted || !(await this.reader.isUncut(field))) {
      const narrowed = await this.narrowed();
      return narrowed && groupInstances(this.database.sql, narrowed, field);
    }

    // The counts, with what the recent instances are now in place of what they were.
    const selection = { services, version, status: statusesWith(status, field) };
    const where = whereOf(selection);
    const own = termConditions(where, selection, field).join(' and ');
    return this.reader.sql(
      `select value, sum(count)::int as count from (
         select text as value, count from perdure.term_counts t where ${own}
         union all
         select text, -1 from perdure.instances i, lateral (select * from perdure.terms where instance_id = i.id offset 0) t
         where i.updated_at >= ${where.bind(this.reader.until)} and ${own}
         union all
         select *, 1 from (${this.reader.recent(where, `(${GROUP_COLUMNS[field]}) collate "C"`)}) i
       ) counted where value is not null group by 1 having sum(count) > 0 order by 2 desc, 1 limit ${MOST_GROUPS}`,
      where.values,
    );
  }

  /** By the selection's first range, or else by its text. Equal terms come in the order's direction. */
  private lead(order: Pick<Order, 'descending'>): Lead | undefined {
    const { reader, selection } = this;
    const [range] = this.ranges;
    if (!range) return selection.search && leadOfText(selection.search);
    return (where) => `${reader.terms(where, range.field, range.conditions(where))} ${termOrder(INDEX_ORDER, order)}`;
  }

  private async readById(lead: Lead, order: Order, limit: number): Promise<InstanceSummary[]> {
    const { selection, reader } = this;
    const { sql } = reader;
    const [direction, beyond, within] = order.descending ? ['desc', '<', '>'] : ['asc', '>', '<'];
    if (await reader.isWider(lead, WIDE_RANGE)) {
      const narrow = (where: Conditions): void => {
        const past = order.after ? `where id ${beyond} ${where.bind(order.after.id)}` : '';
        where.add(
          `i.id ${within} (select id from perdure.instances ${past} order by id ${direction} offset ${NEWEST} limit 1)`,
        );
      };
      const found = await searchInstances(sql, { ...selection, narrow, readsFew: true }, order, limit);
      if (found.length === limit) return found;
    }

    const where = whereOf(selection);
    const past = order.after ? `where instance_id ${beyond} ${where.bind(order.after.id)}` : '';
    return reader.readPage(where, `select * from (${lead(where)} offset 0) t ${past}`, ['instance_id'], order, limit);
  }

  /** Those that have no value come last, in the order of their ids. */
  private async readSorted({ field, type }: Sorted, order: Order, limit: number): Promise<InstanceSummary[]> {
    const { selection } = this;
    const { sql } = this.database;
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
    return this.reader.readPage(where, this.reader.terms(where, field, bounds), INDEX_ORDER, order, limit);
  }

  /** The selection, with the ids of all instances that may be in its range or match its text, unless those are many. */
  private async narrowed(): Promise<Selection | undefined> {
    const { selection, reader } = this;
    const lead = this.lead(OLDEST_FIRST);
    if (!lead) return undefined;
    const where = new Conditions();
    const [found] = await reader.sql<{ ids: string[] | null }>(
      `select case when count(*) <= ${WIDE_RANGE} then coalesce(array_agg(instance_id), '{}') end as ids from (
         select instance_id from (${lead(where)}) t
         union all select id from perdure.instances where updated_at >= ${where.bind(reader.until)}
         limit ${WIDE_RANGE + 1}
       ) found`,
      where.values,
    );
    return found?.ids ? { ...selection, ids: found.ids } : undefined;
  }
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
