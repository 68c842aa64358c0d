import { isDeepStrictEqual } from 'node:util';
import type { ScheduleRules } from '../../workflow/schedule.ts';
import { Timetable } from '../../workflow/values/timetable.ts';
import {
  inStartOrder,
  type RunOutcome,
  type ScheduleId,
  type ScheduleRun,
  type ScheduleState,
  type ScheduleWrite,
  type StoredSchedule,
} from './schedules.ts';

/** How many occurrences are listed or counted at once. */
export const LONGEST_STRETCH = 1000;

/** An occurrence that is found later than this was missed in an outage. */
export const GRACE_MS = 60_000;

const MOST_UNFINISHED = 1000;

type NewRun = Omit<ScheduleRun, 'id'>;

/** What happens to a schedule at one moment, for hosts and operators alike. Nothing is stored until a book writes it. */
export class ScheduleChange {
  state: ScheduleState;
  waiting: readonly ScheduleRun[];
  private readonly stored: StoredSchedule;
  private readonly now: number;
  private readonly newId: () => string;
  private readonly runs = new Map<string, ScheduleRun>();

  constructor(stored: StoredSchedule, now: number, newId: () => string) {
    this.stored = stored;
    this.state = stored.state;
    this.waiting = stored.waiting;
    this.now = now;
    this.newId = newId;
  }

  /** A schedule that is declared for the first time begins now, and has missed nothing. */
  static first(id: ScheduleId, rules: ScheduleRules, now: number): StoredSchedule {
    const state = { rules, nextAt: timetableOf(rules).next(now), unfinished: [] };
    return { ...id, revision: 0, state, waiting: [] };
  }

  get hasChanged(): boolean {
    return this.stored.revision === 0 || this.runs.size > 0 || this.state !== this.stored.state;
  }

  get write(): ScheduleWrite {
    const { service, name, revision } = this.stored;
    return { service, name, revision, state: this.state, runs: [...this.runs.values()] };
  }

  /** Puts the occurrences that are due by now on record, each as waiting or with the cause why it does not run. */
  takeOccurrences(): void {
    const { rules, nextAt, pause, isRetired } = this.state;
    if (nextAt > this.now || pause || isRetired) return;
    const timetable = timetableOf(rules);
    const last = timetable.last(nextAt, this.now);
    const isInGrace = this.now - last <= GRACE_MS;

    if (rules.missed === 'all' && (last > nextAt || !isInGrace)) {
      const times = timetable.between(nextAt, last, LONGEST_STRETCH);
      this.enqueue(times.map((dueAt) => ({ dueAt, cause: 'schedule' })));
      this.set({ nextAt: timetable.next(times.at(-1) ?? last) });
    } else if (rules.missed === 'none' && !isInGrace) {
      this.passOver(last, 'missed');
    } else {
      this.passOver(last - 1, 'missed');
      const isOverlap = [...this.state.unfinished, ...this.waiting].some(({ cause }) => cause !== 'backfill');
      if (rules.overlap === 'skip' && isOverlap) this.record({ dueAt: last, cause: 'schedule', outcome: 'skipped' });
      else this.enqueue([{ dueAt: last, cause: 'schedule' }]);
      this.set({ nextAt: timetable.next(last) });
    }
  }

  /** What was due before counts under the old rules. */
  declare(rules: ScheduleRules): void {
    const { pause, isRetired, rules: before } = this.state;
    const hasOtherTimes = rules.cron !== before.cron || rules.timeZone !== before.timeZone;
    if (hasOtherTimes || isRetired) {
      this.takeOccurrences();
      this.passOver(this.now, pause || isRetired ? 'paused' : 'missed');
      this.set({ nextAt: timetableOf(rules).next(this.now) });
    }
    this.set({ rules, isRetired: undefined });
  }

  pause(by: string, reason: string): void {
    this.set({ pause: { by, reason, at: this.now } });
  }

  /** What fell due in the pause is put on record, and does not run. */
  resume(): void {
    this.passOver(this.now, 'paused');
    this.set({ pause: undefined });
  }

  enqueue(runs: readonly Omit<NewRun, 'outcome'>[]): ScheduleRun[] {
    const added = runs.map((run) => this.record({ ...run, outcome: 'waiting' }));
    this.waiting = [...this.waiting, ...added].sort(inStartOrder(this.state));
    return added;
  }

  /** The waiting run that may start now. Each must be told to `started` or `failed` before the next is asked for. */
  nextToStart(): ScheduleRun | undefined {
    const { rules, pause, unfinished } = this.state;
    const [run] = this.waiting;
    if (!run || (pause && run.cause === 'schedule')) return undefined;
    return run.cause === 'operator' || rules.overlap === 'allow' || unfinished.length === 0 ? run : undefined;
  }

  started(run: ScheduleRun, instanceId: string, isKept: boolean): void {
    const { rules, unfinished } = this.state;
    const started = this.update({ ...run, outcome: 'started', instanceId });
    // Where runs may overlap, the ends of those that a console can read matter to nobody here.
    const watched = unfinished.filter((other) => other.isKept || rules.overlap === 'skip');
    this.set({ unfinished: [...watched, { ...started, instanceId, isKept }].slice(-MOST_UNFINISHED) });
  }

  failed(run: ScheduleRun, error: string): void {
    this.update({ ...run, outcome: 'failed', error });
  }

  /** Without an outcome, the record stays as it is. */
  ended(instanceId: string, outcome: RunOutcome | undefined): void {
    const { unfinished } = this.state;
    for (const { isKept: _isKept, ...run } of unfinished)
      if (outcome && run.instanceId === instanceId) this.update({ ...run, outcome });
    this.set({ unfinished: unfinished.filter((run) => run.instanceId !== instanceId) });
  }

  set(fields: Partial<ScheduleState>): void {
    const isSame = Object.entries(fields).every(([name, value]) =>
      isDeepStrictEqual(Reflect.get(this.state, name), value),
    );
    if (!isSame) this.state = { ...this.state, ...fields };
  }

  /** Puts the occurrences up to `until` on record as one stretch that does not run. */
  private passOver(until: number, outcome: 'missed' | 'paused'): void {
    const { rules, nextAt: dueAt } = this.state;
    if (dueAt > until) return;
    const timetable = timetableOf(rules);
    const { length: count } = timetable.between(dueAt, until, LONGEST_STRETCH + 1);
    const stretch = count > 1 ? { lastDueAt: timetable.last(dueAt, until), count } : undefined;
    this.record({ dueAt, cause: 'schedule', outcome, stretch });
    this.set({ nextAt: timetable.next(until) });
  }

  private record(run: NewRun): ScheduleRun {
    const recorded = { ...run, id: this.newId() };
    this.runs.set(recorded.id, recorded);
    return recorded;
  }

  private update(run: ScheduleRun): ScheduleRun {
    this.waiting = this.waiting.filter(({ id }) => id !== run.id);
    this.runs.set(run.id, run);
    return run;
  }
}

export function timetableOf({ cron, timeZone }: ScheduleRules): Timetable {
  return new Timetable(cron, timeZone);
}
