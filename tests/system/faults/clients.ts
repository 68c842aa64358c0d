import { setTimeout as sleep } from 'node:timers/promises';
import { chanceOf } from './chance.ts';
import { PAPERS } from './deal-services.ts';
import { carryOutReview, planReview, type ReviewLedger } from './reviewer.ts';
import type { Rig } from './rig.ts';

const ITEMS_PER_ORDER = 8;
/** In each team of callers two make deals, one has reviews done, one books trips, and the others place orders. */
const TEAM = 16;
const GIVE_UP_AFTER = 120_000;

/** A message and its final answer, as its sender knows them. */
export interface Sent {
  operation: string;
  item: string;
  status: number;
  position?: number;
  /** It was sent after a suspend was acknowledged, and before the resume. */
  whileSuspended?: boolean;
}

export interface OrderLedger {
  name: string;
  id?: string;
  messages: Sent[];
}

export interface DealLedger {
  name: string;
  partner: string;
  parts: string[];
  /** The statuses that its one-way messages were answered with. */
  answers: number[];
  command?: 'cancel' | 'terminate';
  /** Its children wait until the command ends them. In other deals, the command races their work. */
  isHeld: boolean;
}

export interface TripLedger {
  name: string;
  /** When a cancel was acknowledged. */
  cancelledAt?: number;
}

/** Callers that do as the manual says: with no answer, a 503 or a 429, they send the same call with the same key. */
export class Clients {
  readonly orders: OrderLedger[] = [];
  readonly deals: DealLedger[] = [];
  readonly reviews: ReviewLedger[] = [];
  readonly trips: TripLedger[] = [];
  /** Calls that have had their final answer. Repeats count once. */
  calls = 0;
  repeats = 0;
  suspends = 0;
  sendsKeys = true;
  private isStopping = false;
  private readonly running: Promise<unknown>;
  private readonly rig: Rig;
  private readonly seed: number;

  constructor(rig: Rig, seed: number, count: number) {
    this.rig = rig;
    this.seed = seed;
    this.running = Promise.all(
      Array.from({ length: count }, async (_, index) => {
        const job = [this.makeDeals, this.makeDeals, this.review, this.bookTrip][index % TEAM] ?? this.placeOrder;
        while (!this.isStopping) await job.call(this);
      }),
    );
  }

  /** Resolves once the orders under way are placed. */
  async stop() {
    this.isStopping = true;
    await this.running;
    // The console can show a commit that a failover then undoes. Only an acknowledgement is sure to last.
    for (const review of this.reviews)
      if (review.id && review.acknowledged.length === 0) await carryOutReview(this.rig, review);
  }

  private async placeOrder() {
    const order: OrderLedger = { name: `order ${this.orders.length}`, messages: [] };
    this.orders.push(order);
    const chance = chanceOf(this.seed, order.name);
    const [one, another] = chance.shuffled(this.rig.hosts);

    const send = async (operation, item, { host = undefined, whileSuspended = false } = {}) => {
      const call = { operation, key: `${order.name} ${item}`, body: { id: order.id, item }, host };
      const { status, body } = await this.call(call, whileSuspended);
      order.messages.push({ operation, item, status, position: body?.position, whileSuspended });
    };

    const submission = { name: order.name, pause: chance.below(1000) };
    order.id = (await this.call({ operation: 'Submit', key: order.name, body: submission, host: one })).body?.id;
    if (!order.id) return;

    const decide = [
      () => send('Decide', 'yes', { host: another }),
      () => Promise.all([one, another].map((host) => send('Decide', 'yes', { host }))),
      () => Promise.all([send('Decide', 'yes', { host: one }), send('Decide', 'no', { host: another })]),
    ][chance.below(3)];
    // One order in ten is decided on another host straight after its submission.
    const items = Array.from({ length: chance.below(10) === 0 ? 0 : ITEMS_PER_ORDER }, (_, index) => `item ${index}`);
    const moves = [...items.map((item) => () => send(chance.below(4) === 0 ? 'Note' : 'Add', item)), decide];

    // A suspend races one of the saves, the later steps' and the timer's included.
    const raced = chance.below(50) === 0 ? chance.below(moves.length + 2) : undefined;
    const interrupt = async (delay: number) => {
      await sleep(delay);
      const command = (name) => this.rig.admin('POST', `/instances/${order.id}/${name}`, { reason: 'A race' });
      if ((await command('suspend')).status !== 200) return;
      this.suspends++;
      await send('Add', 'forbidden', { whileSuspended: true });
      await command('resume');
    };
    for (const [index, move] of moves.entries()) await Promise.all([index === raced && interrupt(0), move()]);
    if (raced >= moves.length) await interrupt(chance.below(submission.pause + 1));
  }

  private async makeDeals() {
    const chance = chanceOf(this.seed, `deal ${this.deals.length}`);
    const names = [0, 1].map((side) => `deal ${this.deals.length + side}`);
    const pair = names.map((name, side): DealLedger => {
      const parts = Array.from({ length: 1 + chance.below(5) }, (_, index) => `part ${index}`);
      const command = ([undefined, undefined, 'cancel', 'cancel', 'terminate'] as const)[chance.below(5)];
      return {
        name,
        partner: names[1 - side],
        parts,
        answers: [],
        command,
        isHeld: !!command && chance.below(4) === 0,
      };
    });
    this.deals.push(...pair);
    const [pause, commandAfter] = [chance.below(400), chance.below(400)];

    const call = ({ name }, operation, body) =>
      this.call({ path: 'deals/Deal', operation, key: `${name} ${body.text}`, body: { name, ...body } });
    const tell = async (deal, operation, body) => void deal.answers.push((await call(deal, operation, body)).status);
    const both = (action) => Promise.all(pair.map(action));

    await both((deal) => tell(deal, 'Open', { partner: deal.partner, parts: deal.parts, pause, isHeld: deal.isHeld }));
    for (const text of PAPERS) await both((deal) => tell(deal, 'Paper', { text }));
    await both((deal) => tell(deal, 'Go', { text: '' }));
    // A deal that was ended sooner would leave its partner waiting.
    await both(async (deal) => {
      const deadline = performance.now() + GIVE_UP_AFTER;
      while ((await call(deal, 'IsGreeted', { text: '' })).body === false && performance.now() < deadline)
        await sleep(50);
    });
    await sleep(commandAfter);
    await both(async ({ name, command }) => {
      if (!command) return;
      const [found] = (await this.rig.admin('GET', `/instances?key=${encodeURIComponent(name)}`)).body.items;
      if (found) await this.rig.admin('POST', `/instances/${found.id}/${command}`, { reason: 'A race' });
    });
  }

  private async review() {
    const name = `review ${this.reviews.length}`;
    const review = planReview(name, chanceOf(this.seed, name));
    this.reviews.push(review);
    const body = { name, isBroken: review.change === 'skip' };
    review.id = (await this.call({ path: 'reviews/Review', operation: 'Ask', key: name, body })).body?.id;
    if (review.id) await carryOutReview(this.rig, review);
  }

  private async bookTrip() {
    const trip: TripLedger = { name: `trip ${this.trips.length}` };
    this.trips.push(trip);
    const chance = chanceOf(this.seed, trip.name);
    const body = { name: trip.name, pause: chance.below(500) };
    const id = (await this.call({ path: 'trips/Trip', operation: 'Plan', key: trip.name, body })).body?.id;
    // The bookings take four pauses, and the confirmations follow.
    await sleep(chance.below(6 * body.pause + 1));
    const { status } = await this.rig.admin('POST', `/instances/${id}/cancel`, { reason: 'A race' });
    if (status === 200) trip.cancelledAt = Date.now();
  }

  private async call({ path = 'shop/Order', operation, key, body, host = undefined }, acceptsSuspension = false) {
    const { balancer, send } = this.rig;
    const deadline = performance.now() + GIVE_UP_AFTER;
    for (let { port } = host ?? balancer, pause = 50; ; port = balancer.port, pause = Math.min(pause * 2, 400)) {
      const headers = this.sendsKeys ? { 'idempotency-key': key } : {};
      const answer = await send(port, 'POST', `/test/${path}/${operation}`, body, headers);
      const isRetryable = [0, 429, 503].includes(answer.status) || (answer.status === 423 && !acceptsSuspension);
      if (!isRetryable || performance.now() > deadline) {
        this.calls++;
        return answer;
      }
      this.repeats++;
      await sleep(pause);
    }
  }
}
