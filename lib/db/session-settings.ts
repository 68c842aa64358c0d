// A database or a role can have any defaults. This file holds all that Perdure sets in their place.
import pg from 'pg';

/** Run once on each connection. PgBouncer restores the first three in every transaction. */
export const CONNECTION_SETTINGS = `
  set time zone 'UTC'; set datestyle = 'ISO, MDY'; set standard_conforming_strings = on; set extra_float_digits = 1`;

/** An expression that makes its transaction's commit wait for the disk, even where the default is not to. */
export const FLUSH_AT_COMMIT = `
  case current_setting('synchronous_commit') when 'off' then set_config('synchronous_commit', 'on', true) end`;

const READ_COMMITTED = "set transaction_isolation = 'read committed'";

const KEEP_READ_COMMITTED = `
  select set_config('default_transaction_isolation', 'read committed', false) where pg_backend_pid() = $1::bigint`;

type Callback = (error: Error | null, result: pg.QueryResult) => void;

/** The parts of pg's own query that its types leave out. */
const ProtocolQuery = pg.Query as unknown as new (
  ...args: unknown[]
) => pg.Query & {
  name: string | undefined;
  prepare(connection: pg.Connection): void;
  handleCommandComplete(message: unknown, connection: pg.Connection): void;
};

/** Sends the isolation level ahead of its statement, in the same transaction and the same packet. */
class ReadCommittedQuery extends ProtocolQuery {
  private isAwaitingSet = false;

  override prepare(connection: pg.Connection): void {
    connection.parse({ name: '', text: READ_COMMITTED, types: [] }, true);
    connection.bind({}, true);
    connection.execute({}, true);
    this.isAwaitingSet = true;
    super.prepare(connection);
  }

  override handleCommandComplete(message: unknown, connection: pg.Connection): void {
    if (this.isAwaitingSet) this.isAwaitingSet = false;
    else super.handleCommandComplete(message, connection);
  }
}

/**
 * Runs every statement that has parameters at READ COMMITTED, which all our locking is written for. A pooler does
 * not restore that setting, so behind one it cannot be left in the session.
 */
export class ReadCommittedClient extends pg.Client {
  /** The server's process, as the other end has named it. A pooler makes one up. */
  declare readonly processID: number;
  private ownsSession = false;
  private readonly statementNames = new Map<string, string>();

  async setUp(): Promise<void> {
    await this.query(CONNECTION_SETTINGS);
    const { rows }: pg.QueryResult = await this.query(KEEP_READ_COMMITTED, [this.processID]);
    this.ownsSession = rows.length > 0;
  }

  /** Prepares the statement at its first use, if that would last. */
  queryPrepared(text: string, values: readonly unknown[]): Promise<pg.QueryResult> {
    // From then on only its name is sent, so that says which function it calls.
    if (this.ownsSession && !this.statementNames.has(text))
      this.statementNames.set(text, `${this.statementNames.size} ${/perdure\.\w+\(/.exec(text)?.[0]})`);
    return this.send(text, values, undefined, this.statementNames.get(text));
  }

  override query(statement: unknown, values?: unknown, callback?: unknown): never {
    // It stands for all of pg's overloads, which take a callback or return a promise.
    return this.send(statement, values, callback) as never;
  }

  private send(statement: unknown, values: unknown, callback: unknown, name?: string): Promise<pg.QueryResult> {
    return new Promise((resolve, reject) => {
      const settle: Callback = (error, result) => (error ? reject(error) : resolve(result));
      const query = new (this.ownsSession ? ProtocolQuery : ReadCommittedQuery)(statement, values, callback ?? settle);
      query.name ??= name;
      super.query(query);
    });
  }
}
