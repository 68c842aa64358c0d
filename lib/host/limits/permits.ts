import { recentStarts } from '../../persistence/contract/limit-ledger.ts';
import type { LimitRules, Share, Starts } from '../../persistence/contract/limits.ts';
import type { Clock } from '../clock.ts';

/** Code that ignores its abort still counts against the concurrency, but not for ever. */
const COUNTS_AFTER_ABORT_MS = 60_000;

/** Permission for one attempt of a step that has a limit. */
export interface Permit {
  /** The author's code is about to run. */
  begin(): void;
  /** It has ended. */
  end(): void;
  /** It was told to stop, or will never run. */
  abort(): void;
}

/** An instance that has been promised permits, and has not used them yet. */
type Holder<Instance> = Instance & {
  /** From when each may be used, earliest first. */
  readonly times: number[];
};

/** The ledger knows an instance by this much of its id. Two that share it only wait for each other. */
export function markOf(id: string): string {
  return id.slice(-8);
}

/** The permits of one limit that this host has, from their promise until their attempts end. */
export class Permits<Instance extends { readonly id: string }> {
  /** By instance id. */
  readonly holders = new Map<string, Holder<Instance>>();
  /** The ledger has this host's share until then, so no attempt may begin later. */
  validUntil = 0;
  private readonly clock: Clock;
  private readonly precision: number;
  private readonly onChange: (change: 'begun' | 'ended') => void;
  /** Those that a step has, which is still waiting for its transaction. */
  private taken = 0;
  private running = 0;
  private starts: Starts = [];

  /** A start is noted as up to twice `precision` later than it was, which covers the differences between hosts' clocks. */
  constructor(clock: Clock, precision: number, onChange: (change: 'begun' | 'ended') => void) {
    this.clock = clock;
    this.precision = precision;
    this.onChange = onChange;
  }

  get promised(): string[] {
    const marks = [...this.holders.values()].flatMap(({ id, times }) => times.map(() => markOf(id)));
    return marks.concat(Array(this.taken).fill(''));
  }

  share(rules: LimitRules): Pick<Share, 'promised' | 'running' | 'starts'> {
    this.starts = recentStarts(this.starts, rules, this.clock.now());
    return { promised: this.promised, running: this.running, starts: this.starts };
  }

  promise(instance: Instance, time: number): void {
    const { times = [] } = this.holders.get(instance.id) ?? {};
    this.holders.set(instance.id, { ...instance, times: [...times, time].sort((a, b) => a - b) });
  }

  /** Takes back those beyond `count`. */
  trim(id: string, count: number): void {
    this.holders.get(id)?.times.splice(count);
    if (count === 0) this.holders.delete(id);
  }

  timeFor(id: string): number | undefined {
    const [time] = this.holders.get(id)?.times ?? [];
    return time !== undefined && Math.max(time, this.clock.now()) < this.validUntil ? time : undefined;
  }

  /** Returns nothing unless the instance has a permit whose time has come. */
  take(id: string): Permit | undefined {
    const times = this.holders.get(id)?.times;
    if (!times || (this.timeFor(id) ?? Number.POSITIVE_INFINITY) > this.clock.now()) return undefined;
    times.shift();
    if (times.length === 0) this.holders.delete(id);
    return this.newPermit();
  }

  private newPermit(): Permit {
    let stage: 'taken' | 'running' | 'over' = 'taken';
    let withdrawAlarm: (() => void) | undefined;
    const end = (): void => {
      if (stage === 'over') return;
      this[stage]--;
      stage = 'over';
      withdrawAlarm?.();
      this.onChange('ended');
    };

    this.taken++;
    return {
      end,
      begin: (): void => {
        stage = 'running';
        this.taken--;
        this.running++;
        this.noteStart();
        this.onChange('begun');
      },
      abort: (): void => {
        if (stage !== 'running') end();
        else withdrawAlarm ??= this.clock.at(this.clock.now() + COUNTS_AFTER_ABORT_MS, end);
      },
    };
  }

  private noteStart(): void {
    const { precision, starts } = this;
    const now = this.clock.now();
    const time = precision === 0 ? now : (Math.ceil(now / precision) + 1) * precision;
    const [lastTime, count = 0] = starts.at(-1) ?? [];
    this.starts = lastTime === time ? starts.with(-1, [time, count + 1]) : [...starts, [time, 1]];
  }
}
