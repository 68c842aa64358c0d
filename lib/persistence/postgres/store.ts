import pg from 'pg';
import { Batch } from '../../db/batch.ts';
import { type Database, DatabaseUnavailable } from '../../db/database.ts';
import { FLUSH_AT_COMMIT } from '../../db/session-settings.ts';
import { Conditions, type Sql } from '../../db/sql.ts';
import type { Key } from '../../workflow/values/key.ts';
import type { Command, CommandResult } from '../contract/commands.ts';
import { type NewInstance, sizeOfEffects } from '../contract/effects.ts';
import type { InboxEntry, InboxQuery, MessageCommand, Posting, PostResult } from '../contract/inbox.ts';
import type { InstanceSummary, StoredInstance } from '../contract/instance.ts';
import type * as contract from '../contract/store.ts';
import { SaveTooSlow, StoreError } from '../contract/store.ts';
import type { StoredTask, TaskChange, TaskQuery, TaskResult } from '../contract/tasks.ts';
import { isSealed, Keyring } from '../encryption/keyring.ts';
import { openState, sealContent, sealInterim, sealNew, sealSave } from '../encryption/sealing.ts';
import { commandInstances } from './commands.ts';
import { appendAll, commitAll, commitInStatement, commitWithCommands } from './commit.ts';
import { isCommand, rowOfNew } from './effects.ts';
import { commandMessage, type InboxRead, postAll, readInbox, readInboxes } from './inbox.ts';
import { PostgresLimitBook, queuedInstances } from './limits.ts';
import { SUMMARY_COLUMNS, type SummaryRow, summaryOf, timestamp } from './rows.ts';
import { PostgresScheduleBook } from './schedules.ts';
import { addShapes, readShapes } from './shapes.ts';
import { changeTasks, findTasks } from './tasks.ts';
import { statusTotals } from './totals.ts';
import { claimAll, type Owner, readAll, releaseAll, reserveAll } from './turns.ts';

/** A deadlock, a lock or statement timeout, a cancel: they say nothing against the instance that was being saved. */
const RETRYABLE_STATES = /^(40|55P03|57014)/;

/** A larger save goes by a connection of its own, where it holds up no others and has more time. So does one that commands children. */
const LARGE_SAVE = 256 * 1024;

/** Saves count as failing once they have done so for this long, and until none has for as long again. */
const FAILING_MS = 3000;

const DUE = `
  json_to_recordset($1) as v (service text, version int), lateral (
    select i.id, i.service, i.wake_at from perdure.instances i
    where i.service = v.service collate "C" and i.version = v.version and i.wake_at <= $2 and i.status <> 'suspended'
      and (i.claim is null or not perdure.is_alive(i.claimed_by))
    order by i.wake_at limit $3
  ) due`;

const SELECT_DUE = `select due.* from ${DUE} order by due.wake_at limit $3`;

const SELECT_WHOLE = `
  select ${SUMMARY_COLUMNS}, (select state from perdure.state_of(i.id, i.state, null)), (
    select coalesce(json_agg(json_build_object('name', name, 'value', value) order by name, value), '[]')
    from perdure.keys where instance_id = i.id
  ) as keys
  from perdure.instances i where i.id = any ($1::uuid[])`;

/** The farm's store. Turns that are ready together share a statement. */
export class PostgresStore implements contract.InstanceStore {
  readonly capabilities: contract.StoreCapabilities = {
    commitsRecords: true,
    isVisibleToConsoles: true,
    freesClaimsWithLease: true,
  };
  readonly books: contract.Books;
  private readonly database: Database;
  private readonly owner: Owner;
  private readonly largeStates: Database;
  private readonly keyring: Keyring;
  private readonly reservations: Batch<contract.Reservation, contract.ReserveResult>;
  private readonly claims: Batch<contract.ClaimRequest, contract.ClaimResult>;
  private readonly saves: Batch<contract.Save, contract.CommitResult>;
  private readonly largeSaves: Batch<contract.Save, contract.CommitResult | SaveTooSlow>;
  private readonly interimSaves: Batch<contract.InterimSave, contract.CommitResult>;
  private readonly reads: Batch<contract.ReadRequest, contract.LastSave | undefined>;
  private readonly inboxReads: Batch<InboxRead, InboxEntry[]>;
  private readonly postings: Batch<Posting, PostResult>;
  private readonly releases: Batch<contract.Release, undefined>;
  /** When saves began to fail and when one last did, if none has succeeded since. */
  private failing: { first: number; last: number } | undefined;

  constructor(database: Database, owner: Owner, largeStates: Database = database, keyring: Keyring = new Keyring()) {
    const { sql } = database;
    this.books = {
      limits: new PostgresLimitBook(sql, owner),
      schedules: new PostgresScheduleBook(sql, { server: owner.server, keyring }),
    };
    this.database = database;
    this.owner = owner;
    this.largeStates = largeStates;
    this.keyring = keyring;
    this.reservations = new Batch((batch) => reserveAll(sql, owner, batch));
    this.claims = new Batch((batch) => claimAll(sql, owner, batch), {
      groupOf: ({ target }) => 'service' in target && target.service,
    });
    const fairly = { weigh: sizeOf, groupOf: ({ service }: contract.Save) => service };
    this.saves = new Batch((batch) => commitAll((saves) => commitInStatement(sql, owner, saves), batch), fairly);
    this.largeSaves = new Batch((batch) => commitLarge(largeStates, owner, batch), fairly);
    this.interimSaves = new Batch((batch) => appendAll(sql, batch), {
      weigh: ({ change, records = '' }) => change.text.length + records.length,
      groupOf: ({ service }) => service,
    });
    this.reads = new Batch((batch) => readAll(sql, batch), { groupOf: ({ service }) => service });
    this.inboxReads = new Batch((batch) => readInboxes(sql, keyring, batch));
    this.postings = new Batch((batch) => postAll(sql, batch), { weigh: ({ content }) => content.length });
    this.releases = new Batch((batch) => releaseAll(sql, batch));
  }

  /** As on a full disk, where the heartbeat may still get through. */
  get areSavesFailing(): boolean {
    const { first = 0, last = 0 } = this.failing ?? {};
    return last - first >= FAILING_MS && performance.now() - last < FAILING_MS;
  }

  async reserve(reservation: contract.Reservation): Promise<contract.ReserveResult> {
    const result = await this.reservations.add(reservation);
    if (result.kind !== 'answered' || result.reply === undefined) return result;
    const reply = this.keyring.open(result.reply, reservation.id);
    if (isSealed(reply)) throw new StoreError('The reply that is kept for this Idempotency-Key is damaged.');
    return { ...result, reply };
  }

  async claim(request: contract.ClaimRequest): Promise<contract.ClaimResult> {
    const result = await this.claims.add(request);
    return result.kind === 'claimed' ? openState(this.keyring, result) : result;
  }

  async read(request: contract.ReadRequest): Promise<contract.LastSave | undefined> {
    const found = await this.reads.add(request);
    return found && openState(this.keyring, found);
  }

  commit(clear: contract.Save): Promise<contract.CommitResult> {
    const save = sealSave(this.keyring, clear);
    return this.resultOf((sizeOf(save) > LARGE_SAVE || hasCommands(save) ? this.largeSaves : this.saves).add(save));
  }

  commitIn(transaction: contract.Transaction, clear: contract.Save): Promise<contract.CommitResult> {
    const save = sealSave(this.keyring, clear);
    const commit = hasCommands(save) ? commitWithCommands : commitInStatement;
    const committing = commitAll(() => transaction.commitWith((sql) => commit(sql, this.owner, [save])), [save]);
    return this.resultOf(committing.then(([result]) => result as contract.CommitResult));
  }

  append(save: contract.InterimSave): Promise<contract.CommitResult> {
    return this.resultOf(this.interimSaves.add(sealInterim(this.keyring, save)));
  }

  async start(instances: readonly NewInstance[]): Promise<void> {
    const rows = instances.map((instance) => rowOfNew(sealNew(this.keyring, instance), this.owner.server));
    await this.database.sql(`select perdure.start_instances($1), ${FLUSH_AT_COMMIT}`, [JSON.stringify(rows)]);
  }

  release(release: contract.Release): Promise<void> {
    return this.releases.add(release);
  }

  async due(versions: readonly contract.VersionId[], until: number, limit: number): Promise<contract.DueInstance[]> {
    const values = [JSON.stringify(versions), timestamp(until), limit];
    const rows = await this.database.sql<{ id: string; service: string; wake_at: Date }>(SELECT_DUE, values);
    return rows.map(({ id, service, wake_at }) => ({ id, service, wakeAt: wake_at.getTime() }));
  }

  async countDue(versions: readonly contract.VersionId[], until: number, limit: number): Promise<number> {
    const values = [JSON.stringify(versions), timestamp(until), limit];
    const [row] = await this.database.sql<{ count: number }>(`select count(*)::int as count from ${DUE}`, values);
    return row?.count ?? 0;
  }

  queued(limit: string, versions: readonly contract.VersionId[], most: number): Promise<contract.QueuedInstance[]> {
    return queuedInstances(this.database.sql, limit, versions, most);
  }

  get(ids: readonly string[]): Promise<StoredInstance[]> {
    return getInstances(this.largeStates.sql, this.keyring, ids);
  }

  async list({ services, statuses, ids, key, before, limit }: contract.ListQuery): Promise<InstanceSummary[]> {
    const where = new Conditions();
    where.match(services, (names) => `i.service = any (${names})`);
    where.match(statuses, (names) => `i.status = any (${names}::perdure.status[])`);
    where.match(ids, (wanted) => `i.id = any (${wanted}::uuid[])`);
    where.match(key, (value) => `i.id in (select instance_id from perdure.keys where value = ${value})`);
    where.match(before, (id) => `i.id < ${id}`);
    const rows = await this.database.sql<SummaryRow>(
      `select ${SUMMARY_COLUMNS} from perdure.instances i where ${where} order by i.id desc limit ${where.bind(limit)}`,
      where.values,
    );
    return rows.map(summaryOf);
  }

  count(): Promise<contract.StatusCount[]> {
    return statusTotals(this.database.sql);
  }

  command(ids: readonly string[], command: Command): Promise<CommandResult[]> {
    return this.database.transaction((sql) => commandInstances(sql, ids, command));
  }

  post(posting: Posting): Promise<PostResult> {
    return this.postings.add(sealContent(this.keyring, posting, posting.id));
  }

  inbox(id: string, query: InboxQuery): Promise<InboxEntry[]> {
    if (query.mostBytes > LARGE_SAVE) return readInbox(this.largeStates.sql, this.keyring, id, query);
    return this.inboxReads.add({ ...query, id });
  }

  commandMessage(id: string, command: MessageCommand): Promise<string | undefined> {
    return this.database.transaction((sql) => commandMessage(sql, id, command));
  }

  tasks(query: TaskQuery): Promise<StoredTask[]> {
    return findTasks(this.database.sql, query);
  }

  changeTasks(ids: readonly string[], change: TaskChange): Promise<TaskResult[]> {
    return this.database.transaction((sql) => changeTasks(sql, ids, change));
  }

  shapes(services: readonly string[]): Promise<contract.StoredShape[]> {
    return readShapes(this.largeStates.sql, services);
  }

  addShapes(shapes: readonly contract.StoredShape[]): Promise<void> {
    return addShapes(this.largeStates.sql, shapes);
  }

  /** A failure that says something against the save itself becomes a `StoreError`. */
  private async resultOf(committing: Promise<contract.CommitResult | SaveTooSlow>): Promise<contract.CommitResult> {
    try {
      const result = await committing;
      if (result instanceof SaveTooSlow) throw result;
      this.failing = undefined;
      return result;
    } catch (error) {
      if (error instanceof DatabaseUnavailable) this.noteFailure();
      throw isRetryable(error) ? error : new StoreError((error as Error).message, { cause: error });
    }
  }

  private noteFailure(): void {
    const last = performance.now();
    const isSameRun = this.failing && last - this.failing.last < this.database.timeoutMs + FAILING_MS;
    this.failing = { first: (isSameRun && this.failing?.first) || last, last };
  }
}

function sizeOf({ state, change, answer, effects }: contract.Save): number {
  return (change?.text ?? state).length + (answer?.reply?.length ?? 0) + sizeOfEffects(effects);
}

function hasCommands({ effects }: contract.Save): boolean {
  return effects?.some(isCommand) ?? false;
}

/** Whether the same save might succeed another time. */
function isRetryable(error: unknown): boolean {
  return (
    error instanceof DatabaseUnavailable ||
    error instanceof SaveTooSlow ||
    (error instanceof pg.DatabaseError && RETRYABLE_STATES.test(error.code ?? ''))
  );
}

async function commitLarge(
  database: Database,
  owner: Owner,
  saves: readonly contract.Save[],
): Promise<(contract.CommitResult | SaveTooSlow)[]> {
  const { timeoutMs } = database;
  const began = performance.now();
  const commit = (left: readonly contract.Save[]): ReturnType<typeof commitInStatement> =>
    left.some(hasCommands)
      ? database.transaction((sql) => commitWithCommands(sql, owner, left))
      : commitInStatement(database.sql, owner, left);
  return commitAll(commit, saves).catch((error: unknown) => {
    if (!(error instanceof DatabaseUnavailable) || performance.now() - began < timeoutMs) throw error;
    const message = `Its state could not be saved within ${timeoutMs / 1000} s. Keep large data outside the instance.`;
    return saves.map(() => new SaveTooSlow(message, { cause: error }));
  });
}

export async function getInstances(sql: Sql, keyring: Keyring, ids: readonly string[]): Promise<StoredInstance[]> {
  const rows = await sql<SummaryRow & { state: string; keys: Key[] }>(SELECT_WHOLE, [ids]);
  return rows.map((row) => openState(keyring, { ...summaryOf(row), state: row.state, keys: row.keys }));
}
