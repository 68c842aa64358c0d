import type { InstanceStore, Reservation } from '../persistence/store.ts';
import { refusal } from './call-error.ts';
import type { Answer } from './message.ts';
import { release } from './releasing.ts';
import type { Runtime } from './runtime.ts';

/** Another call with the same Idempotency-Key. It has no answer while it is still under way. */
interface Rival {
  readonly answer?: Answer;
}

/** A call's hold on its Idempotency-Key. */
export class Reserved {
  private readonly runtime: Runtime;
  private readonly reservation: Reservation;
  private store: InstanceStore | undefined;

  constructor(runtime: Runtime, reservation: Reservation) {
    this.runtime = runtime;
    this.reservation = reservation;
  }

  /** It must be in the store that will commit its answer. Resolves to nothing once it is ours. */
  async takeIn(store: InstanceStore): Promise<Rival | undefined> {
    if (this.store === store) return undefined;
    await this.release();

    // If the store does not answer, it may have given it to us all the same.
    this.store = store;
    const result = await store.reserve(this.reservation);
    if (result.kind === 'reserved') return undefined;

    this.store = undefined;
    if (result.kind === 'answered') return { answer: { instanceId: result.instanceId, reply: result.reply } };
    if (result.kind === 'busy') return {};
    throw refusal(
      'idempotency-mismatch',
      'This Idempotency-Key was first sent with another body. Use a new key for a new call.',
    );
  }

  /** Asks the store whether what we believe to hold is still ours. */
  async renew(): Promise<Rival | undefined> {
    const { store } = this;
    this.store = undefined;
    return store && this.takeIn(store);
  }

  async release(): Promise<void> {
    const { runtime, store, reservation } = this;
    this.store = undefined;
    if (store) await release(runtime, store, { reservation: reservation.id, token: reservation.token });
  }
}
