import type { ScheduleRules } from '../../workflow/schedule.ts';
import type { NewInstance } from './effects.ts';

/** How many of a schedule's waiting runs are read at once. */
export const WAITING_RUNS_READ = 100;

/** How many of a schedule's runs stay on record, besides those that wait. */
export const RUNS_KEPT = 10_000;

export type RunOutcome =
  /** For a host, or for the run before it. */
  | 'waiting'
  /** It has an instance, of which no end is known. */
  | 'started'
  | 'completed'
  | 'cancelled'
  | 'terminated'
  /** Its instance was in a host that is gone. */
  | 'lost'
  /** Its request could not be made. */
  | 'failed'
  /** The run before was unfinished. */
  | 'skipped'
  /** No host ran the service at the time. */
  | 'missed'
  /** The schedule was paused, or not declared. */
  | 'paused'
  /** An operator has taken it out of the queue. */
  | 'discarded';

/** What became of one occurrence, or of a stretch of them that did not run. */
export interface ScheduleRun {
  /** A version 7 UUID, from when it was put on record. */
  readonly id: string;
  readonly dueAt: number;
  /** `operator` is a "run now". */
  readonly cause: 'schedule' | 'backfill' | 'operator';
  readonly outcome: RunOutcome;
  /** For a stretch. The count stops a little over `LONGEST_STRETCH`. */
  readonly stretch?: { readonly lastDueAt: number; readonly count: number };
  readonly instanceId?: string;
  /** The operator who asked for it. */
  readonly by?: string;
  /** Why it has failed. */
  readonly error?: string;
}

export interface UnfinishedRun extends ScheduleRun {
  readonly instanceId: string;
  /** Its instance is in a store that only the schedule's keeper can read. */
  readonly isKept: boolean;
}

export interface ScheduleState {
  readonly rules: ScheduleRules;
  /** The first occurrence that has not been dealt with. */
  readonly nextAt: number;
  readonly pause?: { readonly by: string; readonly reason: string; readonly at: number };
  /** Its service no longer declares it. */
  readonly isRetired?: boolean;
  /** Those whose end must be watched for. They may have ended since. */
  readonly unfinished: readonly UnfinishedRun[];
  /** The host that has the kept ones. Until that time, others leave the schedule to it. */
  readonly keeper?: { readonly host: string; readonly until: number };
}

export interface ScheduleId {
  readonly service: string;
  readonly name: string;
}

export interface StoredSchedule extends ScheduleId {
  /** 0 for one that is not stored yet. */
  readonly revision: number;
  readonly state: ScheduleState;
  /** The first of them, in the order of `inStartOrder`. */
  readonly waiting: readonly ScheduleRun[];
}

export interface ScheduleWrite extends Omit<StoredSchedule, 'waiting'> {
  /** Each is new, or takes the place of the one with its id. */
  readonly runs: readonly ScheduleRun[];
  /** Created in the same commit. Only the book of a store that `isVisibleToConsoles` is given any. */
  readonly instances?: readonly NewInstance[];
}

/** Where hosts agree on which occurrences have been dealt with. */
export interface ScheduleBook {
  read(services: readonly string[]): Promise<StoredSchedule[]>;
  /** Resolves to false, with nothing written, if the schedule is no longer at that revision. */
  write(change: ScheduleWrite): Promise<boolean>;
  /** The last to be put on record come first. */
  runs(schedule: ScheduleId, limit: number): Promise<ScheduleRun[]>;
}

/** The order in which waiting runs start. A pause holds only the schedule's own. `postgres/schedules.ts` sorts alike. */
export function inStartOrder({ pause }: ScheduleState): (a: ScheduleRun, b: ScheduleRun) => number {
  const causes = pause ? ['operator', 'backfill', 'schedule'] : ['operator', 'schedule', 'backfill'];
  return (a, b) => causes.indexOf(a.cause) - causes.indexOf(b.cause) || a.dueAt - b.dueAt;
}
