import { setTimeout as sleep } from 'node:timers/promises';
import { Repeater } from '../../duties/repeater.ts';
import type { Log } from '../../log.ts';
import type { DueInstance, InstanceStore } from '../../persistence/contract/store.ts';
import type { Clock } from '../clock.ts';
import type { Peers } from '../farm/peers.ts';
import type { Lifecycle } from '../lifecycle.ts';
import type { HostedService } from '../services/hosted-service.ts';
import type { HostedServices } from '../services/hosted-services.ts';
import type { RunSlot } from '../services/run-slots.ts';
import type { StoreRouter } from '../store-router.ts';
import type { WarningLog } from '../telemetry/warning-log.ts';
import type { ClaimedInstance } from '../turns/claimed-instance.ts';
import type { Claims } from '../turns/claims.ts';
import type { Turn } from '../turns/turn.ts';
import { CRASHES_TO_SUSPECT } from '../turns/turn-errors.ts';
import type { Turns } from '../turns/turns.ts';
import { type Child, ChildSpreader } from './child-spreader.ts';
import { CrashQuarantine } from './crash-quarantine.ts';

/** How many of one service's instances are being claimed at once. A backlog of timers must leave room for others' claims. */
const MOST_CLAIMS = 256;
const SWEEP_SIZE = 128;

/**
 * A parent's turn takes time in proportion to its state, which grows with its children. So after each it rests for a
 * few times as long, and their reports gather. One turn for each report would take time in the square of their number.
 */
const WEIGHT_PER_MS_OF_REST = 20_000;
const SHORTEST_REST_MS = 5;

/** How long this host does not wake an instance that only a host with another edit of its service can run. */
const LEFT_ALONE_MS = 10_000;

type Woken = Omit<DueInstance, 'wakeAt'>;

interface SchedulerParts {
  readonly clock: Clock;
  readonly log: Log;
  readonly warnings: WarningLog;
  readonly lifecycle: Lifecycle;
  readonly stores: StoreRouter;
  readonly services: HostedServices;
  readonly claims: Claims;
  readonly turns: Turns;
  limits(): { hasPermitFor(id: string): boolean };
  readonly peers: Pick<Peers, 'hostsOf'> | undefined;
}

/** Wakes the instances that need a host without being called: timers, arrivals, permits, resumes, cancels, and what a dead host left. */
export class Scheduler {
  /** Both in milliseconds. */
  poll = 1000;
  lease = 10_000;
  private readonly parts: SchedulerParts;
  private readonly sweeper: Repeater;
  private readonly quarantine = new CrashQuarantine(() => this.lease);
  private readonly spreader: ChildSpreader;
  private readonly alarms = new Map<string, () => void>();
  private readonly waking = new Set<string>();
  /** Those of them whose turn has not begun. */
  private readonly loading = new Set<string>();
  /** Those of them that have become due again meanwhile. */
  private readonly dueAgain = new Set<string>();
  /** By id, until when, on the clock of `performance.now`. */
  private readonly leftAlone = new Map<string, number>();
  private readonly claiming = new Map<HostedService, number>();
  /** The services that have more due than the last sweep could take. */
  private readonly behind = new Set<HostedService>();
  private isStopped = false;

  constructor(parts: SchedulerParts) {
    this.parts = parts;
    this.spreader = new ChildSpreader({ peers: parts.peers, wake: (store, child) => this.wakeSoon(store, child) });
    this.sweeper = new Repeater(
      'Looking for due instances',
      () => this.poll,
      () => this.sweep(),
      parts.log,
    );
  }

  /** Whether it is between finding an instance due and that instance's turn. */
  get isBusy(): boolean {
    return (
      this.sweeper.isRunning ||
      this.waking.size > [...this.parts.turns].filter(({ instance }) => this.waking.has(instance.id)).length
    );
  }

  /** The instances that it will not wake for now, since they are for a host with another edit. */
  get leftAloneIds(): { readonly size: number; has(id: string): boolean } {
    return this.leftAlone;
  }

  /** Whether it has begun to wake the instance, or will at a trial. */
  isAboutToRun(id: string): boolean {
    return this.loading.has(id) || this.quarantine.holds(id);
  }

  sweepSoon(): void {
    this.sweeper.runSoon();
  }

  /** Sets an alarm for an instance that is due soon. One that is due later is left for a later sweep to find. */
  expect(store: InstanceStore, instance: DueInstance): void {
    const { clock } = this.parts;
    if (this.isStopped || instance.wakeAt > this.horizon()) return;
    this.alarms.get(instance.id)?.();
    const withdraw = clock.at(instance.wakeAt, () => {
      this.alarms.delete(instance.id);
      this.wakeSoon(store, instance);
    });
    this.alarms.set(instance.id, withdraw);
  }

  /** For the children that one save has started. */
  startChildren(store: InstanceStore, children: readonly Child[]): void {
    this.spreader.spread(store, children);
  }

  /** For an instance that has just got something in its inbox. */
  noticeArrival(store: InstanceStore, instance: Woken): void {
    this.parts.turns.noticeArrival(instance.id);
    this.wakeSoon(store, instance);
  }

  /** For an instance that has just become due. In a crowded service it is for the sweep to say who is next. */
  wakeSoon(store: InstanceStore, instance: Woken): void {
    if (this.waking.has(instance.id)) this.dueAgain.add(instance.id);
    else if (!this.parts.services.get(instance.service)?.runSlots.isCrowded) this.wakeNow(store, instance);
  }

  /** Does nothing if its service has no room. A later sweep then finds it. */
  wakeNow(store: InstanceStore, { id, service: name }: Woken): void {
    const service = this.parts.services.get(name);
    if (!service || this.quarantine.holds(id) || this.spreader.offered.has(id) || this.leftAlone.has(id)) return;
    if ((this.claiming.get(service) ?? 0) < MOST_CLAIMS) void this.wake(store, service, id);
    else this.behind.add(service);
  }

  /** When the first instance that this host would run falls due, if that is by `until`. */
  async firstDue(until: number): Promise<number> {
    const { stores, services } = this.parts;
    const versions = services.wakeable().flatMap(({ versionIds }) => versionIds);
    const due = await Promise.all(stores.all.map((store) => store.due(versions, until, 1 + this.leftAlone.size)));
    return Math.min(...due.flat().flatMap(({ id, wakeAt }) => (this.leftAlone.has(id) ? [] : wakeAt)));
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.quarantine.stop();
    await this.sweeper.stop();
    for (const withdraw of this.alarms.values()) withdraw();
    this.alarms.clear();
  }

  private horizon(): number {
    return this.parts.clock.now() + this.poll * 1.5;
  }

  /** One service's backlog can fill a whole answer. The store is then asked again, without that service. */
  private async sweep(): Promise<void> {
    const { stores, services } = this.parts;
    for (const [id, until] of this.leftAlone) if (until < performance.now()) this.leftAlone.delete(id);
    const limit = SWEEP_SIZE + this.quarantine.size + this.spreader.offered.size + this.leftAlone.size;
    const swept = services.wakeable();
    this.behind.clear();

    for (const store of stores.all) {
      for (let asked = swept; asked.length > 0; ) {
        const versions = asked.flatMap(({ versionIds }) => versionIds);
        const due = await store.due(versions, this.horizon(), limit);
        for (const instance of due) this.wakeWhenDue(store, instance);
        if (due.length < limit) break;

        const found = new Set(due.map(({ service }) => service));
        for (const service of asked) if (found.has(service.name)) this.behind.add(service);
        asked = asked.filter(({ name }) => !found.has(name));
      }
    }
    for (const service of swept)
      if (service.runSlots.hasRoom && !this.behind.has(service)) service.runSlots.isCrowded = false;
  }

  private wakeWhenDue(store: InstanceStore, instance: DueInstance): void {
    if (instance.wakeAt <= this.parts.clock.now()) this.wakeNow(store, instance);
    else this.expect(store, instance);
  }

  /** Never rejects. `onTrial` is for a suspect whose time has come. */
  private async wake(
    store: InstanceStore,
    service: HostedService,
    id: string,
    onTrial?: (turn: Turn) => void,
  ): Promise<void> {
    const { lifecycle, turns, warnings } = this.parts;
    const mayWake = service.settings.running && lifecycle.phase === 'serving' && !this.waking.has(id);
    const slot = mayWake && service.runSlots.tryTake();
    if (!slot) return;

    this.waking.add(id);
    this.loading.add(id);
    try {
      const instance = await this.claimIfDue(store, service, id, slot);
      if (!instance) return;
      if (instance.crashes >= CRASHES_TO_SUSPECT && !onTrial && !this.onlyQueues(instance)) {
        // A crash counts against whatever the host has claimed, so a suspect waits unclaimed.
        this.quarantine.add({
          id,
          crashes: instance.crashes,
          wake: (prepare) => this.wake(store, service, id, prepare),
        });
        return await instance.release();
      }
      const turn = turns.begin(instance, { slot });
      this.loading.delete(id);
      onTrial?.(turn);
      await turn.wake();
      const restMs = instance.weight / WEIGHT_PER_MS_OF_REST;
      if (restMs >= SHORTEST_REST_MS && instance.execution.isWaitingFor('child')) await sleep(restMs);
    } catch (error) {
      warnings.report('An instance that is due could not be woken.', error, { service: service.name });
    } finally {
      this.waking.delete(id);
      this.loading.delete(id);
      service.runSlots.free(slot, false);
      if (this.dueAgain.delete(id)) this.wakeSoon(store, { id, service: service.name });
    }
  }

  private async claimIfDue(
    store: InstanceStore,
    service: HostedService,
    id: string,
    { memory }: RunSlot,
  ): Promise<ClaimedInstance | undefined> {
    const { claims, clock } = this.parts;
    this.countClaims(service, 1);
    await service.pacer.next();
    const instance = await claims
      .claim({ service, store, recorder: service.recorder() }, { id }, memory)
      .finally(() => this.countClaims(service, -1));

    if (instance.kind === 'other-shape') this.leftAlone.set(id, performance.now() + LEFT_ALONE_MS);
    if (instance.kind === 'no-room') service.runSlots.isCrowded = true;
    else if (this.behind.has(service) && (this.claiming.get(service) ?? 0) <= MOST_CLAIMS - SWEEP_SIZE)
      this.sweepSoon();
    if (instance.kind !== 'claimed') return undefined;

    // A command may have made it due with nothing to do. Its turn then only saves the right time again.
    const isDue =
      (instance.wakeAt ?? Number.POSITIVE_INFINITY) <= clock.now() ||
      instance.hasWorkDue ||
      this.parts.limits().hasPermitFor(id);
    if (isDue && !instance.suspendRequested) return instance;
    await instance.release();
    return undefined;
  }

  /** Whether its turn will do no more than put it in the queue of a limit. */
  private onlyQueues({ id, execution, hasWorkDue }: ClaimedInstance): boolean {
    return execution.isQueued && !hasWorkDue && !this.parts.limits().hasPermitFor(id);
  }

  private countClaims(service: HostedService, change: number): void {
    this.claiming.set(service, (this.claiming.get(service) ?? 0) + change);
  }
}
