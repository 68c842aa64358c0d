import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { pino } from 'pino';
import type { Log } from '../log.ts';
import { type EncryptionKeys, Keyring } from '../persistence/encryption/keyring.ts';
import { everywhere } from '../settings/inheritance.ts';
import type { SettingValues } from '../settings/schema.ts';
import { SERVER_NAME, SERVER_NAME_RULE } from '../settings/scope.ts';
import { Callers } from './calls/callers.ts';
import { DatabaseClock } from './clock.ts';
import { type Config, ConfigError, deploymentsOf, type Setup } from './config.ts';
import { Engine } from './engine.ts';
import { Membership } from './farm/membership.ts';
import { HostHandle } from './handle.ts';
import { listen } from './http/server.ts';
import { flushSpans } from './telemetry/spans.ts';

/** How long a stopping host waits for running steps. */
const GRACE = 25_000;

export interface HostOptions extends EncryptionKeys {
  readonly config: Config;
  /** The persistence database. Without one the host belongs to no farm, and has no console. */
  readonly databaseUrl?: string;
  /** A second schema in the persistence database unless given. */
  readonly trackingUrl?: string;
  /** The machine's name unless given. */
  readonly server?: string;
  /** Without a port, the host takes calls only from the program that it runs in. 0 takes any free one. */
  readonly port?: number;
  /** 127.0.0.1 unless given. */
  readonly bind?: string;
  readonly home?: string;
  /** For a host without a database. In a farm, operators set them. */
  readonly settings?: Partial<SettingValues>;
  /** Lets callers in without a key, as if every application were declared open. */
  readonly needsNoKeys?: boolean;
  /** Lets `/metrics` be read from other machines, as a Bearer token. */
  readonly metricsToken?: string;
  readonly log?: Log;
}

export class Host extends HostHandle {
  /** Where it listens, such as `http://127.0.0.1:4701`. */
  readonly url: string | undefined;
  /** Finishes the calls and steps that are under way, and leaves the rest to other hosts. */
  readonly stop: () => Promise<void>;

  constructor(engine: Engine, url: string | undefined, stop: () => Promise<void>) {
    super(engine);
    this.url = url;
    this.stop = stop;
  }
}

/** Starts a host in this process. */
export async function startHost(options: HostOptions): Promise<Host> {
  const { config, databaseUrl, trackingUrl, server = hostname(), port, bind = '127.0.0.1', log = pino() } = options;
  if (!SERVER_NAME.test(server)) throw new ConfigError(`The server "${server}": ${SERVER_NAME_RULE}.`);
  const cleanUps: (() => unknown)[] = [];
  const onStop = (cleanUp: () => unknown): void => void cleanUps.push(cleanUp);
  const stop = async (): Promise<void> => {
    for (const cleanUp of cleanUps.splice(0).reverse()) {
      await Promise.resolve()
        .then(cleanUp)
        .catch((error: Error) => log.warn(`While stopping: ${error.message}`));
    }
  };

  try {
    // A host with nothing to do but wait for a timer must still keep its process alive.
    const keepAlive = setInterval(() => {}, 2 ** 30);
    onStop(() => clearInterval(keepAlive));

    onStop(flushSpans);

    // A mistake in the config is said before any database is touched.
    deploymentsOf(config);
    const urls = databaseUrl && { persistence: databaseUrl, tracking: trackingUrl ?? databaseUrl };
    const farm = urls ? await Membership.open(urls, new Keyring(options), server, log, onStop) : undefined;

    const setup: Setup = { databaseUrl, home: resolve(options.home ?? '.perdure'), server, log, onStop };
    const durable = (await config.store?.(setup)) ?? farm?.store;

    const clock = new DatabaseClock();
    const callers = new Callers(options.needsNoKeys);
    const dependencies = await config.dependencies?.(setup);
    const engine = new Engine({
      config,
      server,
      clock,
      log,
      dependencies,
      durable,
      lease: farm?.lease,
      peers: farm?.peers,
      books: farm?.store.books,
      transactions: farm?.connections.transactions,
      hasTrackingDatabase: farm !== undefined,
    });

    const joining = engine.deploy().then(() => farm?.join(engine, clock, callers, log));
    const heartbeat = await joining.catch(async (error: unknown) => {
      await engine.stop(0);
      throw error;
    });
    onStop(() => engine.stop(GRACE));
    if (!farm) engine.apply(everywhere(options.settings ?? {}));
    if (port === undefined) return new Host(engine, undefined, stop);

    const isHealthy = (): boolean => !farm || (farm.lease.isHeld && !farm.store.areSavesFailing);
    const { services, dispatcher, metrics, accepting } = engine;
    const { url, close } = await listen(
      { services, dispatcher, metrics, accepting, log, callers, isHealthy, metricsToken: options.metricsToken },
      bind,
      port,
    );
    onStop(close);
    if (heartbeat) heartbeat.address = url;
    return new Host(engine, url, stop);
  } catch (error) {
    await stop();
    throw error;
  }
}
