import type { Command, CommandResult } from '../../persistence/contract/commands.ts';
import type { InboxEntry, InboxQuery, MessageCommand } from '../../persistence/contract/inbox.ts';
import type { TaskChange, TaskQuery, TaskResult } from '../../persistence/contract/tasks.ts';
import { addKeptTargets } from '../../persistence/postgres/bulk-targets.ts';
import { type Ask, asking } from '../../persistence/postgres/host-requests.ts';
import type { Process } from '../../persistence/postgres/processes.ts';
import type { GroupField, Selection } from '../../persistence/query/filter.ts';
import { type AuditedChange, auditedRequest } from '../core/audited-request.ts';
import type { AuditNote, Session } from '../core/session.ts';
import {
  type InstanceQuery,
  type InstanceSource,
  type Located,
  type LocatedTask,
  OLDEST_FIRST,
  type SingleSource,
  type Survey,
  type TargetWriter,
} from './instance-source.ts';

/** The instances that one host keeps itself: in its memory, or in a store that only it can reach. */
export class HostSource implements SingleSource {
  readonly storage: 'host' = 'host';
  private readonly session: Session;
  private readonly process: Process;
  private readonly readTimeoutMs: number | undefined;
  private readonly commandTimeoutMs: number | undefined;

  constructor(session: Session, process: Process, timeouts: { readMs?: number; commandMs?: number } = {}) {
    this.session = session;
    this.process = process;
    this.readTimeoutMs = timeouts.readMs;
    this.commandTimeoutMs = timeouts.commandMs;
  }

  async search(query: InstanceQuery): Promise<readonly Located[]> {
    return (await this.survey(query)).items;
  }

  async survey(query: InstanceQuery, group?: GroupField): Promise<Survey> {
    const { items, count, groups } = await this.ask(this.readTimeoutMs)('search', { ...query, group });
    const located = items.map((instance) => ({ ...instance, storage: this.storage }));
    return { items: located, total: count, isExact: true, groups };
  }

  async count(selection: Selection): Promise<number> {
    return (await this.survey({ selection, order: OLDEST_FIRST, limit: 0 })).total;
  }

  async get(id: string): ReturnType<InstanceSource['get']> {
    const instance = await this.ask(this.readTimeoutMs)('get', { id });
    return instance && { instance, source: this };
  }

  command(ids: readonly string[], command: Command): Promise<CommandResult[]> {
    return this.ask(this.commandTimeoutMs)('command', { ids, command });
  }

  inbox(id: string, query: InboxQuery): Promise<InboxEntry[]> {
    return this.ask(this.readTimeoutMs)('inbox', { id, query });
  }

  commandMessage(id: string, command: MessageCommand): Promise<string | undefined> {
    return this.ask(this.commandTimeoutMs)('commandMessage', { id, command });
  }

  async tasks(query: TaskQuery): Promise<LocatedTask[]> {
    return (await this.ask(this.readTimeoutMs)('tasks', query)).map((task) => ({ ...task, source: this }));
  }

  changeTasks(ids: readonly string[], change: TaskChange): Promise<TaskResult[]> {
    return this.ask(this.commandTimeoutMs)('changeTasks', { ids, change });
  }

  async findTargets(selection: Selection): Promise<TargetWriter> {
    const found = await this.search({ selection, order: OLDEST_FIRST, limit: Number.MAX_SAFE_INTEGER });
    const targets = found.map(({ id }) => ({ id, processId: this.process.id }));
    return (sql, bulkId) => addKeptTargets(sql, bulkId, targets);
  }

  audited<Result>(
    note: AuditNote,
    change: (source: SingleSource) => Promise<Result>,
    outcomeOf: (result: Result) => AuditedChange,
  ): Promise<Result> {
    return auditedRequest(this.session, note, () => change(this), outcomeOf);
  }

  async hostFor(_service: string, _versions: readonly number[], timeoutMs?: number): Promise<Ask> {
    return this.ask(timeoutMs);
  }

  private ask(timeoutMs: number | undefined): Ask {
    return asking(this.session.sql, this.session.farm.keyring, [this.process], timeoutMs);
  }
}
