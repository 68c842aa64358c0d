import { setTimeout as sleep, setImmediate as yieldThread } from 'node:timers/promises';
import type { Client } from '../client/typed.ts';
import { Database } from '../db/database.ts';
import type { Config } from '../host/config.ts';
import { Engine } from '../host/engine.ts';
import { HostHandle, type Instance } from '../host/handle.ts';
import type { CommandName } from '../persistence/contract/commands.ts';
import type { Repair } from '../persistence/contract/host-requests.ts';
import type { InstanceStore } from '../persistence/contract/store.ts';
import { everywhere } from '../settings/inheritance.ts';
import type { SettingValues } from '../settings/schema.ts';
import type { TrackedEvent } from '../tracking/entry.ts';
import { CallError } from '../wire/call-error.ts';
import type { Contract, Service } from '../workflow/service.ts';
import type { Operations } from '../workflow/typing.ts';
import { type Duration, timeAfter } from '../workflow/values/duration.ts';
import { VirtualClock } from './virtual-clock.ts';

const FAULTS_TOLD = 3;

interface KitOptions<Dependencies> {
  readonly services: readonly Service<Operations, NoInfer<Dependencies>>[];
  readonly dependencies?: Dependencies;
  readonly addresses?: Config['addresses'];
  /** Stands in for the network, and answers every send that goes by HTTP. What it throws counts as a broken connection. */
  readonly http?: (request: Request) => Response | Promise<Response>;
  readonly limits?: Config['limits'];
  /** Where transaction steps write. Without one, their `db` refuses every query. */
  readonly databaseUrl?: string;
  readonly settings?: Partial<SettingValues>;
  /** Two kits with the same clock and store are two hosts, or one before and after a deploy. */
  readonly clock?: VirtualClock;
  readonly store?: InstanceStore;
  /** On unless turned off: it shows up whatever a service keeps outside its variables. */
  readonly reloadsAtEverySave?: boolean;
}

/** The real engine, in memory and under a virtual clock. Each call and command resolves once all that follows from it is done. */
export class TestKit<Dependencies = unknown> extends HostHandle {
  readonly clock: VirtualClock;
  /** What was recorded, at the level `troubleshooting` unless the settings say otherwise. */
  readonly events: TrackedEvent[];
  /** Like a host, it first checks that the instances in its store fit. If not, all that it is asked for rejects. */
  private readonly deployed: Promise<void>;
  private readonly transactions: Database | undefined;
  private sleepers = 0;

  constructor(options: KitOptions<Dependencies>) {
    const {
      services,
      dependencies,
      addresses,
      http,
      limits,
      databaseUrl,
      settings,
      clock = new VirtualClock(),
      store,
      reloadsAtEverySave = true,
    } = options;
    const events: TrackedEvent[] = [];
    const config: Config = {
      sites: { test: { kit: services } },
      addresses,
      limits,
      participants: [(batch: readonly TrackedEvent[]) => events.push(...batch)],
    };
    // Warnings are of faults, which tests cause on purpose and can see for themselves.
    const log = { info: console.info, warn: () => {}, error: console.error };

    const transactions = databaseUrl ? new Database('persistence', databaseUrl, { connections: 4 }) : undefined;

    super(
      new Engine({
        config,
        server: 'test',
        clock,
        log,
        dependencies,
        durable: store,
        fetch: http && (async (url, init) => http(new Request(url, init))),
        transactions,
        reloadsAtEverySave,
      }),
    );
    this.transactions = transactions;
    this.clock = clock;
    this.events = events;
    const inheritance = everywhere({ monitoring: 'troubleshooting', ...settings });
    this.deployed = this.engine.deploy().then(() => this.engine.apply(inheritance));
    this.deployed.catch(() => {});
  }

  /** Whether a step is waiting in `sleep`. */
  get isSleeping(): boolean {
    return this.sleepers > 0;
  }

  override client<Declared extends Operations>(contract: Contract<Declared>, caller?: string): Client<Declared> {
    const methods = Object.entries(super.client<Operations>(contract, caller)).map(([name, call]) => {
      const settling: typeof call = (request, options) =>
        this.deployed
          .then(() => call(request, options))
          .finally(() => this.settle())
          .catch((error: unknown) => Promise.reject(this.explained(error)));
      return [name, settling];
    });
    return Object.fromEntries(methods);
  }

  override async command(id: string, name: CommandName, reason?: string): Promise<void> {
    await this.deployed;
    await super.command(id, name, reason);
    await this.settle();
  }

  override async repair(id: string, repair: Repair): Promise<void> {
    await this.deployed;
    await super.repair(id, repair);
    await this.settle();
  }

  override async answer(taskId: string, answer: object, by: string): Promise<void> {
    await this.deployed;
    await super
      .answer(taskId, answer, by)
      .finally(() => this.settle())
      .catch((error: unknown) => Promise.reject(this.explained(error)));
  }

  override async instance(id: string): Promise<Instance | undefined> {
    await this.deployed;
    return super.instance(id);
  }

  /** Lets time pass. Each timer on the way fires at its own time. */
  async advance(duration: Duration): Promise<void> {
    const { clock, engine } = this;
    const end = timeAfter(duration, true)(clock.now());
    await this.settle();

    for (let isOver = false; !isOver; ) {
      const next = Math.min(await engine.scheduler.firstDue(end), clock.nextAlarm);
      isOver = next > end;
      clock.moveTo(Math.min(next, end));
      engine.scheduler.sweepSoon();
      await this.settle();
    }
  }

  /** For a stand-in that takes its time: resolves when `advance` gets there. Pass it the step's signal. */
  sleep(duration: Duration, signal: AbortSignal): Promise<void> {
    this.sleepers++;
    return new Promise<void>((resolve, reject) => {
      signal.throwIfAborted();
      const withdraw = this.clock.at(timeAfter(duration, true)(this.clock.now()), resolve);
      signal.addEventListener('abort', () => {
        withdraw();
        reject(signal.reason);
      });
    }).finally(() => this.sleepers--);
  }

  /** Resolves once nothing more can happen without a call, a command or the passing of time. */
  async settle(): Promise<void> {
    await this.deployed;
    for (let round = 0; ; round++) {
      await (round < 20 ? yieldThread() : sleep(1));
      const turns = [...this.engine.turns];
      const runningSteps = turns.reduce((count, { steps }) => count + steps.underWay, 0);
      const { scheduler, limits, schedules } = this.engine;
      const isBusy = scheduler.isBusy || limits.isBusy || schedules.isBusy;
      const isQuiet = !isBusy && turns.every(({ steps }) => steps.areAwaited) && runningSteps <= this.sleepers;
      if (!this.clock.moveTo(this.clock.now()) && isQuiet) return;
    }
  }

  /** Needed only with a database, or where another kit goes on with the same store. */
  async stop(): Promise<void> {
    await this.deployed.catch(() => {});
    await this.engine.stop(0);
    await this.transactions?.close();
  }

  /** A caller is never told why a service has failed, but whoever tests it should be. The cause may lie in another service. */
  private explained(error: unknown): unknown {
    if (!(error instanceof CallError) || !['workflow-fault', 'instance-suspended'].includes(error.code)) return error;
    const faults = this.events
      .filter(({ type }) => type === 'activity.faulted')
      .map(({ service, name, detail }) => `\n  - ${service} at "${name}": ${detail?.message}`);
    const latest = [...new Set(faults.reverse())].slice(0, FAULTS_TOLD);
    if (latest.length > 0) error.message += ` The latest faults:${latest.join('')}`;
    return error;
  }
}
