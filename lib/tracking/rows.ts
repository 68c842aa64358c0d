import { type Entry, readRecords } from './entry.ts';
import type { Detail } from './record.ts';

/** For a table named `e`. */
export const ENTRY_COLUMNS = 'e.id, e.instance_id, e.trace_id, e.service, e.server, e.variables, e.records';

export interface EntryRow {
  readonly id: string;
  readonly instance_id: string | null;
  readonly trace_id: string | null;
  readonly service: string;
  readonly server: string;
  readonly variables: Detail | null;
  readonly records: string;
}

export function entryOf(row: EntryRow): Entry {
  return {
    id: row.id,
    service: row.service,
    server: row.server,
    instanceId: row.instance_id ?? undefined,
    traceId: row.trace_id?.replaceAll('-', ''),
    variables: row.variables ?? undefined,
    records: readRecords(row.id, row.records),
  };
}
