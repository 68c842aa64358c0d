import type { TimedIds } from '../../db/ids.ts';
import type { Effect } from '../../persistence/contract/effects.ts';
import { NO_VERSION, type Suspension } from '../../persistence/contract/instance.ts';
import {
  type Claim,
  type CommitResult,
  type InterimSave,
  type Save,
  type StateChange,
  StoreError,
} from '../../persistence/contract/store.ts';
import type { Entry } from '../../tracking/entry.ts';
import type { TrackingRecord } from '../../tracking/record.ts';
import type { Definition } from '../../workflow/definition/definition.ts';
import type { ExecutionEnvironment } from '../../workflow/interpreter/environment.ts';
import { Execution } from '../../workflow/interpreter/execution.ts';
import type { Snapshot } from '../../workflow/interpreter/snapshot.ts';
import { Fault } from '../../workflow/values/fault.ts';
import type { Clock } from '../clock.ts';
import type { HostedServices } from '../services/hosted-services.ts';
import type { MemoryHold } from '../services/memory.ts';
import type { TransactionPool } from '../transactions/transaction-pool.ts';
import { TurnTransaction } from '../transactions/turn-transaction.ts';
import { type AfterSave, linesFor } from './after-save.ts';
import { buildSave, type SaveIntent } from './build-save.ts';
import { InterimSaves, LONGEST_INTERIM_CHANGE } from './interim-saves.ts';
import { LoadedInbox } from './loaded-inbox.ts';
import type { Releaser } from './releaser.ts';
import { effectsOf } from './save-effects.ts';
import { entriesOfSave } from './save-entries.ts';
import { type NextState, SavedState } from './saved-state.ts';
import { SavedTasks } from './saved-tasks.ts';
import type { TurnContext } from './turn-context.ts';
import { SaveInDoubt } from './turn-errors.ts';

export interface InstanceParts {
  readonly clock: Clock;
  readonly ids: TimedIds;
  readonly services: HostedServices;
  readonly releaser: Releaser;
  readonly afterSave: AfterSave;
  /** Absent if the host has no database. */
  readonly transactions: TransactionPool | undefined;
  /** Proves in tests that an instance is no more than its snapshot. */
  readonly reloadsAtEverySave: boolean;
}

/** A claim, with what the host knows about it. */
export interface OwnClaim extends Claim {
  readonly token: string;
  /** When the store was asked for it. */
  readonly askedAt: number;
}

type Saved = Extract<CommitResult, { kind: 'saved' }>;

/** What a save is made of, whichever way it goes. */
interface Draft {
  readonly state: NextState;
  readonly entries: readonly Entry[];
  /** How many of the recorder's records those have. */
  readonly recorded: number;
  readonly effects: readonly Effect[];
  readonly isQuick: boolean;
  readonly now: number;
}

/** An instance that this host has the sole right to save, from its claim until it is saved for the last time or released. */
export class ClaimedInstance {
  readonly kind = 'claimed';
  readonly id: string;
  readonly token: string;
  readonly context: TurnContext;
  /** When the store had it due, at its claim. */
  readonly wakeAt: number | undefined;
  readonly parent: Claim['parent'];
  readonly inbox: LoadedInbox;
  readonly tasks: SavedTasks;
  readonly interimSaves = new InterimSaves();
  execution: Execution;
  /** 0 until the first save. */
  revision: number;
  isClaimed = true;
  /** Whether no turn has saved it yet. A child is in its store before that. */
  isUnstarted: boolean;
  suspendRequested: boolean;
  cancelRequested: boolean;
  crashes: number;
  /** The memory that it takes, known as soon as `save` is called. */
  weight = 0;
  private readonly parts: InstanceParts;
  private readonly environment: ExecutionEnvironment;
  private readonly savedState: SavedState;
  private knownTransaction: TurnTransaction | undefined;
  /** Whether its store may have it in the queue of a limit. */
  private isInQueues: boolean;
  /**
   * Whether this host has seen `savedState` acknowledged. A state that was only read may be on no standby
   * yet, and after a failover another would get the same revision. So it is not fit to be cached.
   */
  private isKnownDurable: boolean;

  constructor(
    parts: InstanceParts,
    context: TurnContext,
    definition: Definition,
    claim: OwnClaim,
    cachedState?: string,
  ) {
    const { service, recorder } = context;
    this.parts = parts;
    this.context = context;
    this.id = claim.id;
    this.token = claim.token;
    this.parent = claim.parent;
    this.inbox = new LoadedInbox(context, claim, claim.askedAt);
    this.isUnstarted = claim.revision === 0 || claim.version === NO_VERSION;
    this.revision = claim.revision;
    this.savedState = new SavedState(claim.state ?? cachedState, service.largestWeight);
    this.isKnownDurable = claim.state === undefined;
    this.wakeAt = claim.wakeAt;
    this.suspendRequested = claim.suspended;
    this.cancelRequested = claim.cancelRequested;
    this.crashes = claim.crashes;
    this.environment = {
      instanceId: claim.id,
      now: () => parts.clock.now(),
      turnBegan: claim.askedAt,
      newId: () => parts.ids.next(parts.clock.now()),
      newChildId: (name) => this.newChildId(name),
      faultPolicy: () => service.settings.onUnhandledFault,
      observe: (type, name, detail, duration) => recorder.add(type, name, detail, duration),
    };
    this.execution = this.load(definition);
    this.isInQueues = this.execution.isQueued;
    this.tasks = new SavedTasks(this.execution);
  }

  get isNew(): boolean {
    return this.revision === 0;
  }

  get isCancelDue(): boolean {
    return this.cancelRequested && !this.suspendRequested && !this.execution.isCancelling;
  }

  get transaction(): TurnTransaction {
    this.knownTransaction ??= new TurnTransaction(this.parts.transactions, this.context.service.name, this.parts.clock);
    return this.knownTransaction;
  }

  /** Present while the writes of transaction steps wait for the next save. */
  get unsavedWrites(): TurnTransaction['unsaved'] {
    return this.knownTransaction?.unsaved;
  }

  get inboxReadTo(): number {
    return this.inbox.readTo;
  }

  get hasWorkDue(): boolean {
    const { execution, inbox, cancelRequested } = this;
    return (
      cancelRequested ||
      inbox.hasUnread ||
      execution.hasWork ||
      (execution.nextTimer ?? Number.POSITIVE_INFINITY) <= this.parts.clock.now()
    );
  }

  /** Hands the execution what has come to its inbox. `memory` grows by what that takes. */
  async readInbox(memory: MemoryHold | undefined): Promise<void> {
    const items = await this.inbox.read(this.parts.clock.now(), memory);
    this.execution.inbox.add(items);
  }

  /** Forgets all since the last save. */
  rollBack(): void {
    this.knownTransaction?.discard();
    this.execution = this.load(this.execution.definition);
  }

  /** Moves the instance, as it was last saved, to another version. Throws an `Incompatibility` if it cannot go on there. */
  migrate(target: Definition): void {
    const { definition } = this.execution;
    const snapshot = this.savedSnapshot(definition);
    const { shapes } = this.context.service;
    this.execution = this.load(
      target,
      snapshot && shapes.migrate(snapshot, definition, target, this.id, this.parts.clock.now()),
    );
  }

  /** `records` tell of what is true only if this save is committed, such as that a call has completed. */
  async save(intent: SaveIntent, records: readonly TrackingRecord[] = []): Promise<CommitResult> {
    const { context, execution, savedState } = this;
    const now = this.parts.clock.now();
    const entries = entriesOfSave(this, intent, records);
    const effects = this.effectsOfSave(intent, now);
    const isQuick = effects.length === 0 && entries.length <= 1 && this.mayBeQuick(intent);

    const { shapes, sensitive } = context.service;
    // A secret that the workflow has cleared must not stay in the store.
    const ending = intent.isWhole || sensitive.size > 0 ? 'whole' : 'last';
    const snapshot = execution.snapshot(shapes.storedShapeOf(execution.definition).id);
    const state = savedState.next(snapshot, isQuick ? 'quick' : intent.keepsClaim ? 'goes-on' : ending);
    this.weight = state.weight + this.inbox.weight;

    const draft = { state, entries, effects, isQuick, now, recorded: context.recorder.size };
    const { change } = state;
    const isInterim = isQuick && context.store.append && change && change.text.length <= LONGEST_INTERIM_CHANGE;
    return await (isInterim ? this.saveInterim(change, draft) : this.saveFully(intent, draft));
  }

  /** Leaves the instance as it was last saved. */
  async release(suspension?: Suspension): Promise<void> {
    if (!this.isClaimed) return;
    this.knownTransaction?.discard();
    if (!this.isNew)
      await this.parts.releaser.release(this.context.store, { target: { id: this.id }, token: this.token, suspension });
    if (suspension) this.isClaimed = false;
    else this.endClaim(undefined);
  }

  /** Releases without waiting, and even if the instance is new, since a commit whose outcome is unknown may have created it. */
  abandon(): void {
    this.isClaimed = false;
    this.knownTransaction?.discard();
    void this.parts.releaser.release(this.context.store, { target: { id: this.id }, token: this.token });
  }

  /** Gives up like `abandon`, but with a suspension if the store takes that at the first try. Resolves to whether it did. */
  async abandonSuspended(suspension: Suspension): Promise<boolean> {
    const { id, token, context } = this;
    this.isClaimed = false;
    return context.store.release({ target: { id }, token, suspension }).then(
      () => true,
      () => {
        this.abandon();
        return false;
      },
    );
  }

  /** Whether the update of the instance's row can wait for a later save. Before a zone it cannot, since a zone may run long and has no save. */
  private mayBeQuick({ keepsClaim, answer }: SaveIntent): boolean {
    const { execution } = this;
    return (
      keepsClaim &&
      this.interimSaves.areAllowed &&
      !answer &&
      !this.cancelRequested &&
      !this.unsavedWrites &&
      this.crashes === 0 &&
      execution.unsavedKeys().length === 0 &&
      !execution.isWaitingFor('zone')
    );
  }

  private async saveInterim(change: StateChange, draft: Draft): Promise<CommitResult> {
    const { id, token, revision, context } = this;
    const records = linesFor(context.store, draft.entries);
    const result = await this.commit({ id, service: context.service.name, token, revision, change, records });
    if (result.kind !== 'saved') return result;

    this.markSaved(draft, result);
    this.interimSaves.markSaved(draft.entries);
    if (this.parts.reloadsAtEverySave) this.rollBack();
    return result;
  }

  private async saveFully(intent: SaveIntent, draft: Draft): Promise<CommitResult> {
    const { context, interimSaves, parent } = this;
    const { state, entries, effects, now } = draft;
    const lines = linesFor(context.store, interimSaves.entriesWith(entries));
    const stored = {
      state: state.text,
      change: state.change,
      dropsChanges: !state.change && this.savedState.hasChanges,
    };
    const allEffects = lines === undefined ? effects : [...effects, { kind: 'records', lines } as const];
    const save = buildSave(this, this.execution, intent, stored, allEffects, now);
    const result = await this.commit(save);
    if (result.kind !== 'saved') return result;

    this.markSaved(draft, result);
    this.isKnownDurable = true;
    this.revision++;
    this.isUnstarted = false;
    this.isInQueues = false;
    if (save.keepsClaim && save.crashes === 0) interimSaves.begin({ wasQuick: draft.isQuick });
    else interimSaves.end();

    const fault = result.suspendRequested ? intent.fault : undefined;
    this.parts.afterSave.committed(context, { save, result, parent, fault });
    if (!save.keepsClaim) this.endClaim(result.cancelRequested ? now : save.wakeAt);
    else if (this.parts.reloadsAtEverySave) this.rollBack();
    return result;
  }

  private async commit(save: Save | InterimSave): Promise<CommitResult> {
    const { weight, knownTransaction } = this;
    const { service, store } = this.context;
    service.saves.add(weight);
    try {
      const committing =
        'state' in save ? (knownTransaction?.commit(store, save) ?? store.commit(save)) : store.append?.(save);
      const result = (await committing) ?? { kind: 'lost' };
      // It may be the reservation that was lost, with the claim still ours.
      if (result.kind === 'lost') this.abandon();
      return result;
    } catch (error) {
      throw error instanceof StoreError ? error : new SaveInDoubt((error as Error).message, { cause: error });
    } finally {
      service.saves.add(-weight);
    }
  }

  private markSaved({ state, entries, effects, now, recorded }: Draft, result: Saved): void {
    const { context, execution } = this;
    this.savedState.markSaved(state);
    this.suspendRequested = result.suspendRequested;
    this.cancelRequested = result.cancelRequested;
    this.tasks.markSaved(effects.find((effect) => effect.kind === 'tasks'));
    execution.markSaved();
    this.inbox.markSaved(execution.inbox.items, now, result.arrivals);
    context.recorder.markCommitted(recorded);
    this.parts.afterSave.publish(context.store, entries);
  }

  private effectsOfSave({ keepsClaim, resume }: SaveIntent, now: number): Effect[] {
    const effects = effectsOf(this, this.execution, now);
    // While a turn has the instance, its host knows what it waits for.
    const waits = keepsClaim ? [] : this.execution.limitWaits();
    if (waits.length > 0 || this.isInQueues) effects.push({ kind: 'limit-waits', waits });
    const tasks = this.tasks.effectOf(this.execution, now);
    if (tasks) effects.push(tasks);
    if (resume) effects.push({ kind: 'resume', command: { ...resume, name: 'resume', at: now } });
    return effects;
  }

  private endClaim(timer: number | undefined): void {
    const { id, revision, execution, context, inbox } = this;
    const state = this.savedState.text;
    const wakeAt = inbox.canRead ? this.parts.clock.now() : timer;
    this.isClaimed = false;
    if (state === undefined || execution.ending) return;
    if (wakeAt !== undefined && !this.suspendRequested) this.parts.afterSave.arm(context, id, wakeAt);
    // A queue may be far longer than the cache, and would push out the instances that callers are about to ask for.
    if (this.isKnownDurable && !execution.isQueued)
      this.parts.afterSave.cache(context, { id, revision, state, keys: execution.keys() });
  }

  /** A child lives in its parent's store. In one that hosts share, it can wait for a host that has its service. */
  private newChildId(service: string): string {
    if (this.parts.services.get(service) || !this.context.store.capabilities?.isHostMemory)
      return this.environment.newId();
    throw new Fault(
      'address-not-found',
      `${service} is not hosted here. With persistence off, a child runs in its parent's host.`,
    );
  }

  private savedSnapshot(definition: Definition): Snapshot | undefined {
    const { context, id, parts } = this;
    const snapshot = this.savedState.read();
    return snapshot && context.service.shapes.fit(snapshot, definition, id, parts.clock.now());
  }

  private load(definition: Definition, snapshot: Snapshot | undefined = this.savedSnapshot(definition)): Execution {
    const execution = new Execution(definition, this.environment, snapshot);
    execution.inbox.add(this.inbox.items);
    return execution;
  }
}
