import { type Entry, mergeEntries } from '../../tracking/entry.ts';

/** After a step that has taken longer, a full save costs little beside it. */
const QUICK_STEP_MS = 25;

/** How far an instance's row may fall behind while its steps are quick. */
const MOST_BEHIND_MS = 250;

/** A longer one would hold up the others that share its statement. */
export const LONGEST_INTERIM_CHANGE = 64 * 1024;

/**
 * Between quick steps, a turn's saves only append to the state. What lists show of the instance, and its tracking records,
 * then wait for the next full save. This says when that is due, and holds the records for it.
 */
export class InterimSaves {
  /** Called, until there is a full save, while a slow step keeps the row behind. */
  onOverdue: (() => void) | undefined;
  private isBehind = false;
  private entries: Entry[] = [];
  /** On the clock of `performance.now`. */
  private allowedUntil = 0;
  private timer: NodeJS.Timeout | undefined;

  get areAllowed(): boolean {
    return this.timer !== undefined && performance.now() < this.allowedUntil;
  }

  /** The entries for a full save that has these of its own. */
  entriesWith(own: readonly Entry[]): readonly Entry[] {
    return this.entries.length === 0 ? own : mergeEntries([...this.entries, ...own]);
  }

  markSaved(entries: readonly Entry[]): void {
    this.isBehind = true;
    this.entries.push(...entries);
    this.timer?.refresh();
  }

  /**
   * After a full save that may be followed by interim ones. A quick save has not compared the whole state with the last,
   * so it does not extend the time for which they are allowed.
   */
  begin({ wasQuick }: { wasQuick: boolean }): void {
    this.end();
    if (!wasQuick) this.allowedUntil = performance.now() + MOST_BEHIND_MS;
    this.timer = setInterval(() => this.noticeSlowStep(), QUICK_STEP_MS).unref();
  }

  /** After any other full save, or when the turn ends. */
  end(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.isBehind = false;
    this.entries.length = 0;
  }

  private noticeSlowStep(): void {
    this.allowedUntil = 0;
    if (this.isBehind) this.onOverdue?.();
    else this.end();
  }
}
