import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Log } from '../../log.ts';
import type { InstanceStore } from '../../persistence/contract/store.ts';
import { CallError, refusal } from '../../wire/call-error.ts';
import type { Definition } from '../../workflow/definition/definition.ts';
import type { OpenZone } from '../../workflow/interpreter/zone.ts';
import type { FaultInfo } from '../../workflow/values/fault.ts';
import type { Key } from '../../workflow/values/key.ts';
import type { Lifecycle } from '../lifecycle.ts';
import type { Scheduler } from '../scheduling/scheduler.ts';
import type { MemoryHold } from '../services/memory.ts';
import type { ClaimedInstance } from '../turns/claimed-instance.ts';
import type { Claims } from '../turns/claims.ts';
import type { TurnContext } from '../turns/turn-context.ts';
import { logFault } from '../turns/turn-errors.ts';
import type { Turns } from '../turns/turns.ts';
import { type Answer, type Attempt, type Call, TRY_AGAIN } from './call.ts';
import type { CallRecorder } from './call-recorder.ts';
import { IdempotencyReservation, type ReservationParts } from './idempotency-reservation.ts';
import type { IncomingMessage } from './incoming-message.ts';
import { type PostingParts, postToInbox } from './posting.ts';
import {
  assertIntendedInstance,
  busyTooLong,
  callFailed,
  declaredFault,
  inboxFull,
  notAtRest,
  notAwaited,
  notFound,
  otherShape,
  suspended,
  versionUnavailable,
} from './refusals.ts';

const LONGEST_PAUSE = 50;

/** How long a call waits for its turn, in the service's queue and at a busy instance together. */
export const CALL_TIMEOUT_MS = 30_000;

/** An oversize message must not wait as long, since the instance that it waits for may need the memory that it holds. */
const OVERSIZE_TIMEOUT_MS = 1000;

/** A caller who hangs up at once is still served. One who has waited this long and then hangs up has given up. */
const GIVES_UP_AFTER_MS = 1000;

/** How long a one-way message waits to be served on the spot, before it goes to the inbox. A `send` does not wait. */
const ON_THE_SPOT_MS = 1000;

/** How long a one-way `send` queues behind other calls. Those may be waiting for the very instance that sends it. */
const SEND_QUEUES_MS = 100;

export interface DeliveryParts extends ReservationParts, PostingParts {
  readonly log: Log;
  readonly lifecycle: Lifecycle;
  readonly claims: Claims;
  readonly turns: Turns;
  readonly scheduler: Pick<Scheduler, 'wakeNow' | 'noticeArrival'>;
}

/** What one key has led to in one store. */
type Visit = Attempt | { readonly kind: 'missing' } | { readonly kind: 'finished'; readonly id: string };

/** Why an instance does not take a message on the spot. One that is `waiting` waits for something else. */
type Hindrance = 'busy' | 'suspended' | 'waiting';

/** One call's way to its instance: reserve its Idempotency-Key, find or start the instance, and serve, post or wait. */
export class Delivery {
  private readonly parts: DeliveryParts;
  private readonly call: Call;
  private readonly message: IncomingMessage;
  private readonly records: CallRecorder;
  private readonly memory: MemoryHold;
  private readonly reservation: IdempotencyReservation | undefined;
  /** Whether it starts an instance, unless its keys find one. */
  private readonly creates: boolean;

  constructor(parts: DeliveryParts, call: Call, message: IncomingMessage, records: CallRecorder, memory: MemoryHold) {
    this.parts = parts;
    this.call = call;
    this.message = message;
    this.records = records;
    this.memory = memory;
    this.creates = !call.instanceId && call.service.isStartedBy(call.operation);
    this.reservation =
      message.reservation &&
      new IdempotencyReservation(
        parts,
        {
          ...message.reservation,
          startId: this.creates ? parts.claims.newId() : undefined,
        },
        call.body,
      );
  }

  run(): Promise<Answer> {
    const { began } = this.records;
    const [key] = this.message.keys;
    const deadline = began + (this.memory.isOversize ? OVERSIZE_TIMEOUT_MS : CALL_TIMEOUT_MS);
    const deliver = (): Promise<Answer> => this.deliver(deadline);
    if (!key) return deliver();

    const { service, operation, sender } = this.call;
    const canBePosted = service.endpoints.get(operation)?.some((endpoint) => endpoint.canBePosted);
    const overtakesAt = canBePosted ? began + (sender === undefined ? ON_THE_SPOT_MS : SEND_QUEUES_MS) : undefined;
    return service.admission.inLane(key, { since: began, deadline, overtakesAt }, deliver);
  }

  private async deliver(deadline: number): Promise<Answer> {
    const { admission } = this.call.service;
    const { began } = this.records;
    const messageWeight = this.memory.bytes;
    const tryOnce = (): Promise<Attempt> =>
      this.attempt().catch((error: unknown) => this.answerOfDuplicateOrThrow(error));
    try {
      // The more calls wait, the less often each asks the store, so that together they do not swamp it.
      for (let pause = 1; ; pause = Math.min(pause * 2, Math.max(LONGEST_PAUSE, admission.waiting))) {
        const attempt = await admission.inSlot(began, deadline, tryOnce);
        if (attempt.kind === 'answered') return this.finish(attempt.answer);
        if (performance.now() + pause > deadline || this.parts.lifecycle.phase !== 'serving') throw busyTooLong();
        this.memory.resize(messageWeight);
        // A turn of this host says when it ends, so there is no need to ask the store before that.
        const turn = attempt.busyId === undefined ? undefined : this.parts.turns.of(attempt.busyId);
        await admission.wait(began, () => turn?.endWithin(Math.max(pause, LONGEST_PAUSE)) ?? sleep(pause));
      }
    } catch (error) {
      // A store that is not answering must not hold the caller's 503 up.
      const released = this.reservation?.release();
      if (error instanceof CallError) await released;
      throw error;
    }
  }

  private async attempt(): Promise<Attempt> {
    const { call, message } = this;
    const { service } = call;
    if (performance.now() - this.records.began > GIVES_UP_AFTER_MS && call.isAbandoned?.())
      throw refusal('throttled', 'The caller hung up while the call was waiting. It has changed nothing.');

    let finishedId: string | undefined;
    for (const store of this.parts.stores.forKeys(service.name, message.keys)) {
      for (const key of message.keys) {
        const reserving = this.reservation && (await this.reservation.takeFor(store));
        if (reserving && reserving.kind !== 'ours') return reserving;

        const visit = await this.visit(store, key);
        if (visit.kind === 'finished') finishedId ??= visit.id;
        else if (visit.kind !== 'missing') return visit;
      }
    }

    if (this.creates) return this.start();
    throw finishedId
      ? refusal('instance-completed', 'The instance with this key has ended.', finishedId)
      : notFound(service.name, service.settings.persistence);
  }

  private async visit(store: InstanceStore, key: Key): Promise<Visit> {
    const { service } = this.call;
    const found = await this.parts.claims.claim(this.contextIn(store), { service: service.name, key }, this.memory);
    switch (found.kind) {
      case 'missing':
        return found;
      case 'finished':
        return { kind: 'finished', id: found.id };
      case 'busy':
      case 'no-room':
        return this.postOrWait(store, found.id, service.version(found.version), 'busy');
      case 'broken':
        return this.postOrWait(store, found.id, service.version(found.version), 'suspended');
      case 'other-shape':
        throw otherShape(service.name, found.id);
      case 'version-unavailable':
        throw versionUnavailable(service.name, found.version, found.id);
    }

    try {
      return await this.deliverTo(found);
    } catch (error) {
      if (!(error instanceof CallError)) {
        found.abandon();
        throw error;
      }
      await found.release();
      error.instanceId = found.id;
      throw error;
    }
  }

  private async deliverTo(instance: ClaimedInstance): Promise<Attempt> {
    const { id, execution, context } = instance;
    const { definition } = execution;
    assertIntendedInstance(this.call, id);
    const message = this.message.for(definition);
    // What fell due before the call goes first, so that a late approval never beats its deadline.
    const hindrance = instance.suspendRequested ? 'suspended' : instance.hasWorkDue ? 'busy' : 'waiting';
    const zone = hindrance === 'waiting' ? execution.deliver(message, false) : undefined;
    if (zone) return this.serve(instance, zone);

    if (hindrance === 'waiting') this.assertMayComeLater(instance);
    await instance.release();
    if (hindrance === 'busy') this.parts.scheduler.wakeNow(context.store, { id, service: context.service.name });
    return this.postOrWait(context.store, id, definition, hindrance);
  }

  /** For an instance that has no receive for the message now. Only one that is at rest refuses it for good. */
  private assertMayComeLater({ execution }: ClaimedInstance): void {
    const { operation } = this.call;
    const { definition, isAtRest } = execution;
    if (definition.onlyStarts(operation) || (isAtRest && !definition.operations[operation]?.early)) {
      if (this.creates) throw refusal('duplicate-key', 'An unfinished instance already has this key.');
      throw notAwaited(operation, execution.awaitedOperations());
    }
  }

  /** `definition` is the instance's, if this host has that. */
  private async postOrWait(
    store: InstanceStore,
    id: string,
    definition: Definition | undefined,
    hindrance: Hindrance,
  ): Promise<Attempt> {
    const { call, message, records } = this;
    const endpoint = call.service.endpoints.get(call.operation)?.find((own) => own.definition === definition);
    if (!endpoint?.canBePosted) {
      if (hindrance === 'busy') return { kind: 'try-again', busyId: id };
      throw hindrance === 'suspended' ? suspended(id) : notAtRest(call.operation);
    }
    const mayStillWait = call.sender === undefined && !this.memory.isOversize;
    if (hindrance === 'busy' && mayStillWait && performance.now() - records.began < ON_THE_SPOT_MS - LONGEST_PAUSE)
      return { kind: 'try-again', busyId: id };

    assertIntendedInstance(call, id);
    message.for(endpoint.definition);
    const result = await postToInbox(this.parts, this.contextIn(store), id, message, records);
    if (result === 'posted') return this.answered(store, id, undefined);
    if (result === 'full' && hindrance !== 'busy') throw inboxFull(hindrance === 'suspended');
    return result === 'lost' ? this.startOver() : TRY_AGAIN;
  }

  private async start(): Promise<Attempt> {
    const { stores, claims } = this.parts;
    const { service } = this.call;
    const { current, settings } = service;
    if (!current) throw versionUnavailable(service.name, settings.currentVersion);
    const message = this.message.for(current);

    const store = stores.forStart(settings.persistence);
    const reserving = this.reservation && (await this.reservation.takeFor(store));
    if (reserving && reserving.kind !== 'ours') return reserving;
    if (store.capabilities?.isHostMemory && !stores.memory.hasRoomFor(service.name, settings.maxLoadedInstances))
      throw refusal(
        'throttled',
        'The host has as many instances of this service in memory as it may. Try again later.',
      );

    const instance = claims.create(this.contextIn(store), current, this.reservation?.takeStartId());
    const { execution } = instance;
    execution.advance();
    const zone = execution.deliver(message, true);
    if (!zone) throw notAwaited(message.operation, execution.awaitedOperations());
    return this.serve(instance, zone);
  }

  private async serve(instance: ClaimedInstance, zone: OpenZone): Promise<Attempt> {
    const { id, context, isNew } = instance;
    const { reservation, keys } = this.message;
    const { records } = this;
    const served = await this.parts.turns
      .begin(instance, { span: records.span })
      .serve({ zone, reservation, memory: this.memory, recordsOf: (reply) => records.completed(reply) });
    if (served.kind === 'saved') return this.answered(context.store, id, served.reply);
    if (served.kind === 'failed') throw this.faulted(instance, served.fault);

    // If two starts with the same key have raced, the loser now finds the winner.
    if (served.kind === 'lost' || (isNew && keys.some((key) => isDeepStrictEqual(key, served.key))))
      return this.startOver();
    throw refusal(
      'duplicate-key',
      `An unfinished instance already has the key ${served.key.name} = ${served.key.value}.`,
    );
  }

  /**
   * A reservation ends with a lease, or with a crash of the database. A duplicate may then have got
   * ahead, and be the very reason for this refusal. Its answer is ours too.
   */
  private async answerOfDuplicateOrThrow(error: unknown): Promise<Attempt> {
    const reserving = error instanceof CallError ? await this.reservation?.renew() : undefined;
    if (!reserving || reserving.kind === 'ours') throw error;
    return reserving.kind === 'answered' ? reserving : this.startOver();
  }

  private async startOver(): Promise<Attempt> {
    this.records.recorder.dropAttempt();
    await this.reservation?.release();
    return TRY_AGAIN;
  }

  private answered(store: InstanceStore, id: string, reply: string | undefined): Attempt {
    this.reservation?.answeredIn(store);
    return { kind: 'answered', answer: { instanceId: id, reply } };
  }

  private finish(answer: Answer): Answer {
    const { service, operation } = this.call;
    void this.reservation?.release();
    const wasErased =
      answer.reply === undefined && service.endpoints.get(operation)?.every(({ declared }) => declared.reply);
    if (!wasErased) return answer;
    throw refusal(
      'instance-completed',
      'The call has taken effect before. Its reply was erased with its instance.',
      answer.instanceId,
    );
  }

  private faulted({ execution, context }: ClaimedInstance, fault: FaultInfo): CallError {
    const declared = declaredFault(execution.definition.operations[this.call.operation], fault);
    if (declared) return declared;
    logFault(this.parts.log, context, fault, 'A fault has failed a call.');
    return callFailed();
  }

  private contextIn(store: InstanceStore): TurnContext {
    return { service: this.call.service, store, recorder: this.records.recorder };
  }
}
