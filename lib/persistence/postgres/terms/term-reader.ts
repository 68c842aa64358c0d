import type { Database } from '../../../db/database.ts';
import { Conditions, type Sql } from '../../../db/sql.ts';
import type { InstanceSummary } from '../../contract/instance.ts';
import type { Order, Selection } from '../../query/filter.ts';
import { statusesIn } from '../conditions.ts';
import { SUMMARY_COLUMNS, type SummaryRow, summaryOf } from '../rows.ts';
import { addOrder } from '../search.ts';

export const INDEX_ORDER = ['number', 'text', 'instance_id'];

/** All fields share one table, so its statistics say little of any. The planner must read an index in its order all the same. */
const ONLY_INDEXES = ['enable_seqscan', 'enable_bitmapscan', 'enable_sort', 'jit']
  .map((setting) => `set local ${setting} = off`)
  .join('; ');

/** Builds a statement that selects the `instance_id` of each instance whose terms say that it may match, once each. */
export type Lead = (where: Conditions) => string;

/** The statements, and parts of statements, that read one selection's terms and follow them to their instances. */
export class TermReader {
  readonly sql: Sql;
  /** The terms are current for the instances that were last updated before this. */
  readonly until: Date;
  private readonly selection: Selection;

  constructor(database: Database, selection: Selection, until: Date) {
    this.sql = (text, values) =>
      database.transaction(async (sql) => {
        await sql(ONLY_INDEXES);
        return sql(text, values);
      });
    this.selection = selection;
    this.until = until;
  }

  /** `columns` put the terms in the order of their instances. */
  async readPage(
    where: Conditions,
    terms: string,
    columns: readonly string[],
    order: Order,
    limit: number,
  ): Promise<InstanceSummary[]> {
    const inOrder = termOrder(columns, order);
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

  async isWider(lead: Lead, count: number): Promise<boolean> {
    const where = new Conditions();
    return (await this.sql(`select from (${lead(where)}) t offset ${count} limit 1`, where.values)).length > 0;
  }

  async isUncut(field: string): Promise<boolean> {
    const selectCut = 'select from perdure.terms where field = $1 and number = 1 order by number, text limit 1';
    return (await this.sql(selectCut, [field])).length === 0;
  }

  terms(where: Conditions, field: string, bounds: readonly string[]): string {
    const conditions = [...termConditions(where, this.selection, field), ...bounds];
    return `select t.instance_id, t.number, t.text from perdure.terms t where ${conditions.join(' and ')}`;
  }

  // Each `offset 0` keeps the planner from reading the instances in another way.

  /** Of the matching instances that these terms are current for. */
  ledTo(where: Conditions, terms: string, columns: string): string {
    return `
      select ${columns} from (${terms} offset 0) t, lateral (select * from perdure.instances where id = t.instance_id offset 0) i
      where i.updated_at < ${where.bind(this.until)} and ${where}`;
  }

  /** Of the matching instances that no terms are current for. */
  recent(where: Conditions, columns: string): string {
    const until = where.bind(this.until);
    return `select ${columns} from (select * from perdure.instances where updated_at >= ${until} offset 0) i where ${where}`;
  }
}

/** On a table named `t`, of terms or of their counts. */
export function termConditions(where: Conditions, selection: Selection, field: string): string[] {
  const { services, version } = selection;
  const statuses = statusesIn(selection);
  return [
    `t.field = ${where.bind(field)}`,
    `t.service = any (${where.bind(services)}::text[])`,
    ...(statuses ? [`t.status = any (${where.bind(statuses)}::perdure.status[])`] : []),
    ...(version === undefined ? [] : [`t.version = ${where.bind(version)}`]),
  ];
}

export function termOrder(columns: readonly string[], { descending }: Pick<Order, 'descending'>): string {
  return `order by ${columns.map((column) => `t.${column} ${descending ? 'desc' : 'asc'}`)}`;
}
