import { setImmediate as yieldThread } from 'node:timers/promises';
import { type CommitResult, type Save, SaveTooSlow, StoreError } from '../../persistence/contract/store.ts';
import type { TrackingRecord } from '../../tracking/record.ts';
import type { Span } from '../../tracking/trace.ts';
import type { Execution } from '../../workflow/interpreter/execution.ts';
import type { LimitWait } from '../../workflow/interpreter/limit-waits.ts';
import type { OpenZone } from '../../workflow/interpreter/zone.ts';
import type { FaultInfo } from '../../workflow/values/fault.ts';
import type { Lease } from '../farm/lease.ts';
import type { Lifecycle } from '../lifecycle.ts';
import type { MemoryHold } from '../services/memory.ts';
import type { RunSlot } from '../services/run-slots.ts';
import { BASE_WEIGHT } from '../services/weight.ts';
import type { Spans } from '../telemetry/spans.ts';
import type { Tracker } from '../telemetry/tracker.ts';
import type { WarningLog } from '../telemetry/warning-log.ts';
import type { ClaimedInstance } from './claimed-instance.ts';
import { RunningSteps, type RunningStepsParts } from './running-steps.ts';
import { CRASHES_TO_SUSPEND, SaveInDoubt, suspensionFor, UnreadableState } from './turn-errors.ts';
import { TurnTrace } from './turn-trace.ts';
import { Zones } from './zones.ts';

/** How long a turn whose host's lease has run out waits before it saves again. */
const LEASE_WAIT_MS = 250;

/** How often a turn saves while it waits to run a step again before a cancel. Only so does it hear of commands, or of a drain. */
const REDO_WAIT_MS = 1000;

export interface TurnParts extends RunningStepsParts {
  readonly warnings: WarningLog;
  readonly lifecycle: Lifecycle;
  /** Absent if the host belongs to no farm. */
  readonly lease: Lease | undefined;
  readonly tracker: Tracker;
  readonly spans: Spans;
}

/** A turn that is woken has its slot from the start. One that serves a call has the call's span. */
export interface TurnOrigin {
  readonly slot?: RunSlot;
  readonly span?: Span;
}

/** The call that a turn serves. */
export interface ServedCall {
  /** The zone of the receive that has taken its message. */
  readonly zone: OpenZone;
  readonly reservation: { readonly id: string; readonly token: string } | undefined;
  /** The memory that the call holds, with the state. */
  readonly memory: MemoryHold;
  /** The records to commit along with its reply. */
  recordsOf(reply: unknown): TrackingRecord[];
}

export type Served =
  | { readonly kind: 'saved'; readonly reply: string | undefined }
  | { readonly kind: 'failed'; readonly fault: FaultInfo }
  | Exclude<CommitResult, { kind: 'saved' }>;

/** An instance's work from waking until it waits or ends: run to the next step or wait, save, and go on. */
export class Turn {
  readonly instance: ClaimedInstance;
  readonly steps: RunningSteps;
  /** When it began, and when its last save did, on the clock of `performance.now`. */
  readonly began = performance.now();
  savedAt = this.began;
  indexAmongRunning: number | undefined;
  private readonly parts: TurnParts;
  private readonly onEnd: (turn: Turn) => void;
  private readonly zones: Zones;
  private slot: RunSlot | undefined;
  private callMemory: MemoryHold | undefined;
  private endWaiters: Set<() => void> | undefined;

  constructor(instance: ClaimedInstance, parts: TurnParts, onEnd: (turn: Turn) => void, { slot, span }: TurnOrigin) {
    this.instance = instance;
    this.parts = parts;
    this.onEnd = onEnd;
    this.slot = slot;
    this.steps = new RunningSteps(instance, parts, new TurnTrace(parts.spans, instance.context, span));
    this.zones = new Zones(instance, this.steps, parts.clock);
    instance.interimSaves.onOverdue = () => this.steps.interrupt();
  }

  get hasSlot(): boolean {
    return this.slot !== undefined;
  }

  /** The steps that it would begin if it had permits. */
  get limitWaits(): LimitWait[] {
    const beginsSteps = this.instance.isClaimed && (!this.isWindingDown || this.redoesSteps);
    return beginsSteps && !this.execution.isInZone ? this.steps.limitWaits : [];
  }

  /** Does what is due: failed work after a resume, a cancel, the inbox, timers. It never rejects. */
  wake(): Promise<void> {
    return this.goOn(async () => {
      // What it is about to do may be the very thing that crashes the host, so its count is stored first.
      if (this.instance.crashes === CRASHES_TO_SUSPEND - 1) await this.instance.save({ keepsClaim: true });
      const { execution } = this;
      this.steps.trace.followParent(execution);
      if (this.redoesSteps) return;
      if (this.cancelIfAsked() || execution.unhandledFault) return execution.retryFaulted();
      // Advancing a child to its first receive is the same each time, so its zone still begins at a save.
      if (execution.inbox.hasStart) execution.advance();
      if (!execution.canAdvance && !this.isWindingDown) await this.zones.takeMessage();
    });
  }

  /** Resolves once the reply is saved, or the instance is back as it was. Steps after the reply go on by themselves. */
  async serve({ zone, reservation, memory, recordsOf }: ServedCall): Promise<Served> {
    const { instance } = this;
    this.callMemory = memory;
    try {
      const outcome = await this.zones.run(zone);
      if (outcome?.kind !== 'closed') return await this.undo(outcome ?? { kind: 'lost' });

      const reply = outcome.reply === undefined ? undefined : JSON.stringify(outcome.reply);
      const result = await this.checkpoint(reservation && { ...reservation, reply }, recordsOf(outcome.reply));
      if (result.kind !== 'saved') return await this.undo(result);

      if (instance.isClaimed) void this.goOn(() => this.work());
      else this.end();
      return { kind: 'saved', reply };
    } catch (error) {
      instance.context.recorder.dropAttempt();
      instance.abandon();
      this.end();
      if (error instanceof SaveInDoubt || error instanceof StoreError) throw error;
      throw new StoreError(`The turn has failed before its save. ${(error as Error).message}`, { cause: error });
    }
  }

  /** Resolves when the turn has ended, or after so many milliseconds. */
  endWithin(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const stopWaiting = (): void => {
        clearTimeout(timer);
        this.endWaiters?.delete(stopWaiting);
        resolve();
      };
      const timer = setTimeout(stopWaiting, milliseconds);
      this.endWaiters ??= new Set();
      this.endWaiters.add(stopWaiting);
    });
  }

  /** Changes how many crashes count against the instance, and has that saved without waiting for a step. */
  saveCrashes(crashes: number): void {
    this.instance.crashes = crashes;
    this.steps.interrupt();
  }

  /** Something has come to its inbox. `arrivals` is the instance's count of them, if that is known. */
  noticeArrival(arrivals?: number): void {
    const { inbox } = this.instance;
    inbox.notice(arrivals);
    if (inbox.hasUnread || inbox.isStalled) this.steps.interrupt();
  }

  /** The instance was terminated, or the host can wait no longer. */
  giveUp(): void {
    this.instance.abandon();
    this.steps.withdrawAll();
    this.steps.interrupt();
  }

  private get execution(): Execution {
    return this.instance.execution;
  }

  private get fault(): FaultInfo | undefined {
    return this.execution.unhandledFault ?? this.zones.messageFault;
  }

  private get isServing(): boolean {
    return this.parts.lifecycle.phase === 'serving' && this.instance.context.service.settings.running;
  }

  /** Steps that have begun finish before a cancel, so that what they have done can be compensated. */
  private get isCancelWaiting(): boolean {
    return this.instance.isCancelDue && (this.steps.size > 0 || this.steps.hasUnfinished);
  }

  /** Those that a crash or an outage has cut off run again for that. */
  private get redoesSteps(): boolean {
    return this.instance.isCancelDue && this.steps.hasUnfinished && this.isServing;
  }

  /** Steps that are under way finish and are saved, but nothing new begins. */
  private get isWindingDown(): boolean {
    return this.fault !== undefined || this.instance.suspendRequested || this.isCancelWaiting || !this.isServing;
  }

  /** Another host may be running the instance by now. Only a save under an unbroken lease rules that out. */
  private get mayBeTakenOver(): boolean {
    const lease = this.instance.context.store.capabilities?.freesClaimsWithLease ? this.parts.lease : undefined;
    return lease !== undefined && !lease.hasHeldSince(this.savedAt);
  }

  /** Alternates between saving and working, until a save gives the claim up. */
  private async goOn(first: () => unknown): Promise<void> {
    const { instance } = this;
    try {
      await first();
      while (instance.isClaimed) {
        const { saves } = instance.context.service;
        while (saves.drained) await saves.drained;
        if (!instance.isClaimed) break;
        const result = await this.checkpoint();
        if (result.kind === 'duplicate-key') this.zones.refuseStart(result.key);
        else if (instance.isClaimed) await this.work();
      }
    } catch (error) {
      await this.fail(error as Error);
    }
    this.end();
  }

  /** Runs on to the next step or wait, and saves. */
  private async checkpoint(answer?: Save['answer'], records?: readonly TrackingRecord[]): Promise<CommitResult> {
    const { execution, instance, steps } = this;
    execution.advance();
    if (this.isBehindInbox()) await this.readInbox();
    if (!instance.isClaimed) return { kind: 'lost' };

    const checkedAt = instance.isNew ? Number.POSITIVE_INFINITY : instance.inbox.checkedAt;
    if (!this.isWindingDown) execution.catchUp(Math.min(this.parts.clock.now(), checkedAt));
    if (!this.isWindingDown || execution.ending) execution.inbox.settle();
    steps.withdrawUnwanted();
    steps.trace.passToChildren(execution);

    const hasWork =
      execution.hasWork || (!execution.ending && instance.inbox.canRead) || steps.permitTime !== undefined;
    const goesOn = this.isWindingDown ? this.redoesSteps : hasWork;
    const keepsClaim = steps.size > 0 || (goesOn && this.keepsSlot());
    steps.markBegun({ launchesNext: keepsClaim && !this.isWindingDown && !instance.isCancelDue });
    this.savedAt = performance.now();
    const saving = instance.save({ keepsClaim, answer, fault: keepsClaim ? undefined : this.fault }, records);
    this.slot?.memory.resize(BASE_WEIGHT + instance.weight);
    const result = await saving;
    return result.kind === 'duplicate-key' && execution.refuseKey(result.key)
      ? this.checkpoint(answer, records)
      : result;
  }

  /** Whether the inbox has entries that are not read yet, or may have some that a timer would overtake. */
  private isBehindInbox(): boolean {
    const { execution, instance } = this;
    if (instance.isNew || execution.ending || this.isWindingDown) return false;
    const { hasUnread, isStalled, checkedAt } = instance.inbox;
    const due = execution.nextTimer ?? Number.POSITIVE_INFINITY;
    return hasUnread || isStalled || (due > checkedAt && due <= this.parts.clock.now());
  }

  /** If the store does not answer, the turn goes on without. What its steps have done must still be saved. */
  private async readInbox(): Promise<void> {
    const { instance } = this;
    await instance.readInbox(this.slot?.memory ?? this.callMemory).catch((error: unknown) => {
      if (error instanceof StoreError || error instanceof UnreadableState) throw error;
      this.parts.warnings.report('An inbox could not be read.', error, { service: instance.context.service.name });
    });
  }

  /** Without a slot, the instance is saved as due, and waits in its store until the scheduler has one for it. */
  private keepsSlot(): boolean {
    const { runSlots } = this.instance.context.service;
    if (this.slot) return !runSlots.isWantedBack(this.slot);
    if (this.callMemory && !runSlots.isCrowded) this.slot = runSlots.tryTakeOver(this.callMemory);
    return this.slot !== undefined;
  }

  /** Begins whatever the save before has made safe to begin, and waits until there is something to save again. */
  private async work(): Promise<void> {
    // A loop that never waits, on a store that answers at once, must still let others run.
    await yieldThread();
    await this.instance.context.service.pacer.next();
    const { execution, steps } = this;
    if (!this.instance.isClaimed || this.cancelIfAsked()) return;

    if (this.isWindingDown && !this.redoesSteps) {
      if (steps.size > 0) await steps.next();
    } else if (this.mayBeTakenOver) {
      await steps.next(this.parts.clock.now() + LEASE_WAIT_MS);
    } else if (this.redoesSteps) {
      steps.launchReady();
      await steps.next(Math.min(steps.permitTime ?? Number.POSITIVE_INFINITY, this.parts.clock.now() + REDO_WAIT_MS));
    } else {
      if (!execution.canAdvance && (await this.zones.takeMessage())) return;
      const isAtStandstill = !execution.canAdvance && !execution.isWaitingFor('save');
      // A no-persist scope runs alone, so it waits for the running steps, and no other begins meanwhile.
      const isScopeNext = isAtStandstill && execution.isWaitingFor('zone');
      if (isScopeNext && steps.size === 0) return this.zones.runScope();

      if (!isScopeNext) steps.launchReady();
      if (!isAtStandstill) execution.endSaveWaits();
      else if (!this.instance.inbox.canRead && !execution.inbox.canTakeReport) await this.standStill(isScopeNext);
    }
    steps.collect();
  }

  /** Until a step ends, a timer fires or a permit's time comes. */
  private async standStill(isScopeNext: boolean): Promise<void> {
    const { execution, instance, steps } = this;
    const permitTime = isScopeNext ? undefined : steps.permitTime;
    // A permit is for a moment from now at most, so the last save is still fresh enough to begin its step.
    if (steps.size === 0 && permitTime !== undefined) {
      await steps.next(permitTime);
      if (instance.isClaimed && !this.mayBeTakenOver) steps.launchReady();
      if (instance.inbox.canRead) return;
    }
    if (steps.size === 0) return;
    const times = [
      instance.inbox.isStalled ? undefined : execution.nextTimer,
      isScopeNext ? undefined : steps.permitTime,
    ];
    const time = Math.min(...times.map((own) => own ?? Number.POSITIVE_INFINITY));
    await steps.next(Number.isFinite(time) ? time : undefined);
  }

  private cancelIfAsked(): boolean {
    if (!this.instance.isCancelDue || this.isCancelWaiting) return false;
    this.execution.cancel();
    return true;
  }

  /** A call that fails changes nothing. If its own work has failed, the records of that work stay, to say why. */
  private async undo(result: Served): Promise<Served> {
    const { instance } = this;
    if (result.kind !== 'failed') instance.context.recorder.dropAttempt();
    instance.rollBack();
    await instance.release();
    this.end();
    return result;
  }

  /** One bad instance harms only itself: if the trouble is certain to be its own, it is suspended as it was last saved. */
  private async fail(error: Error): Promise<void> {
    const { instance, parts } = this;
    const { service, recorder } = instance.context;
    parts.warnings.report('A turn could not be saved.', error, { service: service.name, instance: instance.id });
    recorder.dropAttempt();

    if (!(error instanceof SaveInDoubt)) await instance.release(suspensionFor(recorder, error));
    else if (!(error.cause instanceof SaveTooSlow)) return instance.abandon();
    // If the store answers this at once, then it was the save that was slow, and it would be slow again.
    else if (!(await instance.abandonSuspended(suspensionFor(recorder, error.cause)))) return;
    parts.tracker.post(recorder.take());
  }

  private end(): void {
    this.steps.withdrawAll();
    this.steps.trace.end();
    this.instance.interimSaves.end();
    if (this.slot) this.instance.context.service.runSlots.free(this.slot);
    this.onEnd(this);
    this.parts.limits().noticeEnd(this.instance.id);
    for (const stopWaiting of this.endWaiters ?? []) stopWaiting();
  }
}
