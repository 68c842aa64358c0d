import { Conditions, type Sql } from '../db/sql.ts';
import type { Period } from './period.ts';
import type { RecordType } from './record.ts';

export interface Source {
  readonly services: readonly string[];
  readonly server?: string | undefined;
}

export interface Figure {
  readonly type: RecordType;
  /** The start of the bucket in milliseconds, or the service, whichever was asked for. */
  readonly part: string;
  readonly subject: string;
  readonly count: number;
  readonly duration: number;
}

const PARTS = {
  bucket: '(extract(epoch from bucket) * 1000)::bigint::text',
  service: 'service',
} as const;

/** Sums the roll-ups of a period. What it costs depends on the number of buckets, not of records. */
export function sumRollups(
  sql: Sql,
  source: Source,
  period: Period,
  types: readonly RecordType[],
  by: keyof typeof PARTS,
): Promise<Figure[]> {
  const where = new Conditions();
  where.match(period.grain / 1000, (grain) => `grain = ${grain}`);
  where.match(types, (names) => `type = any (${names})`);
  where.match(new Date(period.from), (from) => `bucket >= ${from}`);
  where.match(new Date(period.to), (to) => `bucket < ${to}`);
  where.match(source.services, (services) => `service = any (${services})`);
  where.match(source.server, (server) => `server = ${server}`);
  return sql<Figure>(
    `select type, ${PARTS[by]} as part, subject, sum(count) as count, sum(duration) as duration
     from perdure_tracking.rollups where ${where} group by 1, 2, 3`,
    where.values,
  );
}

export function totalOf(figures: readonly Figure[], types?: readonly RecordType[]): number {
  return figures.reduce((sum, { type, count }) => ((types?.includes(type) ?? true) ? sum + count : sum), 0);
}
