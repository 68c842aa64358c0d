import { groupBy } from '../../db/grouping.ts';
import { Repeater } from '../../duties/repeater.ts';
import type { Log } from '../../log.ts';
import type { ServiceLoad } from '../../persistence/contract/load.ts';
import type { InstanceStore } from '../../persistence/contract/store.ts';
import type { Clock } from '../clock.ts';
import type { HostedService } from '../services/hosted-service.ts';
import type { HostedServices } from '../services/hosted-services.ts';
import type { StoreRouter } from '../store-router.ts';
import type { Turn } from '../turns/turn.ts';
import type { WarningLog } from './warning-log.ts';

const INTERVAL_MS = 1000;
const MOST_COUNTED = 100_000;
const LONG_TURN_MS = 60_000;
const MOST_EXAMPLES = 20;

interface LoadParts {
  readonly clock: Clock;
  readonly log: Log;
  readonly warnings: WarningLog;
  readonly stores: StoreRouter;
  readonly services: HostedServices;
  readonly turns: Iterable<Turn>;
}

/** Measures how much of each service runs on this host and how much waits, for the dashboard and for `/metrics`. */
export class LoadMeter {
  private readonly parts: LoadParts;
  private readonly counter: Repeater;

  constructor(parts: LoadParts) {
    this.parts = parts;
    this.counter = new Repeater(
      'Counting the instances that wait',
      () => INTERVAL_MS,
      () => this.countWaiting(),
      parts.log,
    );
  }

  start(): void {
    this.counter.runSoon();
  }

  stop(): Promise<void> {
    return this.counter.stop();
  }

  read(): ServiceLoad[] {
    const turns = groupBy([...this.parts.turns], ({ instance }) => instance.context.service);
    return Array.from(this.parts.services, (service) => this.loadOf(service, turns.get(service) ?? []));
  }

  private loadOf({ name, admission, runSlots }: HostedService, turns: readonly Turn[]): ServiceLoad {
    const { waiting } = runSlots;
    const isAtLimit = admission.isAtLimit || waiting !== undefined;
    const now = performance.now();
    // One whose cancel waits for a step saves only to hear of commands.
    const looping = turns.filter(
      ({ began, savedAt, instance }) =>
        now - began > LONG_TURN_MS && now - savedAt < LONG_TURN_MS && !instance.isCancelDue,
    );
    return {
      service: name,
      runningCalls: admission.running,
      waitingCalls: admission.waiting,
      runningInstances: turns.filter(({ hasSlot }) => hasSlot).length,
      waitingInstances: waiting?.count ?? 0,
      longestWaitMs: Math.round(Math.max(admission.longestWait, waiting ? this.parts.clock.now() - waiting.since : 0)),
      isAtLimit,
      commonestStep: isAtLimit ? commonestStepOf(turns) : undefined,
      looping: { count: looping.length, ids: looping.slice(0, MOST_EXAMPLES).map(({ instance }) => instance.id) },
    };
  }

  private async countWaiting(): Promise<void> {
    const { services, stores, clock, warnings } = this.parts;
    for (const service of services) {
      const { runSlots, settings, name } = service;
      const mayHaveWaiting = settings.running && (runSlots.isCrowded || !runSlots.hasRoom);
      const found = mayHaveWaiting
        ? await Promise.all(stores.all.map((store) => dueIn(store, service, clock.now())))
        : [];
      const count = found.reduce((sum, due) => sum + due.count, 0);
      const hasJustBegun = count > 0 && !runSlots.waiting;

      runSlots.waiting = count > 0 ? { count, since: Math.min(...found.map(({ since }) => since)) } : undefined;
      runSlots.isCrowded ||= count > 0;
      if (hasJustBegun)
        warnings.report('A service is at its limit.', 'Its instances wait for a slot.', { service: name });
    }
  }
}

async function dueIn(
  store: InstanceStore,
  service: HostedService,
  now: number,
): Promise<{ count: number; since: number }> {
  const due = await store.due(service.versionIds, now, store.countDue ? 1 : MOST_COUNTED);
  const count = (await store.countDue?.(service.versionIds, now, MOST_COUNTED)) ?? due.length;
  return { count, since: due[0]?.wakeAt ?? now };
}

function commonestStepOf(turns: readonly Turn[]): ServiceLoad['commonestStep'] {
  const names = turns.flatMap(({ steps }) => steps.names);
  const counts = Array.from(groupBy(names, String), ([name, { length: count }]) => ({ name, count }));
  return counts.sort((a, b) => b.count - a.count)[0];
}
