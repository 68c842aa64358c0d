import type { Database } from '../db/database.ts';
import { firstIdAt } from '../db/ids.ts';
import type { Sql } from '../db/sql.ts';
import type { Entry } from './entry.ts';
import { ENDINGS, maskOf } from './record.ts';
import { rollUp } from './rollups.ts';
import { ENTRY_COLUMNS, type EntryRow, entryOf } from './rows.ts';

const SELECT_OLD = `
  select e.* from unnest($1::text[]) as s (name), lateral (
    select ${ENTRY_COLUMNS} from perdure_tracking.entries e
    where e.service = s.name collate "C" and e.id > $2 and e.id < $3
    order by e.id limit $4
  ) e order by e.id limit $4`;

/** Oldest first. */
export async function entriesBefore(
  sql: Sql,
  services: readonly string[],
  before: Date,
  after: string | undefined,
  limit: number,
): Promise<Entry[]> {
  const rows = await sql<EntryRow>(SELECT_OLD, [services, after ?? firstIdAt(0), firstIdAt(before), limit]);
  return rows.map(entryOf);
}

/** Those of the instances whose end is on record. */
export async function endedAmong(sql: Sql, instanceIds: readonly string[]): Promise<Set<string>> {
  if (instanceIds.length === 0) return new Set();
  const rows = await sql<{ id: string }>(
    'select instance_id as id from perdure_tracking.entries where instance_id = any ($1::uuid[]) and types & $2 <> 0',
    [instanceIds, maskOf(ENDINGS)],
  );
  return new Set(rows.map(({ id }) => id));
}

/** Takes them out of the roll-ups too, so that each figure still equals the rows behind it. Resolves to the number of records. */
export async function deleteEntries(
  tracking: Database,
  which: { ids: readonly string[] } | { instanceId: string },
): Promise<number> {
  const [column, values] = 'ids' in which ? ['id', which.ids] : ['instance_id', [which.instanceId]];
  if (values.length === 0) return 0;

  return tracking.transaction(async (sql) => {
    const rows = await sql<EntryRow>(
      `delete from perdure_tracking.entries e where e.${column} = any ($1::uuid[]) returning ${ENTRY_COLUMNS}`,
      [values],
    );
    const entries = rows.map(entryOf);
    await rollUp(sql, entries, -1);
    return entries.reduce((count, { records }) => count + records.length, 0);
  });
}
