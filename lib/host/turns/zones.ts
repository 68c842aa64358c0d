import { setImmediate as yieldThread } from 'node:timers/promises';
import { keyOfAnother, StoreError } from '../../persistence/contract/store.ts';
import { ROOT_NAME } from '../../workflow/definition/tree.ts';
import type { OpenZone } from '../../workflow/interpreter/zone.ts';
import { type FaultInfo, reportOf } from '../../workflow/values/fault.ts';
import type { Key } from '../../workflow/values/key.ts';
import type { Clock } from '../clock.ts';
import type { ClaimedInstance } from './claimed-instance.ts';
import type { RunningSteps } from './running-steps.ts';

/** Runs the no-persist zones of one turn. A zone that fails goes back to the last save, so each must begin at one. */
export class Zones {
  /** Why a message from the inbox could not be handled. */
  messageFault: FaultInfo | undefined;
  private readonly instance: ClaimedInstance;
  private readonly steps: RunningSteps;
  private readonly clock: Clock;

  constructor(instance: ClaimedInstance, steps: RunningSteps, clock: Clock) {
    this.clock = clock;
    this.instance = instance;
    this.steps = steps;
  }

  /**
   * Runs a zone's steps with no save between them. The results of other steps wait until it has ended.
   * Resolves to nothing if the claim is given up meanwhile.
   */
  async run(zone: OpenZone): Promise<OpenZone['outcome']> {
    const { instance, steps } = this;
    const { execution } = instance;
    const { firstFrame } = zone;
    execution.advance();

    for (let round = 1; !zone.outcome && instance.isClaimed; round++) {
      steps.withdrawUnwanted();
      steps.launchReady();
      if (execution.canAdvance || round % 100 === 0) await yieldThread();
      if (!execution.canAdvance && !steps.hasAny(firstFrame)) execution.failStalledZone();
      else if (!execution.canAdvance && instance.isClaimed) await this.nextStep(firstFrame);
      if (!zone.outcome) steps.collect(firstFrame);
      if (!zone.outcome) execution.advance();
    }
    if (zone.outcome?.kind === 'failed') steps.withdrawAll(firstFrame);
    return instance.isClaimed ? zone.outcome : undefined;
  }

  /** A fault puts the instance back to before the scope, and is then raised there. */
  async runScope(): Promise<void> {
    const { instance } = this;
    const scope = instance.execution.enterScope();
    const outcome = scope && (await this.run(scope.zone));
    if (!scope || outcome?.kind !== 'failed') return;

    instance.rollBack();
    instance.execution.failScope(scope.scopeId, outcome.fault);
  }

  /**
   * Handles the next message of the inbox that a receive waits for, and resolves to whether there was one. Its sender
   * already has its 202, and cannot be told of a fault. A declared fault sets the message aside. Any other suspends the
   * instance, and the message waits for the resume.
   */
  async takeMessage(): Promise<boolean> {
    const { instance } = this;
    // The zone may need a transaction of its own, and a turn has only one.
    if (this.steps.hasTransaction) return false;
    const taken = instance.execution.inbox.deliverNext();
    const usedKey = taken?.item.kind === 'start' ? await this.takenKey() : undefined;
    if (usedKey) {
      this.refuseStart(usedKey);
      return true;
    }

    const outcome = taken && (await this.run(taken.zone));
    if (!taken || outcome?.kind !== 'failed') return taken !== undefined;

    const { fault } = outcome;
    instance.rollBack();
    const { definition, inbox } = instance.execution;
    if (definition.operations[taken.item.content.operation]?.faults?.[fault.code]) {
      inbox.refuse(taken.item, fault);
    } else {
      this.messageFault = fault;
      instance.context.recorder.add('instance.faulted', fault.activity, reportOf(fault));
    }
    return true;
  }

  /**
   * For a duplicate key that no activity is left to fault for. A child that has not begun ends, and its parent gets the
   * fault. For any other instance this throws, which suspends it.
   */
  refuseStart({ name, value }: Key): void {
    const { instance } = this;
    const message = `Another instance has the key ${name} = ${value}.`;
    instance.rollBack();
    const { inbox } = instance.execution;
    if (!inbox.hasStart) throw new StoreError(message);
    instance.context.recorder.dropAttempt();
    inbox.refuseStart({ code: 'duplicate-key', message, activity: ROOT_NAME });
  }

  /** A new key that another instance has. The save would find it too, but only after the handler has done its work. */
  private takenKey(): Promise<Key | undefined> {
    const { id, execution, context } = this.instance;
    return keyOfAnother(context.store, { id, service: context.service.name }, execution.unsavedKeys());
  }

  /** Other steps of a zone must not keep a transaction, with its connection and its locks, open beyond its timeout. */
  private async nextStep(from: number): Promise<void> {
    const { instance, steps } = this;
    const unsaved = steps.hasTransaction ? undefined : instance.unsavedWrites;
    if (!unsaved || this.clock.now() < unsaved.deadline) return steps.next(unsaved?.deadline, from);
    const message = `The transaction of "${unsaved.step}" stays open until its zone ends, and has outlasted its timeout.`;
    instance.execution.failZone({ code: 'TimeoutError', message, activity: unsaved.step });
  }
}
