import { FEW_INSTANCES } from '../persistence/postgres/terms/term-index.ts';
import { hasTerms, writeTerms } from '../persistence/postgres/terms/writing.ts';
import { statusTotals } from '../persistence/postgres/totals.ts';
import type { Duty } from './duty.ts';

// An update takes its time a moment before its transaction gets an id, and the server's clock may be set back a little.
const SELECT_MARK = `
  select now() - interval '3 s' as time, pg_snapshot_xmin(snapshot)::text as oldest, pg_current_xact_id()::text as own
  from pg_current_snapshot() as snapshot`;

interface Mark {
  readonly time: Date;
  /** The oldest transaction that was still running, and the duty's own, which had begun after that time. */
  readonly oldest: string;
  readonly own: string;
}

/** Writes the terms that a large farm's lists are read by. It stays behind every transaction that may yet commit an update. */
export function indexing(): Duty {
  let awaited: Mark | undefined;
  let settled: Date | undefined;
  return {
    name: 'Indexing instances',
    every: 1000,
    async run({ sql }) {
      const count = (await statusTotals(sql)).reduce((sum, total) => sum + total.count, 0);
      if (count <= 2 * FEW_INSTANCES && !(await hasTerms(sql))) return false;

      const [mark] = await sql<Mark>(SELECT_MARK);
      if (mark && awaited && BigInt(mark.oldest) > BigInt(awaited.own)) [settled, awaited] = [awaited.time, mark];
      awaited ??= mark;
      return settled !== undefined && writeTerms(sql, settled);
    },
  };
}
