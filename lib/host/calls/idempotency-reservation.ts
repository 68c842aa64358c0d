import type { InstanceStore, Reservation, ReserveResult } from '../../persistence/contract/store.ts';
import { refusal } from '../../wire/call-error.ts';
import type { StoreRouter } from '../store-router.ts';
import type { Releaser } from '../turns/releaser.ts';
import { type Attempt, TRY_AGAIN } from './call.ts';
import { legacyRequestHashOf } from './request-hash.ts';

/** If the key is not ours, another call with it has been answered, or is still under way. */
export type Reserving = { readonly kind: 'ours' } | Attempt;

const OURS: Reserving = { kind: 'ours' };

export interface ReservationParts {
  readonly stores: StoreRouter;
  readonly releaser: Releaser;
}

/** A call's hold on its Idempotency-Key, in every store that could know that key. */
export class IdempotencyReservation {
  private readonly parts: ReservationParts;
  private readonly body: unknown;
  private reservation: Reservation;
  private readonly holders = new Set<InstanceStore>();
  /** Whether a try has run steps under the `startId`, which may have told it to others. */
  private isStartIdUsed = false;

  constructor(parts: ReservationParts, reservation: Reservation, body: unknown) {
    this.parts = parts;
    this.body = body;
    this.reservation = reservation;
  }

  /** The id for the instance that the call starts. It is the same for every try, as the keys of its steps are. */
  takeStartId(): string | undefined {
    this.isStartIdUsed = true;
    return this.reservation.startId;
  }

  /** `store` is the one that will commit the answer. */
  takeFor(store: InstanceStore): Promise<Reserving> {
    return this.takeIn(this.parts.stores.forReservation(this.reservation.id, store), false);
  }

  /** Asks the stores whether what we believe to hold is still ours. */
  renew(): Promise<Reserving> {
    return this.takeIn([...this.holders], true);
  }

  /** That store has committed the answer, which has ended the reservation there. */
  answeredIn(store: InstanceStore): void {
    this.holders.delete(store);
    this.isStartIdUsed = false;
  }

  async release(): Promise<void> {
    const { id, token } = this.reservation;
    const release = { reservation: id, token, keepsStartId: this.isStartIdUsed };
    const stores = [...this.holders];
    this.holders.clear();
    await Promise.all(stores.map((store) => this.parts.releaser.release(store, release)));
  }

  private async takeIn(stores: Iterable<InstanceStore>, asksAgain: boolean): Promise<Reserving> {
    for (const store of stores) {
      if (this.holders.has(store) && !asksAgain) continue;
      // If the store does not answer, it may have given it to us all the same.
      this.holders.add(store);
      const result = await this.reserveIn(store);
      if (result.kind === 'reserved') {
        this.adopt(result.startId);
        continue;
      }

      this.holders.delete(store);
      if (result.kind === 'answered')
        return { kind: 'answered', answer: { instanceId: result.instanceId, reply: result.reply } };
      if (result.kind === 'busy') return TRY_AGAIN;
      throw refusal(
        'idempotency-mismatch',
        'This Idempotency-Key was first sent with another body. Use a new key for a new call.',
      );
    }
    return OURS;
  }

  private async reserveIn(store: InstanceStore): Promise<ReserveResult> {
    const result = await store.reserve(this.reservation);
    if (result.kind !== 'mismatch') return result;
    // The key may have been answered by 0.1.0, which hashed the body in another way.
    return store.reserve({ ...this.reservation, requestHash: legacyRequestHashOf(this.body) });
  }

  private adopt(startId: string | undefined): void {
    if (startId === undefined || startId === this.reservation.startId || this.isStartIdUsed) return;
    this.reservation = { ...this.reservation, startId };
    this.isStartIdUsed = true;
  }
}
