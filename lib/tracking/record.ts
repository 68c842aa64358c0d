import { LEVELS, type Level } from '../settings/schema.ts';
import type { Severity } from '../workflow/activity.ts';
import type { Json } from '../workflow/values/masking.ts';

interface Kind {
  /** What stands for the type in stored records. Any whole number that no type has had. */
  readonly code: number;
  /**
   * Its bit in an entry's `types`, which lets a query pass over entries: 0 to 15 for rare records, which have an index of
   * their own, or 16 to 30. All are taken, so a new type shares one. Only the bits of `ENDINGS` cannot be shared.
   */
  readonly bit: number;
  /** The lowest monitoring level that records it. */
  readonly level: Level;
  readonly severity?: Severity;
}

export const RECORD_KINDS = {
  'call.failed': { code: 0, bit: 0, level: 'errors', severity: 'error' },
  'call.refused': { code: 1, bit: 1, level: 'errors', severity: 'warning' },
  'call.throttled': { code: 2, bit: 2, level: 'errors', severity: 'warning' },
  'activity.faulted': { code: 3, bit: 3, level: 'errors', severity: 'error' },
  'instance.faulted': { code: 4, bit: 4, level: 'errors', severity: 'error' },
  'step.retrying': { code: 5, bit: 5, level: 'errors', severity: 'warning' },
  // Only 0.1.0 has written this one, and its records must still be read.
  'message.dropped': { code: 6, bit: 6, level: 'errors', severity: 'warning' },
  'message.set-aside': { code: 31, bit: 6, level: 'errors', severity: 'warning' },
  'custom.warning': { code: 7, bit: 7, level: 'errors', severity: 'warning' },
  'custom.error': { code: 8, bit: 8, level: 'errors', severity: 'error' },

  'instance.started': { code: 16, bit: 16, level: 'health' },
  'instance.completed': { code: 17, bit: 17, level: 'health' },
  'instance.suspended': { code: 9, bit: 9, level: 'health' },
  'instance.resumed': { code: 10, bit: 10, level: 'health' },
  'instance.recovered': { code: 11, bit: 11, level: 'health' },
  'instance.cancelled': { code: 12, bit: 12, level: 'health' },
  'instance.terminated': { code: 13, bit: 13, level: 'health' },
  'instance.changed': { code: 14, bit: 14, level: 'health' },
  'instance.deleted': { code: 15, bit: 15, level: 'health' },
  'call.completed': { code: 18, bit: 18, level: 'health' },
  'activity.completed': { code: 19, bit: 19, level: 'health' },
  'activity.cancelled': { code: 20, bit: 20, level: 'health' },
  'task.answered': { code: 32, bit: 19, level: 'health' },
  'custom.info': { code: 21, bit: 21, level: 'health' },

  'message.received': { code: 22, bit: 22, level: 'end-to-end' },
  'message.sent': { code: 23, bit: 23, level: 'end-to-end' },
  'instance.idle': { code: 24, bit: 24, level: 'end-to-end' },
  'instance.unloaded': { code: 25, bit: 25, level: 'end-to-end' },
  'instance.loaded': { code: 26, bit: 26, level: 'end-to-end' },

  'activity.started': { code: 27, bit: 27, level: 'troubleshooting' },
  'activity.waiting': { code: 28, bit: 28, level: 'troubleshooting' },
  'variables.changed': { code: 29, bit: 29, level: 'troubleshooting' },
  'message.body': { code: 30, bit: 30, level: 'troubleshooting' },
} as const satisfies Record<string, Kind>;

export type RecordType = keyof typeof RECORD_KINDS;

export const RECORD_TYPES = Object.keys(RECORD_KINDS) as RecordType[];

export const ENDINGS: readonly RecordType[] = ['instance.completed', 'instance.cancelled', 'instance.terminated'];

export const RARE_TYPES_MASK = 0xffff;

export type Detail = Readonly<Record<string, Json>>;

/** One tracked event. */
export interface TrackingRecord {
  readonly type: RecordType;
  /** Milliseconds since 1970. */
  readonly at: number;
  /** The activity, the operation, or the author's name for the record. */
  readonly name?: string;
  /** In milliseconds. */
  readonly duration?: number;
  readonly detail?: Detail;
}

export function severityOf(type: RecordType): Severity {
  const kind: Kind = RECORD_KINDS[type];
  return kind.severity ?? 'info';
}

export function typesAt(level: Level): RecordType[] {
  return RECORD_TYPES.filter((type) => LEVELS.indexOf(RECORD_KINDS[type].level) <= LEVELS.indexOf(level));
}

export function maskOf(types: readonly RecordType[]): number {
  return types.reduce((mask, type) => mask | (1 << RECORD_KINDS[type].bit), 0);
}
