import { timeOfId } from '../db/ids.ts';
import { storableJson } from '../db/sql.ts';
import type { Severity } from '../workflow/activity.ts';
import {
  type Detail,
  maskOf,
  RECORD_KINDS,
  RECORD_TYPES,
  type RecordType,
  severityOf,
  type TrackingRecord,
} from './record.ts';

export const RECORDS_PER_ENTRY = 100;

/** The records of one save, of several quick ones, or of one refused call. They are stored as one row, and count at the time in its id. */
export interface Entry {
  readonly id: string;
  readonly service: string;
  readonly server: string;
  readonly instanceId: string | undefined;
  readonly traceId: string | undefined;
  /** The tracked variables at that save. */
  readonly variables: Detail | undefined;
  readonly records: readonly TrackingRecord[];
}

/** The entries of one turn as fewer, each under the id of its last. Those with tracked variables stay apart. */
export function mergeEntries(entries: readonly Entry[]): Entry[] {
  const merged: (Entry & { records: TrackingRecord[] })[] = [];
  for (const entry of entries) {
    const last = merged.at(-1);
    const fits =
      last && !last.variables && !entry.variables && last.records.length + entry.records.length <= RECORDS_PER_ENTRY;
    const records = (fits && merged.pop()?.records) || [];
    records.push(...entry.records);
    merged.push({ ...entry, records });
  }
  return merged;
}

/** What the roll-ups need of an entry. */
export type Countable = Pick<Entry, 'id' | 'service' | 'server' | 'records'>;

type PackedRecord = [
  code: number,
  millisecondsEarlier: number,
  name?: string | null,
  duration?: number | null,
  detail?: Detail,
];

/** A record with what its entry says of it. */
export interface TrackedEvent extends TrackingRecord, Omit<Entry, 'id' | 'records'> {
  /** Its entry's id, a full stop, and its position there. */
  readonly id: string;
  readonly severity: Severity;
}

export function eventsOf({ id, records, ...source }: Entry): TrackedEvent[] {
  return records.map((record, index) => ({
    id: `${id}.${index}`,
    ...record,
    severity: severityOf(record.type),
    ...source,
  }));
}

const TYPES_BY_CODE = new Map<number, RecordType>(RECORD_TYPES.map((type) => [RECORD_KINDS[type].code, type]));

/** An entry on its way to its row: the columns with tabs between, so that shipping can pass it on as it is. */
export function writeLine({ id, service, server, instanceId = '', traceId = '', variables, records }: Entry): string {
  const tracked = variables ? JSON.stringify(storableJson(variables)) : '';
  const types = maskOf(records.map(({ type }) => type));
  return `${id}\t${service}\t${server}\t${JSON.stringify(pack(id, records))}\t${types}\t${instanceId}\t${traceId}\t${tracked}`;
}

export function readLine(line: string): Countable {
  const [id = '', service = '', server = '', records = ''] = line.split('\t', 4);
  return { id, service, server, records: readRecords(id, records) };
}

/** From the `records` column. */
export function readRecords(id: string, column: string): TrackingRecord[] {
  const time = timeOfId(id);
  return (JSON.parse(column) as PackedRecord[]).map((packed) => ({
    type: TYPES_BY_CODE.get(packed[0]) ?? 'custom.info',
    at: time - packed[1],
    name: packed[2] ?? undefined,
    duration: packed[3] ?? undefined,
    detail: packed[4],
  }));
}

function pack(id: string, records: readonly TrackingRecord[]): PackedRecord[] {
  const time = timeOfId(id);
  return records.map(({ type, at, name, duration, detail }): PackedRecord => {
    const { code } = RECORD_KINDS[type];
    if (detail) return [code, time - at, name, duration, detail];
    return name === undefined && duration === undefined ? [code, time - at] : [code, time - at, name, duration];
  });
}
