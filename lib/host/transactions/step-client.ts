import pg from 'pg';
import { clampTimeout, type OpenTransaction, SLACK_MS } from './open-transaction.ts';

type Callback = (error: unknown, result?: unknown) => void;

/** pg's own, without what Perdure sends ahead of its statements. */
const plainQuery = pg.Client.prototype.query as (this: pg.Client, ...parts: unknown[]) => Promise<unknown>;

/** PostgreSQL's code for a statement in a transaction that has failed already. */
export const AFTER_A_FAILURE = '25P02';

const STEP_IS_OVER = 'Its step has ended, so db no longer works. Await each query inside the step.';
const NOT_TO_END = 'A transaction step cannot commit, roll back or close db. Return to commit, or throw to roll back.';
const NO_DATABASE =
  'There is no database for transaction steps. Give the test kit or the host a databaseUrl, as from startTestDatabase().';

/** The `db` of one attempt. It is the real client in all but that it cannot end its transaction, or outlive its step. */
export class StepClient {
  readonly db: pg.Client;
  /** The last statement that has failed by itself, and not because an earlier one has. */
  failure: pg.DatabaseError | undefined;
  private readonly transaction: OpenTransaction;
  private readonly timeout: number;
  private readonly signal: AbortSignal;
  private isClosed = false;

  constructor(transaction: OpenTransaction, timeout: number, signal: AbortSignal) {
    this.transaction = transaction;
    this.timeout = timeout;
    this.signal = signal;
    const query = (...parts: unknown[]): unknown => this.query(parts);
    this.db = Object.assign(Object.create(transaction.client), { query, end: refuseToEnd, release: refuseToEnd });
  }

  /** What was asked for until now is still sent. */
  close(): void {
    this.isClosed = true;
  }

  /** It stands for all of pg's overloads. */
  private query([statement, ...rest]: unknown[]): unknown {
    const config = typeof statement === 'string' ? { text: statement } : (statement as object);
    // A cursor or a stream, which pg hands back at once.
    if ('submit' in config && !this.isClosed) return plainQuery.call(this.transaction.client, config, ...rest);

    const callback = rest.find((part): part is Callback => typeof part === 'function');
    const sent = this.isClosed ? Promise.reject(new Error(STEP_IS_OVER)) : this.send(config, rest.find(Array.isArray));
    return callback ? void sent.then((result) => callback(null, result), callback) : sent;
  }

  private send(config: object, values: unknown[] | undefined): Promise<unknown> {
    const { transaction, signal } = this;
    const { client } = transaction;
    const assertOpen = (): void => {
      if (client.getTransactionStatus() === 'I') throw new Error(NOT_TO_END);
    };

    return transaction.enqueue(async () => {
      signal.throwIfAborted();
      assertOpen();
      const timed = Object.assign(Object.create(config), { query_timeout: clampTimeout(this.timeout + SLACK_MS) });
      try {
        return await plainQuery.call(client, timed, values);
      } catch (error) {
        if (!(error instanceof pg.DatabaseError)) throw error;
        if (error.code !== AFTER_A_FAILURE) this.failure = error;
        // pg reports an error before it has heard how the transaction stands.
        await plainQuery.call(client, '').catch(() => {});
        throw error;
      } finally {
        assertOpen();
      }
    });
  }
}

/** For a host or a test kit that has no database. A step that never queries still runs. */
export function clientWithoutDatabase(): pg.Client {
  return Object.assign(new pg.Client(), { query: () => Promise.reject(new Error(NO_DATABASE)) });
}

function refuseToEnd(): never {
  throw new Error(NOT_TO_END);
}
