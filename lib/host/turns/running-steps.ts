import { type LimitWait, limitWaitsOf } from '../../workflow/interpreter/limit-waits.ts';
import type { ReadyStep, StepOutcome } from '../../workflow/interpreter/ready-step.ts';
import type { Permit } from '../limits/permits.ts';
import type { ClaimedInstance } from './claimed-instance.ts';
import { RunningStep, type StepParts } from './running-step.ts';
import type { TurnContext } from './turn-context.ts';
import { CRASHES_TO_SUSPECT, SaveInDoubt } from './turn-errors.ts';
import type { TurnTrace } from './turn-trace.ts';

export interface RunningStepsParts extends StepParts {
  limits(): {
    want(limit: string, id: string): void;
    noticeEnd(id: string): void;
    permitTime(limit: string, id: string): number | undefined;
    take(limit: string, id: string): Permit | undefined;
  };
}

/** A transaction step has no outcome if its database has gone away. */
type Ending = StepOutcome | { readonly kind: 'cut-off'; readonly error: Error };

/**
 * The steps of one turn that are under way, or have ended and are still to be handed to the execution. Where a method
 * takes `from`, it leaves out the steps with a lower id. For a zone, those are the ones that were running when it opened.
 */
export class RunningSteps {
  readonly trace: TurnTrace;
  private readonly instance: ClaimedInstance;
  private readonly parts: RunningStepsParts;
  private readonly running = new Map<number, RunningStep>();
  /** The steps in compensables that an earlier turn may have begun, and that this one has not begun again. */
  private readonly unfinished: Set<number>;
  private ended: [RunningStep, Ending][] = [];
  private transaction: RunningStep | undefined;
  private wakeUp: (() => void) | undefined;

  constructor(instance: ClaimedInstance, parts: RunningStepsParts, trace: TurnTrace) {
    this.instance = instance;
    this.parts = parts;
    this.trace = trace;
    this.unfinished = new Set(this.isSuspect ? [] : instance.execution.begunSteps());
  }

  get context(): TurnContext {
    return this.instance.context;
  }

  get size(): number {
    return this.running.size;
  }

  get hasUnfinished(): boolean {
    return this.unfinished.size > 0;
  }

  /** How many of them have not ended. */
  get underWay(): number {
    return this.size - this.ended.filter(([step]) => this.running.get(step.id) === step).length;
  }

  /** Whether the turn can do nothing until a step ends or a timer fires. */
  get areAwaited(): boolean {
    return this.wakeUp !== undefined;
  }

  get names(): string[] {
    return Array.from(this.running.values(), ({ name }) => name);
  }

  /** Whether one of them is a transaction step. No other of those begins meanwhile. */
  get hasTransaction(): boolean {
    return this.transaction !== undefined;
  }

  /** The steps that lack nothing but a permit. */
  get limitWaits(): LimitWait[] {
    if (this.instance.execution.definition.limits.length === 0) return [];
    const ready = this.readySteps();
    const transaction = this.transaction ? undefined : ready.find((step) => step.isTransaction && step.queued);
    return limitWaitsOf(ready.map((step) => (step.isTransaction && step !== transaction ? undefined : step.queued)));
  }

  /** When the first of those may begin, if the instance has been given a permit for any. */
  get permitTime(): number | undefined {
    const times = this.limitWaits.flatMap(({ limit }) => this.parts.limits().permitTime(limit, this.instance.id) ?? []);
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  hasAny(from: number): boolean {
    for (const id of this.running.keys()) if (id >= from) return true;
    return false;
  }

  launchReady(): void {
    const { instance, parts } = this;
    for (const ready of this.readySteps()) {
      if (ready.isTransaction && this.transaction) continue;
      const { limit } = ready.queued ?? {};
      const permit = limit === undefined ? undefined : parts.limits().take(limit, instance.id);
      if (limit === undefined || permit) this.launch(ready, permit);
      else parts.limits().want(limit, instance.id);
    }
  }

  /** Before a save. Should the turn be cut off after it, the next one then knows which steps may have had an effect. */
  markBegun({ launchesNext }: { launchesNext: boolean }): void {
    const { running, unfinished, isSuspect } = this;
    this.instance.execution.markBegunSteps(
      (id) => !isSuspect && (launchesNext || running.has(id) || unfinished.has(id)),
    );
  }

  /** Resolves when a step has ended, at `time`, or on `interrupt`. */
  async next(time?: number, from = 0): Promise<void> {
    if (this.ended.some(([{ id }]) => id >= from)) return;
    const withdraw = time === undefined ? undefined : this.parts.clock.at(time, () => this.interrupt());
    await new Promise<void>((resolve) => {
      this.wakeUp = resolve;
    });
    withdraw?.();
  }

  interrupt(): void {
    this.wakeUp?.();
    this.wakeUp = undefined;
  }

  /** Hands the outcomes to the execution, in the order that the steps ended. */
  collect(from = 0): void {
    const { instance, ended } = this;
    this.ended = ended.filter(([{ id }]) => id < from);
    for (const [step, outcome] of ended) {
      if (step.id < from || this.running.get(step.id) !== step) continue;
      if (outcome.kind === 'cut-off') throw new SaveInDoubt(outcome.error.message, { cause: outcome.error });
      instance.crashes = 0;
      const hasCompleted = instance.execution.endStep(step.id, outcome);
      if (step !== this.transaction) this.running.delete(step.id);
      else if (hasCompleted) this.keep(step);
      else this.withdraw(step);
    }
  }

  /** Aborts those that the instance no longer waits for. Their results are dropped. */
  withdrawUnwanted(): void {
    for (const step of this.running.values()) if (!this.instance.execution.awaitsStep(step.id)) this.withdraw(step);
    for (const id of this.unfinished) if (!this.instance.execution.awaitsStep(id)) this.unfinished.delete(id);
  }

  withdrawAll(from = 0): void {
    for (const step of this.running.values()) if (step.id >= from) this.withdraw(step);
  }

  /** Its steps may be what crashes its hosts, so a cancel must be able to end it without running them. */
  private get isSuspect(): boolean {
    return this.instance.crashes >= CRASHES_TO_SUSPECT;
  }

  /** While a cancel waits, only the unfinished ones may begin. */
  private readySteps(): ReadyStep[] {
    const { execution, isCancelDue } = this.instance;
    const ready = execution.readySteps(this.running);
    return isCancelDue ? ready.filter(({ id }) => this.unfinished.has(id)) : ready;
  }

  private launch(ready: ReadyStep, permit: Permit | undefined): void {
    const step = new RunningStep(ready, this, this.parts, permit);
    const end = (ending: Ending): void => {
      this.ended.push([step, ending]);
      this.interrupt();
    };
    this.running.set(step.id, step);
    this.unfinished.delete(step.id);
    if (ready.isTransaction) {
      this.transaction = step;
      // Every crash counts against an instance until it ends a step, so one that has met several must not wait in a long queue.
      const isUrgent = this.instance.crashes > 1;
      this.instance.transaction.run(step, { isUrgent }).then(end, (error: Error) => end({ kind: 'cut-off', error }));
    } else {
      step.start(end);
    }
  }

  private keep(step: RunningStep): void {
    this.running.delete(step.id);
    this.transaction = undefined;
    this.instance.transaction.keep();
  }

  /** That also undoes what a transaction step has written. */
  private withdraw(step: RunningStep): void {
    this.running.delete(step.id);
    if (step === this.transaction) this.transaction = undefined;
    step.abort(new DOMException('The step was cancelled.', 'AbortError'));
  }
}
