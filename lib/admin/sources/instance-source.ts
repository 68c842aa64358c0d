import type { Sql } from '../../db/sql.ts';
import type { Command, CommandResult } from '../../persistence/contract/commands.ts';
import type { InboxEntry, InboxQuery, MessageCommand } from '../../persistence/contract/inbox.ts';
import type { InstanceSummary, StoredInstance } from '../../persistence/contract/instance.ts';
import type { StoredTask, TaskChange, TaskQuery, TaskResult } from '../../persistence/contract/tasks.ts';
import type { Ask } from '../../persistence/postgres/host-requests.ts';
import type { GroupField, Order, Selection } from '../../persistence/query/filter.ts';
import type { AuditedChange } from '../core/audited-request.ts';
import type { AuditNote } from '../core/session.ts';

export const OLDEST_FIRST: Order = { field: 'created', descending: false };

export type Storage = 'database' | 'host';

export interface Located extends InstanceSummary {
  readonly storage: Storage;
}

export interface LocatedTask extends StoredTask {
  readonly source: SingleSource;
}

export interface InstanceQuery {
  readonly selection: Selection;
  readonly order: Order;
  readonly limit: number;
}

export interface Group {
  readonly value: string;
  readonly count: number;
}

/** One page of the instances that match, with the count of them all. */
export interface Survey {
  readonly items: readonly Located[];
  readonly total: number;
  /** False if counting stopped at 10,000. */
  readonly isExact: boolean;
  readonly groups: readonly Group[];
}

/** Writes down a bulk command's targets in the given transaction, and says how many they are. */
export type TargetWriter = (sql: Sql, bulkId: string) => Promise<number>;

/** The one way from a use case to instances, whether they are in the database, in a host's memory, or in both. */
export interface InstanceSource {
  search(query: InstanceQuery): Promise<readonly Located[]>;
  survey(query: InstanceQuery, group?: GroupField): Promise<Survey>;
  /** Exact, however many there are. */
  count(selection: Selection): Promise<number>;
  get(id: string): Promise<{ instance: StoredInstance; source: SingleSource } | undefined>;
  command(ids: readonly string[], command: Command): Promise<CommandResult[]>;
  tasks(query: TaskQuery): Promise<LocatedTask[]>;
  /** Asks hosts now, and returns a writer to run in a transaction. So no transaction stays open while a host answers. */
  findTargets(selection: Selection): Promise<TargetWriter>;
}

/** The database, or one host. */
export interface SingleSource extends InstanceSource {
  readonly storage: Storage;
  inbox(id: string, query: InboxQuery): Promise<InboxEntry[]>;
  /** Resolves to the cause if it is refused. */
  commandMessage(id: string, command: MessageCommand): Promise<string | undefined>;
  changeTasks(ids: readonly string[], change: TaskChange): Promise<TaskResult[]>;
  /** Makes a change here, so that it cannot happen without its audit entry. */
  audited<Result>(
    note: AuditNote,
    change: (source: SingleSource) => Promise<Result>,
    outcomeOf: (result: Result) => AuditedChange,
  ): Promise<Result>;
  /** A host that can reach these instances, and has the code of all these versions. */
  hostFor(service: string, versions: readonly number[], timeoutMs?: number): Promise<Ask>;
}
