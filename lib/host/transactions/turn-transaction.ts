import pg from 'pg';
import { DatabaseUnavailable } from '../../db/database.ts';
import type { CommitResult, InstanceStore, Save } from '../../persistence/contract/store.ts';
import { keyOfAnother, StoreError } from '../../persistence/contract/store.ts';
import type { StepOutcome } from '../../workflow/interpreter/ready-step.ts';
import type { Clock } from '../clock.ts';
import type { OpenTransaction } from './open-transaction.ts';
import { AFTER_A_FAILURE, clientWithoutDatabase, StepClient } from './step-client.ts';
import type { TransactionPool } from './transaction-pool.ts';

const DEADLOCK = '40P01';
const STATEMENT_CANCELLED = '57014';
const MOST_DEADLOCKS = 5;

/** What is needed here of a running step. */
export interface TransactionStep {
  readonly name: string;
  readonly timeout: number;
  readonly signal: AbortSignal;
  readonly hasLimit: boolean;
  /** Runs the author's code. Its timeout counts from now. */
  run(db: pg.Client): Promise<StepOutcome>;
}

/** The writes of the steps that have returned. */
interface Writes {
  readonly transaction: OpenTransaction;
  readonly savepoint: number;
  /** The last of those steps, and when its timeout ends. */
  readonly step: string;
  readonly deadline: number;
  /** From now on an abort of that step does not undo them. */
  detach(): void;
}

/**
 * The transaction steps of one turn. They run one at a time, and those between two saves share a transaction.
 * A step's writes are undone if it fails or is aborted. Otherwise they are kept, and commit with the next save.
 */
export class TurnTransaction {
  private readonly pool: TransactionPool | undefined;
  private readonly service: string;
  private readonly clock: Clock;
  private returned: Writes | undefined;
  private kept: Writes | undefined;

  constructor(pool: TransactionPool | undefined, service: string, clock: Clock) {
    this.pool = pool;
    this.service = service;
    this.clock = clock;
  }

  /** Present while writes wait for the save. */
  get unsaved(): Pick<Writes, 'step' | 'deadline'> | undefined {
    return this.kept;
  }

  /** Rejects if the database has gone away, which is no fault of the step's. An urgent step gets the next free connection. */
  async run(step: TransactionStep, urgency: { readonly isUrgent: boolean }): Promise<StepOutcome> {
    if (!this.pool) return step.run(clientWithoutDatabase());
    this.returned = undefined;
    for (let tries = 1; ; tries++) {
      const outcome = await this.runIn(this.kept?.transaction ?? (await this.pool.open(this.service, urgency)), step);
      // After a deadlock it can run again at once, unless earlier steps still hold locks, or it would need another permit.
      const mayRunAgain = !this.kept && !step.hasLimit && tries < MOST_DEADLOCKS;
      if (!mayRunAgain || outcome.kind !== 'threw' || causeOf(outcome.error)?.code !== DEADLOCK) return outcome;
    }
  }

  /** For the step that has last returned, once the instance has taken its result. */
  keep(): void {
    if (!this.returned) return;
    this.returned.detach();
    this.returned.transaction.kept = this.returned.savepoint;
    [this.kept, this.returned] = [this.returned, undefined];
  }

  /** For an instance that goes back to its last save. */
  discard(): void {
    void this.kept?.transaction.rollBack();
    this.kept = undefined;
  }

  /** Commits the save, with the writes that are kept. Unless it is saved, they stay open. */
  async commit(store: InstanceStore, save: Save): Promise<CommitResult> {
    const { transaction } = this.kept ?? {};
    if (!transaction) return store.commit(save);
    if (store.commitIn) {
      const result = await store.commitIn(transaction, save);
      if (result.kind === 'saved') this.kept = undefined;
      return result;
    }

    // No transaction spans two stores. In this order the step may run twice, but its writes are never lost.
    const key = await keyOfAnother(store, save, save.newKeys);
    if (key) return { kind: 'duplicate-key', key };
    this.kept = undefined;
    await transaction
      .commitWith(async () => {})
      .catch((error: Error) => {
        throw error instanceof DatabaseUnavailable ? error : new StoreError(error.message, { cause: error });
      });
    return store.commit(save);
  }

  private async runIn(transaction: OpenTransaction, step: TransactionStep): Promise<StepOutcome> {
    const { name, timeout, signal } = step;
    const client = new StepClient(transaction, timeout, signal);
    let undoing: Promise<void> | undefined;
    const undo = (): Promise<void> => {
      client.close();
      undoing ??= transaction.undo();
      return undoing;
    };
    const onAbort = (): void => void undo().catch(() => {});
    const detach = (): void => signal.removeEventListener('abort', onAbort);
    signal.addEventListener('abort', onAbort);

    try {
      signal.throwIfAborted();
      await transaction.beginStep(timeout);
      signal.throwIfAborted();
      const deadline = this.clock.now() + timeout;
      const outcome = await step.run(client.db);
      client.close();
      if (outcome.kind === 'threw') throw outcome.error;
      const savepoint = await transaction.endStep(timeout);
      signal.throwIfAborted();
      this.returned = { transaction, savepoint, step: name, deadline, detach };
      return outcome;
    } catch (error) {
      detach();
      await undo();
      return { kind: 'threw', error: faultOf(error, client) };
    }
  }
}

/** What the step has failed with, under the name that the workflow knows it by. */
function faultOf(thrown: unknown, { failure }: StepClient): unknown {
  const error = causeOf(thrown)?.code === AFTER_A_FAILURE ? (failure ?? thrown) : thrown;
  const cause = causeOf(error);
  // A statement that the server has cut short is the step's timeout, whichever of the two clocks has struck first.
  if (cause?.code === STATEMENT_CANCELLED) return new DOMException(cause.message, 'TimeoutError');
  // The name becomes the fault's code, and pg's own is just "error".
  return error instanceof pg.DatabaseError ? Object.assign(error, { name: 'DatabaseError' }) : error;
}

/** PostgreSQL's error, also where a query builder has wrapped it. */
function causeOf(error: unknown): pg.DatabaseError | undefined {
  return [error, (error as Error | undefined)?.cause].find((one) => one instanceof pg.DatabaseError);
}
