import type pg from 'pg';
import { DatabaseUnavailable, type Loan } from '../../db/database.ts';
import { CONNECTION_SETTINGS, FLUSH_AT_COMMIT } from '../../db/session-settings.ts';
import type { Sql } from '../../db/sql.ts';
import type { Transaction } from '../../persistence/contract/store.ts';

/** How much longer than a step's timeout the server waits for a host that has fallen silent, before it frees the locks. */
export const SLACK_MS = 5000;

/**
 * A transaction is read-only if it began on a standby, even one that has been promoted since. Found here, that counts
 * as an outage, and is not blamed on the step.
 * The cursor keeps a step from committing. A commit evaluates each held cursor, and this one divides by zero, so only
 * `COMMIT` below succeeds, which closes it first.
 */
const BEGIN = `
  begin isolation level read committed;
  do $$ begin
    if current_setting('transaction_read_only')::boolean then
      raise read_only_sql_transaction using message = 'it is read-only, as a standby is';
    end if;
  end $$;
  declare perdure_guard no scroll cursor with hold for select 1 / (random() * 0)::int`;

const COMMIT = `close perdure_guard; select ${FLUSH_AT_COMMIT}; commit`;

/** A deferred constraint must fail its own step, and not the save. */
const CHECK_CONSTRAINTS = 'savepoint perdure_check; set constraints all immediate; rollback to perdure_check';

/** What a step has set must reach neither the save nor the connection's next user. */
const RESET = `reset role; reset all; ${CONNECTION_SETTINGS}`;

/** One transaction, from its first step until the save. All that is sent on its connection goes in the order asked for. */
export class OpenTransaction implements Transaction {
  /** The savepoint behind the last step whose writes are to be saved. 0 while there is none. */
  kept = 0;
  private readonly loan: Loan;
  private readonly onEnd: () => void;
  private last: Promise<unknown> = Promise.resolve();
  private steps = 0;
  private isOver = false;

  constructor(loan: Loan, onEnd: () => void) {
    this.loan = loan;
    this.onEnd = onEnd;
  }

  get client(): pg.Client {
    return this.loan.client;
  }

  /** Runs the work once all that was asked for before has ended. */
  enqueue<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    const result = this.last.then(() => {
      if (this.isOver)
        throw new Error('A step has rolled back the transaction, with the writes of the steps before it.');
      return work(this.loan.sql);
    });
    this.last = result.catch(() => {});
    return result;
  }

  async beginStep(timeout: number): Promise<void> {
    const limits = `set local statement_timeout = ${clampTimeout(timeout)}; ${idleLimit(timeout)}`;
    const isFirst = this.steps++ === 0;
    await this.enqueue((sql) => sql(isFirst ? `${BEGIN}; ${limits}` : limits));
  }

  /** Resolves to the savepoint behind the step. Rejects if one of its statements has failed, even if the step caught that. */
  async endStep(timeout: number): Promise<number> {
    const savepoint = this.steps;
    await this.enqueue((sql) =>
      sql(
        `move 0 in perdure_guard; ${CHECK_CONSTRAINTS}; ${RESET}; ${idleLimit(timeout)}; savepoint perdure_${savepoint}`,
      ),
    );
    return savepoint;
  }

  /** Undoes all that is not kept. With nothing kept, that ends the transaction. Rejects only with `DatabaseUnavailable`. */
  async undo(): Promise<void> {
    const { kept } = this;
    const end = (): Promise<void> => this.endWith('rollback');
    // If the step has rolled back by itself, the savepoint is gone. The transaction ends, so that no save can pass for whole.
    await this.enqueue<unknown>((sql) => (kept > 0 ? sql(`rollback to perdure_${kept}`).catch(end) : end())).catch(
      (error: unknown) => {
        if (error instanceof DatabaseUnavailable) throw error;
      },
    );
  }

  /** It never rejects, since the server rolls back for a connection that is lost. */
  async rollBack(): Promise<void> {
    this.kept = 0;
    await this.undo().catch(() => {});
  }

  commitWith<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    return this.enqueue(async (sql) => {
      // Nothing is prepared on this connection, where an author's statement could drop it.
      const result = await work((text, values) => sql(text, values)).catch(async (error: unknown) => {
        await sql(`rollback to perdure_${this.kept}`);
        throw error;
      });
      await this.endWith(COMMIT);
      return result;
    });
  }

  private async endWith(statement: string): Promise<void> {
    const { sql, giveBack } = this.loan;
    this.isOver = true;
    try {
      await sql(statement);
    } catch (error) {
      await sql('rollback').catch(() => {});
      throw error;
    } finally {
      giveBack();
      this.onEnd();
    }
  }
}

function idleLimit(timeout: number): string {
  return `set local idle_in_transaction_session_timeout = ${clampTimeout(timeout + SLACK_MS)}`;
}

/** Within what PostgreSQL's timeouts take, where 0 would mean none. */
export function clampTimeout(timeout: number): number {
  return Math.min(Math.max(timeout, 1), 2 ** 31 - 1);
}
