import type { Database } from '../db/database.ts';
import { storableJson } from '../db/sql.ts';
import { type Entry, writeRecords } from './entry.ts';
import { maskOf } from './record.ts';
import { rollUp } from './rollups.ts';

/** Returns the ids that were there already, which is nearly always none. */
const INSERT = `
  with offered as (
    select * from json_to_recordset($1)
      as e (id uuid, instance_id uuid, trace_id uuid, types int, service text, server text, variables jsonb, records text)
  ), inserted as (
    insert into perdure_tracking.entries (id, instance_id, trace_id, types, service, server, variables, records)
    select * from offered on conflict (id) do nothing returning id
  )
  select id from offered except select id from inserted`;

/** Stores entries with their roll-ups, in one transaction. One that has arrived before is not counted again. */
export function storeEntries(tracking: Database, entries: readonly Entry[]): Promise<void> {
  const rows = entries.map((entry) => ({
    id: entry.id,
    instance_id: entry.instanceId,
    trace_id: entry.traceId,
    types: maskOf(entry.records.map(({ type }) => type)),
    service: entry.service,
    server: entry.server,
    variables: storableJson(entry.variables),
    records: writeRecords(entry),
  }));

  return tracking.transaction(async (sql) => {
    const repeated = new Set((await sql<{ id: string }>(INSERT, [JSON.stringify(rows)])).map(({ id }) => id));
    await rollUp(
      sql,
      entries.filter(({ id }) => !repeated.has(id)),
      1,
    );
  });
}
