import type { Turn } from '../turns/turn.ts';
import { CRASHES_TO_SUSPECT, CRASHES_TO_SUSPEND } from '../turns/turn-errors.ts';

/** Suspects turn up together, and a trial begins once no more have for this long. */
const GATHERING_MS = 1000;
/** How long a trial whose steps are still running may keep other suspects waiting. */
const TRIAL_MS = 30_000;
const REVIEW_MS = 100;

export interface Suspect {
  readonly id: string;
  readonly crashes: number;
  /** Claims the suspect and runs it, if it is still due. `prepare` gets its turn before that begins. */
  wake(prepare: (turn: Turn) => void): Promise<void>;
}

interface Run {
  turn?: Turn;
  isOver: boolean;
}

/**
 * Finds the instance that crashes its hosts among those that only ran beside it, by halving.
 *
 * Suspects wait unclaimed, and a trial runs half of those with the most crashes. If the host dies again, only that half
 * gains a crash, and it is halved in turn. A suspect that runs alone is on its last chance. Other work never waits for this.
 */
export class CrashQuarantine {
  private readonly leaseMs: () => number;
  private readonly startedAt = performance.now();
  private readonly waiting = new Map<string, Suspect>();
  private trial: Run[] = [];
  private trialBegan = 0;
  /** Those that outlasted their trial, and are still running the same steps. */
  private outlasting: Run[] = [];
  private passed = 0;
  private notBefore = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(leaseMs: () => number) {
    this.leaseMs = leaseMs;
  }

  get size(): number {
    return this.waiting.size;
  }

  holds(id: string): boolean {
    return this.waiting.has(id);
  }

  add(suspect: Suspect): void {
    this.waiting.set(suspect.id, suspect);
    // After a restart, those that were on trial in the crash turn up only when the dead host's lease has run out.
    this.notBefore = Math.max(performance.now(), this.startedAt + this.leaseMs()) + GATHERING_MS;
    this.timer ??= setInterval(() => this.review(), REVIEW_MS).unref();
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private review(): void {
    const now = performance.now();
    const open = this.trial.filter(isUnderSuspicion);
    if (this.waiting.size === 0) {
      this.passed = 0;
      this.stop();
    } else if (open.length === 0 && now >= this.notBefore) {
      this.beginTrial();
    } else if (open.length > 0 && now - this.trialBegan > TRIAL_MS) {
      // Their count drops below a suspect's, so that the next crash points at the next trial.
      for (const { turn } of open) turn?.saveCrashes(CRASHES_TO_SUSPECT - 1);
      this.outlasting.push(...open);
      this.trial = [];
      this.notBefore = now + GATHERING_MS;
    }
  }

  private beginTrial(): void {
    const suspects = [...this.waiting.values()].sort((a, b) => b.crashes - a.crashes || (a.id < b.id ? -1 : 1));
    const worst = suspects.filter(({ crashes }) => crashes === suspects[0]?.crashes);
    // Trials grow while they pass, so that the innocent are soon running again.
    const chosen = suspects.slice(0, Math.max(Math.ceil(worst.length / 2), Math.floor(this.passed / 2)));
    this.outlasting = this.outlasting.filter(isUnderSuspicion);
    const isAlone = chosen.length === 1 && this.outlasting.length === 0;

    this.passed += chosen.length;
    this.trialBegan = performance.now();
    this.trial = chosen.map((suspect) => {
      const run: Run = { isOver: false };
      const prepare = (turn: Turn): void => {
        run.turn = turn;
        if (isAlone) turn.saveCrashes(CRASHES_TO_SUSPEND - 1);
      };
      this.waiting.delete(suspect.id);
      void suspect.wake(prepare).then(() => {
        run.isOver = true;
      });
      return run;
    });
  }
}

/** An instance's count drops to 0 as soon as one of its steps ends. */
function isUnderSuspicion({ turn, isOver }: Run): boolean {
  return !isOver && turn?.instance.crashes !== 0;
}
