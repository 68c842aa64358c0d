import pg from 'pg';
import type { Database } from '../db/database.ts';
import { type Countable, readLine } from './entry.ts';
import { rollUp } from './rollups.ts';

const UNIQUE_VIOLATION = '23505';

const INSERT = `
  insert into perdure_tracking.entries (id, service, server, records, types, instance_id, trace_id, variables)
  select field[1]::uuid, field[2], field[3], field[4], field[5]::int, field[6]::uuid, field[7]::uuid, field[8]::jsonb
  from (select string_to_array(string_to_table($1, e'\\n'), e'\\t', '') as field) lines`;

/** Stores entries, given as lines, with their roll-ups in one transaction. One that has arrived before is left out. */
export async function storeEntries(tracking: Database, lines: readonly string[]): Promise<void> {
  if (lines.length === 0) return;
  try {
    await tracking.transaction(async (sql) => {
      await sql(INSERT, [lines.join('\n')]);
      await rollUp(sql, readEach(lines), 1);
    });
  } catch (error) {
    // Repeats come only after a crash, so they are looked for only once the table has refused one.
    if (!(error instanceof pg.DatabaseError && error.code === UNIQUE_VIOLATION)) throw error;
    const unseen = await withoutRepeats(tracking, lines);
    if (unseen.length === lines.length) throw error;
    await storeEntries(tracking, unseen);
  }
}

/** One at a time, so that a large chunk's records are never all in memory. */
function* readEach(lines: readonly string[]): Generator<Countable> {
  for (const line of lines) yield readLine(line);
}

async function withoutRepeats({ sql }: Database, lines: readonly string[]): Promise<string[]> {
  const byId = new Map(lines.map((line) => [readLine(line).id, line]));
  const arrived = await sql<{ id: string }>('select id from perdure_tracking.entries where id = any ($1::uuid[])', [
    [...byId.keys()],
  ]);
  for (const { id } of arrived) byId.delete(id);
  return [...byId.values()];
}
