import pg from 'pg';
import { ReadCommittedClient } from '../session-settings.ts';
import { type Address, describeServer } from './address.ts';
import { clientSettings, connectChecked } from './connecting.ts';
import { containGarbledAnswers } from './garbled-answers.ts';
import { type Route, Routes } from './routes.ts';

const STARTING_OR_STOPPING = '57P03';

type Connected = (error: Error | undefined, client: pg.PoolClient | undefined, done: () => void) => void;

/** The driver knows one server and one way to it. This pool tries all that an address allows, as libpq does. */
export class AddressPool extends pg.Pool {
  private readonly routes: Routes;
  private readonly failedRoutes: WeakMap<object, Route>;

  constructor(address: Address, options: pg.PoolConfig) {
    const routes = new Routes(address);
    const failedRoutes = new WeakMap<object, Route>();
    const Client = clientOn(address, routes, (route, error) => {
      failedRoutes.set(error, route);
      routes.leave(route, error);
    });
    super({ ...options, Client });
    this.routes = routes;
    this.failedRoutes = failedRoutes;
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Connected): void;
  override connect(callback?: Connected): Promise<pg.PoolClient> | undefined {
    const found = this.tryRoutes();
    if (!callback) return found;
    found.then(
      (client) => callback(undefined, client, client.release),
      (error: Error) => callback(error, undefined, () => {}),
    );
    return undefined;
  }

  private async tryRoutes(): Promise<pg.PoolClient> {
    const failures = new Map<Route, Error>();
    do {
      try {
        return await super.connect();
      } catch (thrown) {
        const error = thrown as Error;
        // The pool wraps the error of a connection that it has timed out.
        const route = this.failedRoutes.get(error) ?? this.failedRoutes.get(error.cause as object);
        if (!route) throw error;
        failures.set(route, error);
      }
    } while (!failures.has(this.routes.current));
    throw mostTelling(failures);
  }
}

/** Each client takes the route that is current when the pool makes it. */
function clientOn(address: Address, routes: Routes, onFailure: (route: Route, error: Error) => void): typeof pg.Client {
  return class extends ReadCommittedClient {
    private readonly route: Route;
    private readonly unreadableFile: unknown;

    constructor(options?: string | pg.ClientConfig) {
      const route = routes.current;
      // The pool makes clients where nobody would catch an error, so it is kept for `connect`.
      let settings: pg.ClientConfig | undefined;
      let unreadableFile: unknown;
      try {
        settings = clientSettings(address, route);
      } catch (error) {
        unreadableFile = error;
      }
      super({ ...(options as pg.ClientConfig), ...settings });
      this.route = route;
      this.unreadableFile = unreadableFile;
      // Whoever is using a connection that breaks gets the error from their query.
      this.on('error', () => {});
      containGarbledAnswers(this.connection);
    }

    override connect(callback?: unknown): never {
      const connected = this.unreadableFile
        ? Promise.reject(this.unreadableFile)
        : connectChecked(this, () => super.connect(), address);
      const noted = connected.catch((error: Error) => {
        void this.end();
        onFailure(this.route, error);
        throw error;
      });
      // It stands for both of pg's overloads.
      const settle = callback as ((error?: Error) => void) | undefined;
      return (settle ? noted.then(() => settle(), settle) : noted) as never;
    }
  };
}

/** A server's own refusal, such as of the password, says most, and callers go by its code. */
function mostTelling(failures: ReadonlyMap<Route, Error>): Error {
  const errors = [...failures.values()];
  const refusal = errors.findLast((error) => error instanceof pg.DatabaseError && error.code !== STARTING_OR_STOPPING);
  const byServer = new Map(Array.from(failures, ([{ server }, error]) => [describeServer(server), error]));
  if (refusal || byServer.size === 1) return refusal ?? (errors.at(-1) as Error);
  return new Error(Array.from(byServer, ([server, error]) => `${server}: ${reasonOf(error)}`).join('; '));
}

/** A name with several IP addresses fails with one error for each, and no message of its own. */
export function reasonOf(error: unknown): string {
  const reason = error instanceof AggregateError ? error.errors[0] : error;
  return reason instanceof Error ? reason.message : String(reason);
}
