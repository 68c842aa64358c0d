import { sqlIn } from '../../db/prisma.ts';
import type { Sql } from '../../db/sql.ts';
import { type Command, type CommandResult, commandBehind } from '../../persistence/contract/commands.ts';
import type { InboxEntry, InboxQuery, MessageCommand } from '../../persistence/contract/inbox.ts';
import type { StoredInstance } from '../../persistence/contract/instance.ts';
import type { StatusCount } from '../../persistence/contract/store.ts';
import type { TaskChange, TaskQuery, TaskResult } from '../../persistence/contract/tasks.ts';
import { addStoredTargets } from '../../persistence/postgres/bulk-targets.ts';
import { commandInstances } from '../../persistence/postgres/commands.ts';
import {
  COUNT_LIMIT,
  countInstances,
  type FaultGroup,
  groupFaults,
  groupInstances,
  longestOverdue,
  surveyInstances,
} from '../../persistence/postgres/counts.ts';
import { type Ask, asking } from '../../persistence/postgres/host-requests.ts';
import { commandMessage, readInbox } from '../../persistence/postgres/inbox.ts';
import { appendToOutbox } from '../../persistence/postgres/outbox.ts';
import { searchInstances } from '../../persistence/postgres/search.ts';
import { getInstances } from '../../persistence/postgres/store.ts';
import { changeTasks, findTasks } from '../../persistence/postgres/tasks.ts';
import { TermIndex } from '../../persistence/postgres/terms/term-index.ts';
import { statusTotals } from '../../persistence/postgres/totals.ts';
import type { GroupField, Selection } from '../../persistence/query/filter.ts';
import { scopeOf } from '../../settings/scope.ts';
import { recordCommand } from '../../tracking/command-records.ts';
import { writeLine } from '../../tracking/entry.ts';
import { Recorder } from '../../tracking/recorder.ts';
import type { AuditedChange } from '../core/audited-request.ts';
import { AdminError } from '../core/errors.ts';
import type { AuditNote, Session } from '../core/session.ts';
import type {
  Group,
  InstanceQuery,
  InstanceSource,
  Located,
  LocatedTask,
  SingleSource,
  Survey,
  TargetWriter,
} from './instance-source.ts';

/** `ids` lists all that match, if they are few. */
type Tally = Omit<Survey, 'items'> & { readonly ids?: string[] };

/** The instances in the persistence database. */
export class DatabaseSource implements SingleSource {
  readonly storage: 'database' = 'database';
  private readonly session: Session;
  private readonly sql: Sql;

  /** Pass `sql` to work inside a transaction. */
  constructor(session: Session, sql: Sql = session.sql) {
    this.session = session;
    this.sql = sql;
  }

  async search({ selection, order, limit }: InstanceQuery): Promise<Located[]> {
    const index = await this.indexFor(selection);
    const found = (await index?.search(order, limit)) ?? (await searchInstances(this.sql, selection, order, limit));
    return found.map((instance) => ({ ...instance, storage: this.storage }));
  }

  async survey({ selection, ...page }: InstanceQuery, group?: GroupField): Promise<Survey> {
    const { ids = selection.ids, ...tally } = await this.tally(selection, group);
    return { ...tally, items: await this.search({ ...page, selection: { ...selection, ids } }) };
  }

  count(selection: Selection, limit: number | null = null): Promise<number> {
    return countInstances(this.sql, selection, limit);
  }

  async get(id: string): ReturnType<InstanceSource['get']> {
    const [instance] = await this.getAll([id]);
    return instance && { instance, source: this };
  }

  getAll(ids: readonly string[]): Promise<StoredInstance[]> {
    return getInstances(this.sql, this.session.farm.keyring, ids);
  }

  /** Also writes the commands' tracking records, which in a transaction commit with them. */
  async command(ids: readonly string[], command: Command): Promise<CommandResult[]> {
    const [settings, catalogue] = [await this.session.settings(), await this.session.catalogue()];
    const scopes = new Map(catalogue.map((service) => [service.name, scopeOf(service)]));
    const results = await commandInstances(this.sql, ids, command);

    const entries = results.flatMap((result) => {
      const { id, service, server } = result.instance;
      const level = settings.resolve('monitoring', scopes.get(service) ?? 'farm', server).value;
      const origin = {
        service,
        server,
        ids: this.session.farm.ids,
        sensitive: new Set<string>(),
        now: () => command.at,
        level: () => level,
      };
      return recordCommand(new Recorder(origin, id), commandBehind(result, command), result);
    });
    await appendToOutbox(this.sql, entries.map(writeLine));
    return results;
  }

  inbox(id: string, query: InboxQuery): Promise<InboxEntry[]> {
    return readInbox(this.sql, this.session.farm.keyring, id, query);
  }

  commandMessage(id: string, command: MessageCommand): Promise<string | undefined> {
    return commandMessage(this.sql, id, command);
  }

  async tasks(query: TaskQuery): Promise<LocatedTask[]> {
    return (await findTasks(this.sql, query)).map((task) => ({ ...task, source: this }));
  }

  changeTasks(ids: readonly string[], change: TaskChange): Promise<TaskResult[]> {
    return changeTasks(this.sql, ids, change);
  }

  /** Like a command, but it leaves no tracking record, since those are erased too. */
  async erase(id: string, erasure: Command): Promise<void> {
    await commandInstances(this.sql, [id], erasure);
  }

  async findTargets(selection: Selection): Promise<TargetWriter> {
    return (sql, bulkId) => addStoredTargets(sql, bulkId, selection);
  }

  async audited<Result>(
    note: AuditNote,
    change: (source: SingleSource) => Promise<Result>,
    outcomeOf: (result: Result) => AuditedChange,
  ): Promise<Result> {
    const { session } = this;
    // Read before the transaction, which must not wait for a second connection while it holds one.
    await Promise.all([session.settings(), session.catalogue()]);
    return session.change(async (transaction, audit) => {
      const result = await change(new DatabaseSource(session, sqlIn(transaction)));
      await audit({ ...note, ...outcomeOf(result) });
      return result;
    });
  }

  async hostFor(service: string, versions: readonly number[], timeoutMs?: number): Promise<Ask> {
    const processes = await this.session.hosts(service, versions);
    const wanted = versions.length > 0 ? `version ${[...new Set(versions)].join(' and ')} of ${service}` : service;
    if (processes.length === 0)
      throw new AdminError('host-unavailable', `This needs a running host with ${wanted}, and there is none.`);
    return asking(this.session.sql, this.session.farm.keyring, processes, timeoutMs);
  }

  totals(server?: string): Promise<StatusCount[]> {
    return statusTotals(this.sql, server);
  }

  async groups(selection: Selection, field: GroupField | undefined): Promise<Group[]> {
    if (!field) return [];
    const index = await this.indexFor(selection);
    return (await index?.groups(field)) ?? groupInstances(this.sql, selection, field);
  }

  faults(selection: Selection): Promise<FaultGroup[]> {
    return groupFaults(this.sql, selection);
  }

  /** In seconds. */
  longestOverdue(services: readonly string[]): Promise<number> {
    return longestOverdue(this.sql, services);
  }

  /** It takes connections of its own, which a transaction must not wait for. */
  private async indexFor(selection: Selection): Promise<TermIndex | undefined> {
    return this.sql === this.session.sql ? TermIndex.open(this.session.farm.persistence, selection) : undefined;
  }

  private async countUpToLimit(selection: Selection): ReturnType<typeof surveyInstances> {
    const index = await this.indexFor(selection);
    return (await index?.tally()) ?? surveyInstances(this.sql, selection);
  }

  /** A filter on only services, versions and statuses is counted from the running totals. Any other filter is counted, up to a limit. */
  private async tally(selection: Selection, group: GroupField | undefined): Promise<Tally> {
    const { services, status, version, ...others } = selection;
    if (Object.values(others).some((value) => value !== undefined)) {
      const [{ count, ids }, groups] = await Promise.all([
        this.countUpToLimit(selection),
        this.groups(selection, group),
      ]);
      return { total: Math.min(count, COUNT_LIMIT), isExact: count <= COUNT_LIMIT, groups, ids: ids ?? undefined };
    }

    const wanted = new Set(services);
    const totals = (await this.totals()).filter(
      (total) =>
        wanted.has(total.service) &&
        (status?.includes(total.status) ?? true) &&
        (version ?? total.version) === total.version,
    );
    const isInTotals = group === 'service' || group === 'version' || group === 'status';
    return {
      total: totals.reduce((sum, { count }) => sum + count, 0),
      isExact: true,
      groups: isInTotals
        ? totals.map((total) => ({ value: String(total[group]), count: total.count }))
        : await this.groups(selection, group),
    };
  }
}
