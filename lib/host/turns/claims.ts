import { randomUUID } from 'node:crypto';
import { NO_VERSION, type Suspension } from '../../persistence/contract/instance.ts';
import type { Claim, ClaimResult, Target } from '../../persistence/contract/store.ts';
import { Incompatibility } from '../../workflow/change/incompatibility.ts';
import type { Definition } from '../../workflow/definition/definition.ts';
import type { MemoryHold } from '../services/memory.ts';
import { UnknownShape } from '../services/shapes.ts';
import type { Tracker } from '../telemetry/tracker.ts';
import { ClaimedInstance, type InstanceParts, type OwnClaim } from './claimed-instance.ts';
import { LARGEST_INLINE_STATE, readStateIfRoom } from './stored-state.ts';
import type { TurnContext } from './turn-context.ts';
import {
  CRASHES_IN_CALLS_TO_SUSPEND,
  CRASHES_TO_SUSPEND,
  HostCrash,
  StateTooLarge,
  suspensionFor,
  UnreadableState,
} from './turn-errors.ts';

/** Why an instance could not be had. One that is `broken` has been suspended. With `no-room` there is no memory for it yet. */
export type Unclaimed =
  | { readonly kind: 'missing' }
  | {
      readonly kind: 'busy' | 'finished' | 'broken' | 'no-room' | 'version-unavailable';
      readonly id: string;
      readonly version: number;
    }
  /** It is left alone, for a host whose edit of its version it fits. */
  | { readonly kind: 'other-shape'; readonly id: string; readonly why: string };

/** An instance that does not fit this host's edit, and that no other host has run for so long, is suspended with the cause. */
const INCOMPATIBLE_WAITS_MS = 60_000;

interface ClaimParts extends InstanceParts {
  readonly tracker: Tracker;
}

/** Where every turn begins: an instance is claimed and loaded, or created. */
export class Claims {
  private readonly parts: ClaimParts;

  constructor(parts: ClaimParts) {
    this.parts = parts;
  }

  newId(): string {
    return this.parts.ids.next(this.parts.clock.now());
  }

  /** Nobody else can reach a new instance before its first save, so the store is not asked. */
  create(context: TurnContext, definition: Definition, id: string = this.newId()): ClaimedInstance {
    context.recorder.instanceId = id;
    return new ClaimedInstance(this.parts, context, definition, {
      kind: 'claimed',
      id,
      token: randomUUID(),
      askedAt: this.parts.clock.now(),
      version: definition.version,
      revision: 0,
      suspended: false,
      crashes: 0,
      state: undefined,
      wakeAt: undefined,
      cancelRequested: false,
      arrivals: 0,
      inboxBeginsAfter: 0,
    });
  }

  /** `memory` grows by what the state and the inbox take. */
  async claim(context: TurnContext, target: Target, memory?: MemoryHold): Promise<ClaimedInstance | Unclaimed> {
    const { clock, releaser, tracker } = this.parts;
    const { service, store, recorder } = context;
    const [token, askedAt] = [randomUUID(), clock.now()];
    const cached = service.idleInstances.find(target);
    let claim: ClaimResult;
    try {
      claim = await store.claim({ target, token, cached, largest: LARGEST_INLINE_STATE });
    } catch (error) {
      // The store may have given it to us all the same.
      void releaser.release(store, { target, token });
      throw error;
    }
    if (claim.kind === 'finished') service.idleInstances.remove(claim.id);
    if (claim.kind !== 'claimed') return claim;

    const { id, version } = claim;
    recorder.instanceId = id;
    service.idleInstances.remove(id);
    const definition = version === NO_VERSION ? service.current : service.version(version);
    if (!definition) {
      await releaser.release(store, { target: { id }, token });
      return { kind: 'version-unavailable', id, version };
    }

    let instance: ClaimedInstance | undefined;
    let suspension: Suspension | undefined;
    try {
      if (claim.crashes >= this.crashesToSuspend(claim)) throw new HostCrash();
      const state = await readStateIfRoom(context, claim, cached?.state, memory);
      if (state === undefined) return { kind: 'no-room', id, version };

      const isCached = claim.state === undefined && claim.withheldBytes === undefined;
      if (!isCached && !store.capabilities?.isHostMemory) recorder.add('instance.loaded');
      const own = { ...claim, token, askedAt, state: isCached ? undefined : state };
      const loaded = this.load(context, definition, own, state);
      if (loaded.inbox.hasUnread && !claim.suspended) await loaded.readInbox(memory);
      if (loaded.inbox.isStalled) return { kind: 'no-room', id, version };
      instance = loaded;
      return instance;
    } catch (error) {
      const hasWaitedTooLong = !claim.suspended && (claim.wakeAt ?? askedAt) < askedAt - INCOMPATIBLE_WAITS_MS;
      if (error instanceof UnknownShape || (error instanceof Incompatibility && !hasWaitedTooLong))
        return { kind: 'other-shape', id, why: error.message };
      if (![HostCrash, StateTooLarge, UnreadableState, Incompatibility].some((kind) => error instanceof kind))
        throw error;
      suspension = claim.suspended ? undefined : suspensionFor(recorder, error as Error);
      return { kind: 'broken', id, version };
    } finally {
      if (!instance) await releaser.release(store, { target: { id }, token, suspension });
      if (suspension) tracker.post(recorder.take());
    }
  }

  private crashesToSuspend({ wakeAt = Number.POSITIVE_INFINITY }: Claim): number {
    return wakeAt <= this.parts.clock.now() ? CRASHES_TO_SUSPEND : CRASHES_IN_CALLS_TO_SUSPEND;
  }

  private load(context: TurnContext, definition: Definition, claim: OwnClaim, state: string): ClaimedInstance {
    try {
      return new ClaimedInstance(this.parts, context, definition, claim, state);
    } catch (error) {
      throw error instanceof UnknownShape || error instanceof Incompatibility ? error : new UnreadableState(error);
    }
  }
}
