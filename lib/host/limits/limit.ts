import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { sumOf } from '../../db/grouping.ts';
import { Repeater } from '../../duties/repeater.ts';
import type { Log } from '../../log.ts';
import { ledgerAt, permitTimes } from '../../persistence/contract/limit-ledger.ts';
import {
  type LimitBook,
  type LimitRules,
  rulesInForce,
  type Share,
  type StoredLimit,
} from '../../persistence/contract/limits.ts';
import type { Clock } from '../clock.ts';
import type { Scheduler } from '../scheduling/scheduler.ts';
import type { HostedService } from '../services/hosted-service.ts';
import { allot, unserved } from './allotment.ts';
import { LimitQueue, type QueueParts, type Waiter } from './limit-queue.ts';
import { markOf, Permits } from './permits.ts';

/** How many permits a host has promised at most. It is as many as the scheduler claims at once. */
const MOST_PROMISED = 256;

/** How often the book is read while anything waits or runs, and otherwise. */
const BUSY_POLL_MS = 100;
const IDLE_POLL_MS = 1000;

const RENEWAL_MS = 1000;

/** What it takes to share a limit through a database, in milliseconds. A host that is alone needs none of it. */
const IN_FARM = {
  /** A permit is promised this long before its time, so that its instance is loaded by then. */
  lookAhead: 100,
  precision: 5,
  /** Between two exchanges, so that each deals with many permits. With a concurrency, that would keep steps waiting. */
  spacing: 20,
};
const ALONE: typeof IN_FARM = { lookAhead: 0, precision: 0, spacing: 0 };

export interface LimitParts extends QueueParts {
  readonly book: LimitBook;
  readonly isInFarm: boolean;
  readonly clock: Clock;
  readonly log: Log;
  readonly scheduler: Pick<Scheduler, 'lease' | 'wakeSoon' | 'wakeNow' | 'isAboutToRun' | 'leftAloneIds'>;
}

/**
 * One limit in one host. In each exchange the host reads the ledger and the head of the queue, and writes its share
 * back with the permits that it can take. It then wakes their instances. If another host has written first, it begins again.
 */
export class Limit {
  readonly permits: Permits<Waiter>;
  private readonly name: string;
  /** By this host's config, unless only an earlier shape has the limit. */
  private readonly declared: LimitRules | undefined;
  private readonly parts: LimitParts;
  private readonly timing: typeof IN_FARM;
  private readonly queue: LimitQueue;
  private readonly exchanges: Repeater;
  /** Steps were left waiting at the last exchange, so a new one has to wait too. */
  private hasBacklog = false;
  /** The ledger may have a share of this host's. */
  private isListed = false;
  private privateWaits = { count: 0, countedAt: Number.NEGATIVE_INFINITY };
  private withdrawAlarm: (() => void) | undefined;

  constructor(name: string, declared: LimitRules | undefined, services: readonly HostedService[], parts: LimitParts) {
    this.name = name;
    this.declared = declared;
    this.parts = parts;
    this.timing = parts.isInFarm ? IN_FARM : ALONE;
    this.queue = new LimitQueue(name, services, parts);
    this.permits = new Permits(parts.clock, this.timing.precision, (change) => {
      if (change === 'ended' || this.hasBacklog) this.exchangeSoon();
    });
    const interval = (): number => (this.isListed ? BUSY_POLL_MS : IDLE_POLL_MS);
    this.exchanges = new Repeater(`The limit ${name}`, interval, () => this.exchange(), parts.log);
  }

  get isBusy(): boolean {
    return this.exchanges.isRunning;
  }

  exchangeSoon(): void {
    this.exchanges.runSoon();
  }

  /** A step of this instance waits. */
  want(id: string): void {
    if (!this.hasBacklog || this.permits.holders.has(id)) this.exchangeSoon();
  }

  /** Wakes those that have permits, and have found no slot so far. */
  wakeHolders(): void {
    for (const holder of this.permits.holders.values())
      if (!holder.turn?.instance.isClaimed) this.parts.scheduler.wakeNow(holder.store, holder);
  }

  /** To be called once the turns have ended. It gives back what it can, which the lease would do only later. */
  async stop(): Promise<void> {
    await this.exchanges.stop();
    for (let tries = 0; tries < 3 && this.isListed; tries++) if (!(await this.exchange().catch(() => false))) break;
    this.withdrawAlarm?.();
  }

  /** Resolves to true if it must begin again. */
  private async exchange(): Promise<boolean> {
    const { scheduler } = this.parts;
    const { permits, queue } = this;
    // The ledger is read before the queue. An instance that the queue has, and whose permit is used meanwhile, then gets no second.
    const promisedBefore = permits.promised;
    const stored = await this.read();
    if (this.hasLapsed(stored)) {
      this.takeBackUnwanted([], true);
      return true;
    }
    const promisedByAll = [...promisedBefore, ...this.othersOf(stored).flatMap(({ promised }) => promised)];

    const leftAlone = scheduler.leftAloneIds;
    const queued = await queue.stored(stored.pause ? 0 : promisedByAll.length + MOST_PROMISED + leftAlone.size);
    await this.countPrivateWaits();
    const inTurns = queue.inTurns();
    const waiters = [...inTurns.values(), ...queued.filter(({ id }) => !inTurns.has(id) && !leftAlone.has(id))];
    this.takeBackUnwanted(stored.pause ? [] : waiters, stored.pause !== null);

    const steps = stored.pause ? [] : unserved(waiters, promisedByAll, MOST_PROMISED + 1);
    const keptWaits = this.privateWaits.count + sumOf([...inTurns.values()], ({ count }) => count);
    const granted = await this.takePermits(stored, steps, keptWaits);
    if (!granted) return true;

    this.hasBacklog = stored.pause !== null || granted.length < steps.length;
    for (const waiter of new Set(granted)) {
      if (waiter.turn?.instance.isClaimed) waiter.turn.steps.interrupt();
      else scheduler.wakeSoon(waiter.store, waiter);
    }
    this.wakeHolders();
    if (this.isListed && this.timing.spacing > 0 && !rulesInForce(stored).concurrency) await sleep(this.timing.spacing);
    return false;
  }

  /**
   * Declares this host's rules again whenever the stored ones differ. A rollback may only stop the newer hosts, and then
   * no host starts that would declare the earlier rules.
   */
  private async read(): Promise<StoredLimit> {
    const { name, declared, parts } = this;
    const stored = await parts.book.read(name);
    const { perSecond, concurrency } = stored.declared;
    if (declared && (declared.perSecond !== perSecond || declared.concurrency !== concurrency))
      await parts.book.declare({ [name]: declared });
    return stored;
  }

  /** The share was not renewed in time, so the permits that this host still holds may have been given to others. */
  private hasLapsed(stored: StoredLimit): boolean {
    const { hostId, clock } = this.parts;
    const listed = ledgerAt(stored.ledger, rulesInForce(stored), clock.now())[hostId];
    return this.permits.holders.size > 0 && !listed?.promised.length;
  }

  /** Writes this host's share, with as many further permits as the rules allow. Resolves to whom those are for. */
  private async takePermits(
    stored: StoredLimit,
    steps: readonly Waiter[],
    keptWaits: number,
  ): Promise<Waiter[] | undefined> {
    const { book, clock, hostId, scheduler } = this.parts;
    const { permits, timing } = this;
    const [now, rules] = [clock.now(), rulesInForce(stored)];
    const { [hostId]: listed, ...others } = ledgerAt(stored.ledger, rules, now);
    const isFresh = listed !== undefined && listed.until - scheduler.lease > now - RENEWAL_MS;
    const held: Share = {
      ...permits.share(rules),
      until: isFresh ? listed.until : now + scheduler.lease,
      next: {},
      keptWaits,
    };

    const times = permitTimes({ ...others, [hostId]: held }, rules, now, MOST_PROMISED - held.promised.length);
    const soon = times.filter((time) => time <= now + timing.lookAhead);
    const { granted, next } = allot(steps, soon, others, this.queue.lanes);
    const promised = [...held.promised, ...granted.map(({ waiter }) => markOf(waiter.id))];
    const ledger = ledgerAt({ ...others, [hostId]: { ...held, promised, next } }, rules, now);

    this.isListed = hostId in ledger || listed !== undefined;
    if (!isDeepStrictEqual(ledger[hostId], listed) && !(await book.write(this.name, stored.revision, ledger)))
      return undefined;

    permits.validUntil = held.until;
    for (const { waiter, time } of granted) permits.promise(waiter, time);
    this.setAlarm(granted.length < steps.length ? times[soon.length] : undefined);
    return granted.map(({ waiter }) => waiter);
  }

  /**
   * Takes back the permits of instances that no longer wait, because they were suspended or have gone on. An instance
   * that is being woken is in no queue either, but keeps its permits.
   */
  private takeBackUnwanted(waiters: readonly Waiter[], takesAll: boolean): void {
    const wanted = new Map(waiters.map(({ id, count }) => [id, count]));
    for (const id of this.permits.holders.keys())
      if (takesAll || wanted.has(id) || !this.parts.scheduler.isAboutToRun(id))
        this.permits.trim(id, wanted.get(id) ?? 0);
  }

  private othersOf(stored: StoredLimit): Share[] {
    const { [this.parts.hostId]: _own, ...others } = ledgerAt(
      stored.ledger,
      rulesInForce(stored),
      this.parts.clock.now(),
    );
    return Object.values(others);
  }

  private async countPrivateWaits(): Promise<void> {
    const countedAt = performance.now();
    if (this.parts.isInFarm && countedAt - this.privateWaits.countedAt > RENEWAL_MS)
      this.privateWaits = { count: await this.queue.countPrivate(), countedAt };
  }

  private setAlarm(permitTime: number | undefined): void {
    this.withdrawAlarm?.();
    this.withdrawAlarm =
      permitTime === undefined
        ? undefined
        : this.parts.clock.at(permitTime - this.timing.lookAhead, () => this.exchangeSoon());
  }
}
