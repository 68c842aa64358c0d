import type { Sql } from '../../db/sql.ts';
import type { Key } from '../../workflow/values/key.ts';
import type { Command, CommandResult } from './commands.ts';
import type { Effect, NewInstance } from './effects.ts';
import type { InboxEntry, InboxQuery, MessageCommand, Posting, PostResult } from './inbox.ts';
import { type InstanceSummary, isFinished, type Status, type StoredInstance, type Suspension } from './instance.ts';
import type { LimitBook } from './limits.ts';
import type { ScheduleBook } from './schedules.ts';
import type { StoredTask, TaskChange, TaskQuery, TaskResult } from './tasks.ts';

/** How long a store keeps the answer to an Idempotency-Key, at least. */
export const ANSWERS_ARE_KEPT = 7 * 86_400_000;

/**
 * Where instances live between turns. Times are milliseconds since 1970.
 *
 * If a method rejects with a `StoreError`, it has changed nothing. After any other rejection the
 * outcome is unknown, and the host releases what it may have claimed.
 */
export interface InstanceStore {
  readonly capabilities?: StoreCapabilities;
  /** For a host that belongs to no farm. Without them, it keeps its limits and schedules in memory. */
  readonly books?: Books;
  /** Takes an Idempotency-Key for one call, or says what has it. Repeating it with the same token succeeds. */
  reserve(reservation: Reservation): Promise<ReserveResult>;
  /** Gives one turn the sole right to save the instance. It never waits. */
  claim(request: ClaimRequest): Promise<ClaimResult>;
  /** The last save of the instance that has this key. It takes no claim, and writes nothing. */
  read(request: ReadRequest): Promise<LastSave | undefined>;
  /** Saves all of it or none of it, durably. When an instance ends, the messages left in its inbox are set aside. */
  commit(save: Save): Promise<CommitResult>;
  /** Only a store in the database of the transaction steps has this. It is `commit`, as part of their transaction. */
  commitIn?(transaction: Transaction, save: Save): Promise<CommitResult>;
  /**
   * A cheaper `commit`, for a save between two quick steps. It is as durable, and whoever reads the state gets the change
   * with it, but the summary and the revision stay as they are. If the claim ends before another `commit`, the store
   * itself puts the records in its outbox, and raises the revision. Only a store that `commitsRecords` may have this.
   */
  append?(save: InterimSave): Promise<CommitResult>;
  /** Creates instances that have no parent, durably. */
  start(instances: readonly NewInstance[]): Promise<void>;
  /** Gives up a claim or a reservation, if its token still has it. */
  release(release: Release): Promise<void>;
  /** The unclaimed instances of these versions that need a host by then, earliest first. */
  due(versions: readonly VersionId[], until: number, limit: number): Promise<DueInstance[]>;
  /** How many `due` would find. Without it, the host lists them to count them. */
  countDue?(versions: readonly VersionId[], until: number, limit: number): Promise<number>;
  /** The instances of these versions that wait for the limit, and are neither claimed nor suspended. The longest waiting come first. */
  queued(limit: string, versions: readonly VersionId[], most: number): Promise<QueuedInstance[]>;
  /** Those of the instances that exist, with their state. */
  get(ids: readonly string[]): Promise<StoredInstance[]>;
  /** In falling order of id, which is newest first. */
  list(query: ListQuery): Promise<InstanceSummary[]>;
  count(): Promise<StatusCount[]>;
  /**
   * One result for each of the instances that exist. A terminate withdraws their tasks, ends all their descendants, whose results
   * follow, and reports to the parents that are left.
   */
  command(ids: readonly string[], command: Command): Promise<CommandResult[]>;
  /** Adds a message to an inbox, durably and with no claim. Like every arrival, it makes the instance due. */
  post(posting: Posting): Promise<PostResult>;
  /** In rising order of position. */
  inbox(id: string, query: InboxQuery): Promise<InboxEntry[]>;
  /** Resolves to the cause if it is refused. `refusalOf` decides that. */
  commandMessage(id: string, command: MessageCommand): Promise<string | undefined>;
  tasks(query: TaskQuery): Promise<StoredTask[]>;
  /** One result for each of the tasks that exist. `ruleOnTask` decides it. */
  changeTasks(ids: readonly string[], change: TaskChange): Promise<TaskResult[]>;
  /** Those of these services, in the order in which they were last added. */
  shapes(services: readonly string[]): Promise<StoredShape[]>;
  /** Keeps them for good, in this order. One that it has already only becomes the last. */
  addShapes(shapes: readonly StoredShape[]): Promise<void>;
}

/** What hosts must agree on, besides instances. */
export interface Books {
  readonly limits: LimitBook;
  readonly schedules: ScheduleBook;
}

/** An open transaction that has an author's writes. */
export interface Transaction {
  /** Runs the work and commits. If the work fails, it alone is undone, and the transaction stays open. */
  commitWith<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
}

/** A version of a service as it once was, which the states that were saved then name by its id. */
export interface StoredShape extends VersionId {
  readonly id: string;
  readonly content: string;
}

/** How a store differs from the plainest one, which has none of these. */
export interface StoreCapabilities {
  /** It commits tracking records along with what they tell of. */
  readonly commitsRecords?: boolean;
  /** Consoles read it directly, so they need not ask its host. */
  readonly isVisibleToConsoles?: boolean;
  /** What its host still holds is freed when the host's lease ends. */
  readonly freesClaimsWithLease?: boolean;
  /** It is the host's own memory, so its instances are never loaded, cached or unloaded. */
  readonly isHostMemory?: boolean;
}

/** The store has refused an operation, for certain. */
export class StoreError extends Error {
  override readonly name: string = 'StoreError';
}

/** The store has no room for the save now. */
export class StoreFull extends StoreError {
  override readonly name: string = 'store-full';
}

/** A large save was not answered in time. It may or may not have been committed. */
export class SaveTooSlow extends Error {
  override readonly name: string = 'save-too-slow';
}

export interface VersionId {
  readonly service: string;
  readonly version: number;
}

export type Target = { readonly id: string } | { readonly service: string; readonly key: Key };

export interface Reservation {
  /** A UUID that stands for the service, the operation, the caller and their key. */
  readonly id: string;
  /** A UUID that stands for the body. */
  readonly requestHash: string;
  readonly token: string;
  /** For a call that may start an instance: the id to give it, unless an earlier try has left one. */
  readonly startId?: string;
}

export type ReserveResult =
  /** `startId` is that of the first try. It outlives a crash, since that try's steps may have told it to others. */
  | { readonly kind: 'reserved'; readonly startId?: string }
  | { readonly kind: 'busy' | 'mismatch' }
  | { readonly kind: 'answered'; readonly instanceId: string; readonly reply: string | undefined };

export interface ClaimRequest {
  readonly target: Target;
  readonly token: string;
  /** The copy that the host has in memory. If it is current, the state need not be returned. */
  readonly cached?: { readonly id: string; readonly revision: number };
  /** A state of more bytes may be withheld, for the host to `get` once it has the memory. */
  readonly largest?: number;
}

export interface ReadRequest extends Pick<ClaimRequest, 'cached' | 'largest'> {
  readonly service: string;
  readonly key: Key;
}

export interface LastSave extends Pick<Claim, 'id' | 'version' | 'state' | 'withheldBytes'> {
  readonly status: Status;
}

export interface Claim {
  readonly kind: 'claimed';
  readonly id: string;
  readonly version: number;
  readonly revision: number;
  readonly state: string | undefined;
  /** The size of a state that is withheld. */
  readonly withheldBytes?: number;
  readonly wakeAt: number | undefined;
  /** It is suspended, or was asked to be. */
  readonly suspended: boolean;
  readonly cancelRequested: boolean;
  /** How many hosts have died with it since it last got anywhere. */
  readonly crashes: number;
  readonly parent?: { readonly id: string; readonly service: string };
  readonly arrivals: number;
  /** Nothing waits in its inbox at this position or below. It equals `arrivals` if nothing waits at all. */
  readonly inboxBeginsAfter: number;
}

export type ClaimResult =
  | Claim
  | { readonly kind: 'missing' }
  | { readonly kind: 'busy' | 'finished'; readonly id: string; readonly version: number };

/** A line that is added to a state, after a line break. */
export interface StateChange {
  /** The length of the state before it. */
  readonly position: number;
  readonly text: string;
  /** The position of the turn's change before it. A failover may have lost that, and the save is then `lost` too. */
  readonly follows?: number | undefined;
}

export interface InterimSave extends Pick<Save, 'id' | 'service' | 'token' | 'revision'> {
  readonly change: StateChange;
  /** One entry. The turn's next `commit` has these records too, so they are needed only if that never comes. */
  readonly records: string | undefined;
}

export interface Save extends VersionId {
  readonly id: string;
  readonly token: string;
  /** The revision that the turn worked on, or 0 to create the instance. */
  readonly revision: number;
  readonly status: Exclude<Status, 'suspended'>;
  readonly state: string;
  /** Present if `state` is the stored one with this added. A store may write only this, or ignore it. */
  readonly change?: StateChange | undefined;
  /** `state` replaces one that changes had been added to. */
  readonly dropsChanges?: boolean;
  /** The turn goes on, so a suspension is only reported back. */
  readonly keepsClaim: boolean;
  /** The turn has acted on the request to cancel. */
  readonly cancelling: boolean;
  readonly wakeAt: number | undefined;
  readonly waiting: readonly string[];
  /** The turn has seen its inbox up to this position. With more arrivals than that, the instance stays due. */
  readonly inboxReadTo: number;
  readonly crashes: number;
  readonly promoted: InstanceSummary['promoted'];
  /** Without one, the instance keeps the title that it has. */
  readonly title?: string | undefined;
  readonly newKeys: readonly Key[];
  readonly suspension?: Suspension;
  readonly reason?: string;
  /** Answers a reservation, which fences the save like the claim does. */
  readonly answer?: { readonly id: string; readonly token: string; readonly reply: string | undefined };
  /** They commit with the state, or not at all. */
  readonly effects?: readonly Effect[];
}

export type CommitResult =
  | {
      readonly kind: 'saved';
      readonly suspendRequested: boolean;
      readonly cancelRequested: boolean;
      /** Present at least if they are more than the turn has read. */
      readonly arrivals?: number;
      /** Present if the save has terminated children: the result for each, and for their descendants. */
      readonly terminated?: readonly CommandResult[];
      /** Present if the save has a resume among its effects. The fields above are from before that. */
      readonly resumed?: CommandResult;
    }
  | { readonly kind: 'lost' }
  | { readonly kind: 'duplicate-key'; readonly key: Key };

export type Release =
  | { readonly target: Target; readonly token: string; readonly suspension?: Suspension }
  /** With `keepsStartId`, the next try of the call gets the same. */
  | { readonly reservation: string; readonly token: string; readonly keepsStartId?: boolean };

export interface DueInstance {
  readonly id: string;
  readonly service: string;
  readonly wakeAt: number;
}

export interface QueuedInstance extends VersionId {
  readonly id: string;
  readonly since: number;
  /** How many of its steps wait. */
  readonly count: number;
}

export interface ListQuery {
  readonly services?: readonly string[];
  readonly statuses?: readonly Status[];
  readonly ids?: readonly string[];
  /** The value of any of its keys. */
  readonly key?: string;
  /** Only ids below this one. */
  readonly before?: string;
  readonly limit: number;
}

export interface StatusCount extends VersionId {
  readonly status: Status;
  readonly count: number;
  /** How many of them have messages set aside. A store that consoles read directly may leave it out. */
  readonly withSetAside?: number;
}

/** Every instance that a query matches, a page at a time. */
export async function* pagesOf(
  store: InstanceStore,
  query: Omit<ListQuery, 'limit' | 'before'>,
): AsyncGenerator<InstanceSummary[]> {
  let page = await store.list({ ...query, limit: 1000 });
  while (page.length > 0) {
    yield page;
    page = await store.list({ ...query, limit: 1000, before: page.at(-1)?.id });
  }
}

/** The first of these keys that a save of the instance would be refused for. */
export async function keyOfAnother(
  store: InstanceStore,
  { id, service }: { readonly id: string; readonly service: string },
  keys: readonly Key[],
): Promise<Key | undefined> {
  for (const key of keys) {
    const other = await store.read({ service, key, cached: undefined, largest: 0 });
    if (other && other.id !== id && !isFinished(other.status)) return key;
  }
  return undefined;
}
