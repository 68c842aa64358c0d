import pg from 'pg';
import type { Sql } from './sql.ts';

export type DatabaseName = 'persistence' | 'tracking';

/** The database did not answer, or not for certain: what was sent to it may or may not have been committed. */
export class DatabaseUnavailable extends Error {
  override readonly name: string = 'DatabaseUnavailable';

  constructor(database: Database, cause: unknown) {
    const reason = cause instanceof AggregateError ? cause.errors[0] : cause;
    const detail = reason instanceof Error ? reason.message : String(reason);
    super(`The ${database.name} database at ${database.address} cannot be reached (${detail}).`, { cause });
  }
}

/** Connection and authentication failures, a missing database, lack of resources, shutdown, and a read-only standby. */
const UNAVAILABLE_STATES = /^(08|28|3D|53|57P|58|25006)/;

export interface DatabaseOptions {
  readonly connections?: number;
  /** How long to wait for an answer before the outcome counts as unknown. */
  readonly patience?: number;
}

/** A pool of connections that hold no state but their time zone, so that PgBouncer can stand in between. */
export class Database {
  readonly name: DatabaseName;
  readonly url: string;
  /** Without credentials, for messages. */
  readonly address: string;
  readonly pool: pg.Pool;

  constructor(name: DatabaseName, url: string, { connections = 8, patience = 60_000 }: DatabaseOptions = {}) {
    const { host, port, database } = new pg.Client(url);
    this.name = name;
    this.url = url;
    this.address = `${host}:${port}/${database}`;
    this.pool = new pg.Pool({
      connectionString: url,
      application_name: 'perdure',
      max: connections,
      keepAlive: true,
      idleTimeoutMillis: 60_000,
      connectionTimeoutMillis: 5000,
      query_timeout: patience,
      onConnect: (client) => client.on('error', ignore).query("set time zone 'UTC'"),
    });
    this.pool.on('error', ignore);
  }

  readonly sql: Sql = (text, values) => this.withConnection((sql) => sql(text, values));

  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    return this.withConnection(async (sql) => {
      await sql('begin');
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

  close(): Promise<void> {
    return this.pool.end();
  }

  private async withConnection<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    const client = await this.pool.connect().catch((error: unknown) => {
      throw new DatabaseUnavailable(this, error);
    });
    let broken: DatabaseUnavailable | undefined;

    // When its wait for the standby is cancelled, a commit reports success with only a warning.
    // Its text depends on the server's language, so its source file tells it from others.
    const onNotice = (notice: Record<'file' | 'message', string | undefined>): void => {
      if (notice.file === 'syncrep.c') broken = new DatabaseUnavailable(this, notice.message);
    };

    const sql: Sql = async (text, values) => {
      if (broken) throw broken;
      try {
        const { rows } = await client.query(text, values as unknown[]);
        if (!broken) return rows;
      } catch (error) {
        if (error instanceof pg.DatabaseError && !UNAVAILABLE_STATES.test(error.code ?? '')) throw error;
        broken = new DatabaseUnavailable(this, error);
      }
      throw broken;
    };

    client.on('notice', onNotice);
    try {
      return await work(sql);
    } finally {
      client.off('notice', onNotice);
      client.release(broken);
    }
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

/** A connection that breaks is replaced, and whoever was using it gets the error from their query. */
function ignore(): void {}
