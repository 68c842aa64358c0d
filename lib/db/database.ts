import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { describeAddress, readAddress } from './address/address.ts';
import { AddressPool, reasonOf } from './address/pool.ts';
import { tlsWarning } from './address/tls.ts';
import { FLUSH_AT_COMMIT, type ReadCommittedClient } from './session-settings.ts';
import type { Sql, StatementOptions } from './sql.ts';

export const DATABASE_NAMES = ['persistence', 'tracking'] as const;

export type DatabaseName = (typeof DATABASE_NAMES)[number];

/** The database did not answer, or not for certain: what was sent to it may or may not have been committed. */
export class DatabaseUnavailable extends Error {
  override readonly name: string = 'DatabaseUnavailable';
  readonly database: DatabaseName;

  constructor(database: Database, cause: unknown) {
    super(`The ${database.name} database at ${database.address} cannot be reached (${reasonOf(cause)}).`, { cause });
    this.database = database.name;
  }
}

/** Failures to connect or sign in, a missing database, lack of resources, shutdown, a read-only standby, an unknown outcome. */
const UNAVAILABLE_STATES = /^(08|28|3D|53|57P|58|25006|40003)/;

const TOO_MANY_CONNECTIONS = '53300';
const CONNECT_TIMEOUT_MS = 5000;
/** How long a pool makes do with the connections that it has, once the server has refused it another. */
const MAKING_DO_MS = 2000;

interface DatabaseOptions {
  readonly connections?: number;
  /** Another database of the same server, in the place of the address's. */
  readonly database?: string;
  /** How long to wait for an answer before the outcome counts as unknown. */
  readonly timeoutMs?: number;
  /** Called whenever a statement ends in `DatabaseUnavailable`. */
  readonly onUnavailable?: () => void;
  /** Called when the server has no connection left for a pool that has none. */
  readonly onStarved?: () => void;
}

export interface Loan {
  readonly client: pg.Client;
  /** Once it has failed with `DatabaseUnavailable`, it always does. */
  readonly sql: Sql;
  /** To be called once, outside any transaction. */
  giveBack(): void;
}

/**
 * A pool of connections that depend on no state but a few settings, so that PgBouncer can stand in between. A statement fails
 * with a `pg.DatabaseError` only if it was rolled back for certain, and otherwise with `DatabaseUnavailable`.
 */
export class Database {
  readonly name: DatabaseName;
  readonly url: string;
  /** Without credentials, for messages. */
  readonly address: string;
  /** What a starting process should say about the address. */
  readonly warning: string | undefined;
  readonly pool: pg.Pool;
  readonly timeoutMs: number;
  private readonly onStarved: (() => void) | undefined;
  private readonly inUse = new Set<pg.PoolClient>();
  private mostConnections: number;
  private makingDo: NodeJS.Timeout | undefined;
  private isAborted = false;
  private readonly onUnavailable: (() => void) | undefined;
  /** The connections that were made since one last broke. */
  private trusted = new WeakSet<pg.ClientBase>();

  constructor(name: DatabaseName, url: string, options: DatabaseOptions = {}) {
    const { connections = 8, timeoutMs = 60_000, onUnavailable, onStarved } = options;
    const given = readAddress(url);
    const address = { ...given, database: options.database ?? given.database };
    const warning = tlsWarning(address.tls);
    this.name = name;
    this.url = url;
    this.timeoutMs = timeoutMs;
    this.onUnavailable = onUnavailable;
    this.onStarved = onStarved;
    this.mostConnections = connections;
    this.address = describeAddress(address);
    this.warning = warning && `For the database at ${this.address}, ${warning}`;
    this.pool = new AddressPool(address, {
      application_name: 'perdure',
      max: connections,
      keepAlive: true,
      idleTimeoutMillis: 60_000,
      connectionTimeoutMillis: Math.max(CONNECT_TIMEOUT_MS, Number(address.parameters.connect_timeout ?? 0) * 1000),
      query_timeout: timeoutMs,
      onConnect: (client) => {
        this.trusted.add(client);
        this.distrustCancelledWaits(client as pg.Client);
        return (client as ReadCommittedClient).setUp();
      },
    });
    this.pool.on('error', ignore);
  }

  readonly sql: Sql = (text, values, options) => this.withConnection((sql) => sql(text, values, options));

  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    return this.withConnection(async (sql) => {
      // A process that is cut off in the middle must not keep its locks until TCP gives up, hours later.
      await sql(`
        begin isolation level read committed;
        set local idle_in_transaction_session_timeout = ${2 * this.timeoutMs};
        select ${FLUSH_AT_COMMIT}`);
      try {
        const result = await work(sql);
        await sql('commit');
        return result;
      } catch (error) {
        await sql('rollback').catch(ignore);
        throw error;
      }
    });
  }

  /** How many connections it may have now. */
  get connections(): number {
    return this.pool.options.max;
  }

  limit(connections: number): void {
    this.mostConnections = connections;
    this.pool.options.max = connections;
    void this.closeIdle(connections);
  }

  /** Gives idle connections back to the server, until only `kept` connections are left. */
  async closeIdle(kept: number): Promise<void> {
    while (this.pool.idleCount > this.pool.waitingCount && this.pool.totalCount > kept)
      await this.pool.connect().then((client) => client.release(true), ignore);
  }

  /** Fails the statements under way and all later ones, without waiting for the server. */
  abort(): void {
    this.isAborted = true;
    for (const client of this.inUse) (client as pg.PoolClient & pg.Client).connection.stream.destroy();
  }

  async close(): Promise<void> {
    if (!this.pool.ending) await this.pool.end();
  }

  /** One connection, for the borrower alone. */
  async lend(): Promise<Loan> {
    const client = await this.connection();
    let broken: DatabaseUnavailable | undefined;

    const sql: Sql = async (text, values, options) => {
      if (this.isAborted) broken ??= this.unavailable('the process is stopping');
      if (broken) throw broken;
      try {
        return await query(client as pg.PoolClient & ReadCommittedClient, text, values, options);
      } catch (error) {
        if (await provesRollback(error, client)) throw error;
        this.trusted = new WeakSet();
        broken = error instanceof DatabaseUnavailable ? error : this.unavailable(error);
        throw broken;
      }
    };

    this.inUse.add(client);
    const giveBack = (): void => {
      this.inUse.delete(client);
      client.release(broken);
    };
    return { client: client as pg.PoolClient & pg.Client, sql, giveBack };
  }

  private async withConnection<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    const { sql, giveBack } = await this.lend();
    try {
      return await work(sql);
    } finally {
      giveBack();
    }
  }

  private async connection(deadline: number = performance.now() + CONNECT_TIMEOUT_MS): Promise<pg.PoolClient> {
    if (this.isAborted) throw this.unavailable('the process is stopping');
    const client = await this.pool.connect().catch((error: pg.DatabaseError) => {
      if (error.code !== TOO_MANY_CONNECTIONS || performance.now() > deadline) throw this.unavailable(error);
      return this.makeDo();
    });
    if (client && this.trusted.has(client)) return client;
    // After a failover the idle connections lead nowhere, and each would take the whole timeout to say so.
    client?.release(true);
    return this.connection(deadline);
  }

  /** The server has refused another connection. For a while, statements queue for those that the pool has. */
  private async makeDo(): Promise<undefined> {
    const { pool } = this;
    pool.options.max = Math.max(1, Math.min(pool.totalCount, this.mostConnections));
    clearTimeout(this.makingDo);
    this.makingDo = setTimeout(() => this.limit(this.mostConnections), MAKING_DO_MS).unref();
    if (pool.totalCount > 0) return;
    this.onStarved?.();
    await sleep(50);
  }

  /**
   * When its wait for the standby is cancelled, a commit reports success with only a warning. Failing
   * the connection makes that an unknown outcome for all who use the pool, Prisma included.
   */
  private distrustCancelledWaits(client: pg.Client): void {
    client.on('notice', ({ file, message }) => {
      // The text depends on the server's language. The source file does not.
      if (file === 'syncrep.c') client.connection.emit('error', this.unavailable(message));
    });
  }

  private unavailable(cause: unknown): DatabaseUnavailable {
    this.onUnavailable?.();
    return new DatabaseUnavailable(this, cause);
  }
}

export interface Databases {
  readonly persistence: Database;
  readonly tracking: Database;
}

export interface DatabaseUrls {
  readonly persistence: string;
  readonly tracking: string;
}

export function connect(urls: DatabaseUrls, options?: DatabaseOptions): Databases {
  return {
    persistence: new Database('persistence', urls.persistence, options),
    tracking: new Database('tracking', urls.tracking, options),
  };
}

export async function disconnect({ persistence, tracking }: Databases): Promise<void> {
  await Promise.all([persistence.close(), tracking.close()]);
}

/**
 * V8 puts pg's callbacks straight into its old generation, where they keep a statement's values and rows
 * until a major garbage collection. So pg is left with empty arrays.
 */
async function query<Row>(
  client: ReadCommittedClient,
  text: string,
  values: readonly unknown[] = [],
  { isFrequent = false }: StatementOptions = {},
): Promise<Row[]> {
  const lent = [...values];
  const { rows = [] }: pg.QueryResult = await (isFrequent
    ? client.queryPrepared(text, lent)
    : client.query(text, lent));
  lent.length = 0;
  return rows.splice(0);
}

/**
 * Only PostgreSQL's own refusal of a statement does. A pooler's error, which names no routine of the server, may come
 * after the commit. So may one that ends the session. Its severity is in the server's language, so we ask if the session lives.
 */
async function provesRollback(error: unknown, client: pg.PoolClient): Promise<boolean> {
  if (!(error instanceof pg.DatabaseError) || !error.routine || UNAVAILABLE_STATES.test(error.code ?? '')) return false;
  return client.query('').then(
    () => true,
    () => false,
  );
}

/** A connection that breaks is replaced, and whoever was using it gets the error from their query. */
function ignore(): void {}
