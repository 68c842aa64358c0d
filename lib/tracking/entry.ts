import { timeOfId } from '../db/ids.ts';
import type { Severity } from '../workflow/activity.ts';
import { type Detail, RECORD_KINDS, RECORD_TYPES, type RecordType, severityOf, type TrackingRecord } from './record.ts';

export const RECORDS_PER_ENTRY = 100;

/** The records of one save or one refused call. They are stored as one row, and count at the time in its id. */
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

type PackedRecord = [
  code: number,
  millisecondsEarlier: number,
  name?: string | null,
  duration?: number | null,
  detail?: Detail,
];

type Line = [
  id: string,
  service: string,
  server: string,
  instanceId: string | null,
  traceId: string | null,
  variables: Detail | null,
  records: PackedRecord[],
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

/** An entry as a line of the outbox. */
export function writeLine({ id, service, server, instanceId, traceId, variables, records }: Entry): string {
  return JSON.stringify([id, service, server, instanceId, traceId, variables, pack(id, records)]);
}

export function readLine(line: string): Entry {
  const [id, service, server, instanceId, traceId, variables, records]: Line = JSON.parse(line);
  return {
    id,
    service,
    server,
    instanceId: instanceId ?? undefined,
    traceId: traceId ?? undefined,
    variables: variables ?? undefined,
    records: unpack(id, records),
  };
}

/** The `records` column. */
export function writeRecords({ id, records }: Entry): string {
  return JSON.stringify(pack(id, records));
}

export function readRecords(id: string, column: string): TrackingRecord[] {
  return unpack(id, JSON.parse(column));
}

function pack(id: string, records: readonly TrackingRecord[]): PackedRecord[] {
  const time = timeOfId(id);
  return records.map(({ type, at, name, duration, detail }): PackedRecord => {
    const { code } = RECORD_KINDS[type];
    if (detail) return [code, time - at, name, duration, detail];
    return name === undefined && duration === undefined ? [code, time - at] : [code, time - at, name, duration];
  });
}

function unpack(id: string, records: PackedRecord[]): TrackingRecord[] {
  const time = timeOfId(id);
  return records.map(([code, earlier, name, duration, detail]) => ({
    type: TYPES_BY_CODE.get(code) ?? 'custom.info',
    at: time - earlier,
    name: name ?? undefined,
    duration: duration ?? undefined,
    detail,
  }));
}
