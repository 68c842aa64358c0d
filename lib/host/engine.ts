import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../db/database.ts';
import { TimedIds } from '../db/ids.ts';
import type { Log } from '../log.ts';
import type { HostRequests } from '../persistence/contract/host-requests.ts';
import type { Books, InstanceStore } from '../persistence/contract/store.ts';
import { MemoryStore } from '../persistence/memory/memory-store.ts';
import type { Inheritance } from '../settings/inheritance.ts';
import { millisecondsOf } from '../settings/schema.ts';
import { Accepting } from '../wire/accepting.ts';
import type { Fetch } from '../wire/post.ts';
import { Dispatcher } from './calls/dispatcher.ts';
import { TaskAnswers } from './calls/task-answers.ts';
import type { Clock } from './clock.ts';
import { type Config, deploymentsOf } from './config.ts';
import type { Lease } from './farm/lease.ts';
import type { Peers } from './farm/peers.ts';
import type { Lifecycle } from './lifecycle.ts';
import { Limits } from './limits/limits.ts';
import { Commander } from './operator/commander.ts';
import { Repairs } from './operator/repairs.ts';
import { hostRequestsOf } from './operator/request-handlers.ts';
import { fetchWithoutTimeout } from './outbound/fetch-without-timeout.ts';
import { MessageSender } from './outbound/message-sender.ts';
import { Scheduler } from './scheduling/scheduler.ts';
import { Schedules } from './scheduling/schedules.ts';
import { deploy } from './services/deployment-check.ts';
import { HostedServices } from './services/hosted-services.ts';
import { HostMemory } from './services/memory.ts';
import { StoreRouter } from './store-router.ts';
import { LoadMeter } from './telemetry/load.ts';
import { Metrics } from './telemetry/metrics.ts';
import { Spans } from './telemetry/spans.ts';
import { Tracker } from './telemetry/tracker.ts';
import { WarningLog } from './telemetry/warning-log.ts';
import { TransactionPool } from './transactions/transaction-pool.ts';
import { AfterSave } from './turns/after-save.ts';
import { Claims } from './turns/claims.ts';
import { Releaser } from './turns/releaser.ts';
import { Turns } from './turns/turns.ts';

interface EngineOptions {
  readonly config: Config;
  readonly server: string;
  readonly clock: Clock;
  readonly log: Log;
  readonly dependencies: unknown;
  /** Without one, every instance lives in memory. */
  readonly durable?: InstanceStore;
  readonly lease?: Lease;
  readonly peers?: Peers;
  /** The farm's. Without them, the store's own count. */
  readonly books?: Books;
  /** The connections for transaction steps. */
  readonly transactions?: Database;
  /** Carries the sends that go by HTTP, in place of the network. */
  readonly fetch?: Fetch | undefined;
  readonly hasTrackingDatabase?: boolean;
  readonly reloadsAtEverySave?: boolean;
}

/** The one place that wires a host's parts together. It runs a config's services on a store, and knows nothing of HTTP or of the farm. */
export class Engine {
  readonly accepting = new Accepting();
  readonly clock: Clock;
  readonly stores: StoreRouter;
  readonly tracker: Tracker;
  readonly metrics: Metrics;
  readonly load: LoadMeter;
  readonly services: HostedServices;
  readonly turns: Turns;
  readonly scheduler: Scheduler;
  readonly books: Books;
  readonly limits: Limits;
  readonly schedules: Schedules;
  readonly dispatcher: Dispatcher;
  readonly commander: Commander;
  readonly requests: HostRequests;
  /** A host of a farm learns it from the consoles. */
  consoleUrl = 'http://127.0.0.1:4700';
  private readonly config: Config;
  private readonly server: string;
  private readonly warnings: WarningLog;
  private readonly lifecycle: { phase: Lifecycle['phase'] } = { phase: 'serving' };

  constructor(options: EngineOptions) {
    const { config, server, clock, log, dependencies, lease, peers, reloadsAtEverySave = false } = options;
    const { lifecycle, accepting } = this;
    const warnings = new WarningLog(log);
    const spans = new Spans();
    const memory = new HostMemory();
    const ids = new TimedIds();
    const stores = new StoreRouter(new MemoryStore(server, () => clock.now(), memory.kept.size), options.durable);
    const tracker = new Tracker(config.participants ?? [], options.hasTrackingDatabase ?? false, log);
    const onRoom = (): void => {
      limits.noticeRoom();
      scheduler.sweepSoon();
    };
    const services = new HostedServices(deploymentsOf(config), {
      server,
      clock,
      ids,
      tracker,
      memory,
      accepting,
      onRoom,
    });
    const metrics = new Metrics({
      loadedInstances: () => this.loadedCount(),
      runningTurns: () => turns.size,
      droppedRecords: () => tracker.droppedRecords,
      loads: () => this.load.read(),
    });

    // A turn leads back up: its save may make instances due or end them, and a step may send to a service of this host.
    const afterSave = new AfterSave({
      clock,
      log,
      tracker,
      scheduler: () => scheduler,
      limits: () => limits,
      schedules: () => schedules,
      commander: () => commander,
    });
    const sender = new MessageSender({
      addresses: config.addresses ?? {},
      services,
      peers,
      spans,
      fetch: options.fetch ?? fetchWithoutTimeout,
      dispatch: (call) => dispatcher.dispatch(call),
    });

    const releaser = new Releaser(lifecycle, warnings);
    const transactions = options.transactions && new TransactionPool(options.transactions, services);
    const claims = new Claims({ clock, ids, services, tracker, releaser, afterSave, transactions, reloadsAtEverySave });
    const turns: Turns = new Turns(
      {
        clock,
        warnings,
        lifecycle,
        lease,
        tracker,
        spans,
        dependencies,
        sender,
        limits: () => limits,
        consoleUrl: () => this.consoleUrl,
      },
      log,
    );
    const scheduler: Scheduler = new Scheduler({
      clock,
      log,
      warnings,
      lifecycle,
      stores,
      services,
      claims,
      turns,
      limits: () => limits,
      peers,
    });
    const books = options.books ?? options.durable?.books ?? stores.memory.books;
    const shared = { hostId: randomUUID(), clock, log, stores, scheduler };
    const limits: Limits = new Limits({
      ...shared,
      book: books.limits,
      isInFarm: peers !== undefined,
      lifecycle,
      turns,
    });
    const schedules: Schedules = new Schedules({ ...shared, book: books.schedules, ids, services, peers });
    const commander: Commander = new Commander({ services, tracker, scheduler, limits, schedules, turns, warnings });
    const dispatcher: Dispatcher = new Dispatcher({
      clock,
      log,
      lifecycle,
      stores,
      releaser,
      claims,
      turns,
      scheduler,
      afterSave,
      peers,
      warnings,
      tracker,
      metrics,
      spans,
    });

    this.config = config;
    this.server = server;
    this.clock = clock;
    this.stores = stores;
    this.tracker = tracker;
    this.warnings = warnings;
    this.metrics = metrics;
    this.load = new LoadMeter({ clock, log, warnings, stores, services, turns });
    this.services = services;
    this.turns = turns;
    this.scheduler = scheduler;
    this.books = books;
    this.limits = limits;
    this.schedules = schedules;
    this.dispatcher = dispatcher;
    this.commander = commander;
    const repairs = new Repairs({ clock, stores, services, claims });
    const answers = new TaskAnswers({ log, lifecycle, stores, services, claims, turns, tracker, scheduler });
    this.requests = hostRequestsOf({ stores, services, dispatcher, commander, repairs, answers, scheduler });
  }

  /** To be called before all else. It rejects if an edit has left instances that could not go on. */
  async deploy(): Promise<void> {
    for (const store of this.stores.durable) await deploy([...this.services], store, this.clock.now());
    await this.limits.declare(this.config.limits ?? {}, this.services);
  }

  /** Applies the settings, and from then on wakes the instances that are due. */
  apply(settings: Inheritance): void {
    this.services.apply(settings);
    this.scheduler.poll = millisecondsOf(settings.resolve('timerPoll', `server:${this.server}`).value);
    this.scheduler.lease = millisecondsOf(settings.resolve('lease', `server:${this.server}`).value);
    this.scheduler.sweepSoon();
    this.limits.exchangeSoon();
    this.schedules.reviewSoon();
    this.turns.watch();
    this.load.start();
  }

  /** The unfinished instances in this host's memory, for whatever reason. */
  loadedCount(): number {
    let count = this.stores.memory.unfinishedCount();
    for (const { idleInstances } of this.services) count += idleInstances.size;
    for (const { instance } of this.turns) if (!instance.context.store.capabilities?.isHostMemory) count++;
    return count;
  }

  /** Lets the running steps finish and be saved. Those that take longer are aborted, and run again elsewhere. */
  async stop(graceMs: number): Promise<void> {
    this.lifecycle.phase = 'draining';
    await Promise.all([this.scheduler.stop(), this.schedules.stop(), this.load.stop()]);
    const deadline = performance.now() + graceMs;
    while ((this.turns.size > 0 || this.scheduler.isBusy) && performance.now() < deadline) await sleep(10);

    this.lifecycle.phase = 'stopped';
    for (const { idleInstances } of this.services) idleInstances.stop();
    await this.turns.stop();
    await this.limits.stop();
    this.warnings.summarise();
  }
}
