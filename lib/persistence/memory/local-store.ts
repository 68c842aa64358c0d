import { timeOfId } from '../../db/ids.ts';
import type { Key } from '../../workflow/values/key.ts';
import { type Command, type CommandResult, commandOfParent, ruleOn } from '../contract/commands.ts';
import type { Effect, NewInstance } from '../contract/effects.ts';
import type { InboxEntry, InboxQuery, MessageCommand, Posting, PostResult } from '../contract/inbox.ts';
import { refusalOf, reportArrival } from '../contract/inbox.ts';
import { type InstanceSummary, isFinished, NO_VERSION, type StoredInstance } from '../contract/instance.ts';
import { controlAfter } from '../contract/save-rules.ts';
import type * as contract from '../contract/store.ts';
import type { StoredTask, TaskChange, TaskQuery, TaskResult } from '../contract/tasks.ts';
import { InstanceTable, type TableOptions } from './instance-table.ts';
import { LocalLimitBook, LocalScheduleBook } from './local-books.ts';
import { entriesOf, isFullFor, withArrival, withInboxChanged } from './local-inbox.ts';
import { LocalReservations } from './local-reservations.ts';
import { changeTasks, findTasks, tasksAfter, tasksWithdrawn } from './local-tasks.ts';
import { blankInstance, type ShelvedInstance, summaryOf } from './shelf.ts';

/** The kinds of effect that change only the instance which is saved. */
const OWN_EFFECTS: readonly Effect['kind'][] = ['inbox', 'limit-waits', 'tasks', 'resume'];

interface LocalStoreOptions extends TableOptions {
  readonly server?: string;
}

/** A store that one process has to itself, with every instance in memory. */
export class LocalStore implements contract.InstanceStore {
  readonly books: contract.Books = { limits: new LocalLimitBook(), schedules: new LocalScheduleBook() };
  protected readonly table: InstanceTable;
  private readonly reservations: LocalReservations;
  private readonly server: string;
  private readonly claims = new Map<string, string>();

  constructor(options: LocalStoreOptions = {}) {
    this.table = new InstanceTable(options);
    this.reservations = new LocalReservations(this.table);
    this.server = options.server ?? '';
    this.finishEffects();
  }

  /** Whether an instance here has this key, finished or not. */
  knows(service: string, key: Key): boolean {
    return this.table.find({ service, key }) !== undefined;
  }

  knowsAnswer(id: string): boolean {
    return this.reservations.knows(id);
  }

  unfinishedCount(service?: string): number {
    const totals = this.table
      .counts()
      .filter((total) => !isFinished(total.status) && (service ?? total.service) === total.service);
    return totals.reduce((sum, { count }) => sum + count, 0);
  }

  async reserve(reservation: contract.Reservation): Promise<contract.ReserveResult> {
    return this.reservations.reserve(reservation);
  }

  async claim({ target, token, cached }: contract.ClaimRequest): Promise<contract.ClaimResult> {
    this.finishEffects();
    const instance = this.table.find(target);
    if (!instance) return { kind: 'missing' };

    const { id, version, revision, wakeAt, suspension, cancelRequested, arrivals, parentId, inbox } = instance;
    if (isFinished(instance.status)) return { kind: 'finished', id, version };
    if (this.claims.has(id)) return { kind: 'busy', id, version };

    this.claims.set(id, token);
    return {
      ...{ kind: 'claimed', id, version, revision, wakeAt, cancelRequested, arrivals },
      state: cached?.id === id && cached.revision === revision ? undefined : instance.state,
      suspended: suspension !== undefined,
      crashes: 0,
      parent: parentId ? { id: parentId, service: this.table.get(parentId)?.service ?? '' } : undefined,
      inboxBeginsAfter: (inbox.find(({ isSetAside }) => !isSetAside)?.position ?? arrivals + 1) - 1,
    };
  }

  async read(request: contract.ReadRequest): Promise<contract.LastSave | undefined> {
    const instance = this.table.find(request);
    return instance && { id: instance.id, version: instance.version, status: instance.status, state: instance.state };
  }

  async commit(save: contract.Save): Promise<contract.CommitResult> {
    this.finishEffects();
    const { id, service, answer, newKeys } = save;
    const was = this.table.get(id);
    const holdsClaim =
      save.revision === 0 ? !was : this.claims.get(id) === save.token && was?.revision === save.revision;
    if (!holdsClaim || !this.reservations.holds(answer)) return { kind: 'lost' };

    const taken = newKeys.find((key) => {
      const owner = this.table.find({ service, key });
      return owner && owner.id !== id && !isFinished(owner.status);
    });
    if (taken) return { kind: 'duplicate-key', key: taken };

    const instance = this.afterSave(was, save);
    const resume = save.effects?.find((effect) => effect.kind === 'resume');
    const ruling = resume && ruleOn(resume.command, instance, save.keepsClaim);
    const control = ruling?.outcome === 'changed' ? ruling.control : undefined;
    this.reservations.answer(was, answer, (answers) => this.table.put({ ...instance, ...control, answers }, newKeys));
    if (save.keepsClaim) this.claims.set(id, save.token);
    else this.claims.delete(id);

    const terminated = this.finishEffects();
    return {
      kind: 'saved',
      suspendRequested: instance.suspension !== undefined,
      cancelRequested: instance.cancelRequested,
      ...(instance.arrivals > save.inboxReadTo && { arrivals: instance.arrivals }),
      ...(terminated.length > 0 && { terminated }),
      ...(ruling && { resumed: { instance: summaryOf(instance), ruling } }),
    };
  }

  async start(instances: readonly NewInstance[]): Promise<void> {
    for (const instance of instances) this.create(instance, undefined);
  }

  async release(release: contract.Release): Promise<void> {
    if ('reservation' in release) return this.reservations.release(release);
    const instance = this.table.find(release.target);
    if (!instance || this.claims.get(instance.id) !== release.token) return;

    const suspension = instance.suspension ?? release.suspension;
    if (suspension && instance.status !== 'suspended')
      this.table.put({ ...instance, status: 'suspended', suspension, updatedAt: this.table.now() });
    this.claims.delete(instance.id);
  }

  async due(versions: readonly contract.VersionId[], until: number, limit: number): Promise<contract.DueInstance[]> {
    this.finishEffects();
    const canWake = this.wakeableOf(versions);
    const due: contract.DueInstance[] = [];
    for (const instance of this.table.all()) {
      const { id, service, wakeAt } = instance;
      if (wakeAt !== undefined && wakeAt <= until && canWake(instance)) due.push({ id, service, wakeAt });
    }
    return due.sort((a, b) => a.wakeAt - b.wakeAt).slice(0, limit);
  }

  async queued(
    limit: string,
    versions: readonly contract.VersionId[],
    most: number,
  ): Promise<contract.QueuedInstance[]> {
    const canWake = this.wakeableOf(versions);
    const queued: contract.QueuedInstance[] = [];
    for (const id of this.table.queued) {
      const instance = this.table.get(id);
      const wait = instance?.limitWaits?.find((own) => own.limit === limit);
      if (instance && wait && canWake(instance))
        queued.push({ id, service: instance.service, version: instance.version, since: wait.since, count: wait.count });
    }
    return queued.sort((a, b) => a.since - b.since || (a.id < b.id ? -1 : 1)).slice(0, most);
  }

  async get(ids: readonly string[]): Promise<StoredInstance[]> {
    return ids
      .flatMap((id) => this.table.get(id) ?? [])
      .map((instance) => ({ ...summaryOf(instance), state: instance.state, keys: this.table.keysOwnedBy(instance) }));
  }

  async list({ services, statuses, ids, key, before, limit }: contract.ListQuery): Promise<InstanceSummary[]> {
    const candidates = ids?.flatMap((id) => this.table.get(id) ?? []) ?? [...this.table.all()];
    return candidates
      .filter(
        ({ id, service, status }) =>
          (services?.includes(service) ?? true) && (statuses?.includes(status) ?? true) && (!before || id < before),
      )
      .filter((instance) => key === undefined || this.table.keysOwnedBy(instance).some(({ value }) => value === key))
      .sort((a, b) => (a.id < b.id ? 1 : -1))
      .slice(0, limit)
      .map(summaryOf);
  }

  async count(): Promise<contract.StatusCount[]> {
    return this.table.counts();
  }

  async command(ids: readonly string[], command: Command): Promise<CommandResult[]> {
    this.finishEffects();
    const results = this.applyCommand(ids, command);
    for (const instance of command.erasesReplies ? ids.flatMap((id) => this.table.getDeleted(id) ?? []) : [])
      this.table.put({ ...instance, answers: instance.answers.map((answer) => ({ ...answer, reply: undefined })) });
    return [...results, ...this.finishEffects()];
  }

  async post(posting: Posting): Promise<PostResult> {
    const { id, at, content, answer } = posting;
    const was = this.table.get(id);
    if (!was || isFinished(was.status)) return 'finished';
    if (!this.reservations.holds(answer)) return 'lost';
    if (isFullFor(was, posting)) return 'full';

    const instance = withArrival(was, { kind: 'message', at, content });
    this.reservations.answer(was, answer, (answers) => this.table.put({ ...instance, answers }));
    return 'posted';
  }

  async inbox(id: string, query: InboxQuery): Promise<InboxEntry[]> {
    const instance = this.table.get(id);
    return instance ? entriesOf(instance, query) : [];
  }

  async commandMessage(id: string, command: MessageCommand): Promise<string | undefined> {
    const { name, position, at } = command;
    const instance = this.table.get(id);
    const message = instance?.inbox.find((entry) => entry.position === position && entry.kind === 'message');
    const refusal = refusalOf(command, instance?.status, message && { isSetAside: message.isSetAside ?? false });
    if (refusal !== undefined || !instance || !message) return refusal;

    const without = withInboxChanged(instance, { removed: [position] });
    const again = { kind: 'message', at, content: message.content, isEarly: true } as const;
    this.table.put(name === 'deliver' ? withArrival(without, again) : without);
    return undefined;
  }

  async tasks(query: TaskQuery): Promise<StoredTask[]> {
    return findTasks(this.table, query);
  }

  async changeTasks(ids: readonly string[], change: TaskChange): Promise<TaskResult[]> {
    return changeTasks(this.table, ids, change);
  }

  async shapes(services: readonly string[]): Promise<contract.StoredShape[]> {
    return this.table.shapes().filter(({ service }) => services.includes(service));
  }

  async addShapes(shapes: readonly contract.StoredShape[]): Promise<void> {
    for (const shape of shapes) this.table.addShape(shape);
  }

  private wakeableOf(versions: readonly contract.VersionId[]): (instance: ShelvedInstance) => boolean {
    const wanted = new Set(versions.map(({ service, version }) => `${service} ${version}`));
    return ({ id, service, version, status }) =>
      status !== 'suspended' && !this.claims.has(id) && wanted.has(`${service} ${version}`);
  }

  private create({ id, service, state, start }: NewInstance, parentId: string | undefined): void {
    const fields = { service, state, version: NO_VERSION, revision: 1, parentId, server: this.server };
    this.table.put(withArrival({ ...blankInstance(id, timeOfId(id)), ...fields, status: 'idle' }, start));
  }

  private afterSave(was: ShelvedInstance | undefined, save: contract.Save): ShelvedInstance {
    const { id, service, version, state, waiting, promoted, effects = [] } = save;
    const now = this.table.now();
    const onOthers = effects.filter(({ kind }) => !OWN_EFFECTS.includes(kind));
    const before = was ?? blankInstance(id, timeOfId(id));
    const limitWaits = effects.find((effect) => effect.kind === 'limit-waits')?.waits ?? was?.limitWaits;
    const instance: ShelvedInstance = {
      ...before,
      ...{ service, version, state, waiting, promoted, title: save.title ?? before.title },
      ...controlAfter(save, was, now),
      revision: save.revision + 1,
      server: this.server,
      updatedAt: now,
      keys: [...(was?.keys ?? []), ...save.newKeys.filter((key) => this.table.find({ service, key })?.id !== id)],
      tasks: tasksAfter(
        before,
        effects.find((effect) => effect.kind === 'tasks'),
      ),
      limitWaits: limitWaits?.length ? limitWaits : undefined,
      unfinishedEffects: onOthers.length > 0 ? onOthers : undefined,
    };
    return withInboxChanged(
      instance,
      effects.find((effect) => effect.kind === 'inbox'),
    );
  }

  private applyCommand(ids: readonly string[], command: Command): CommandResult[] {
    return [...new Set(ids)]
      .flatMap((id) => this.table.get(id) ?? [])
      .map((instance) => {
        const ruling = ruleOn(command, instance, this.claims.has(instance.id));
        if (ruling.outcome === 'deleted') this.table.delete(instance);
        if (ruling.outcome === 'changed') {
          const changed = { ...instance, ...ruling.control, updatedAt: command.at };
          this.table.put(isFinished(changed.status) ? this.terminated(changed, command.at) : changed);
          if (ruling.revokesClaim) this.claims.delete(instance.id);
        }
        return { instance: summaryOf(instance), ruling };
      });
  }

  private terminated(instance: ShelvedInstance, at: number): ShelvedInstance {
    const { id, parentId, revision } = instance;
    const ids = this.table.unfinishedChildrenOf(id);
    const effects: Effect[] = [];
    if (ids.length > 0) effects.push({ kind: 'end-children', command: 'terminate', ids, at });
    if (parentId)
      effects.push({ kind: 'report', parentId, report: reportArrival({ childId: id, ending: 'terminated' }, at) });
    const unfinishedEffects = effects.length > 0 ? effects : undefined;
    return withInboxChanged({
      ...instance,
      revision: revision + 1,
      waiting: [],
      limitWaits: undefined,
      tasks: tasksWithdrawn(instance, at),
      unfinishedEffects,
    });
  }

  /**
   * A shelf writes one instance at a time. So what a save does to others is written with it, then done, and then struck
   * out. After a crash it is done again, which changes nothing twice. Returns the results of the terminations.
   */
  private finishEffects(): CommandResult[] {
    const terminated: CommandResult[][] = [];
    for (const id of this.table.withEffects) {
      for (const effect of this.table.get(id)?.unfinishedEffects ?? []) terminated.push(this.applyEffect(id, effect));
      const instance = this.table.get(id);
      if (instance) this.table.put({ ...instance, unfinishedEffects: undefined });
    }
    return terminated.flat().map((result) => ({ ...result, isDescendant: true }));
  }

  private applyEffect(savedId: string, effect: Effect): CommandResult[] {
    if (effect.kind === 'start-child' && !this.table.get(effect.id)) {
      this.create(effect, savedId);
    } else if (effect.kind === 'report') {
      const parent = this.table.get(effect.parentId);
      if (parent && !isFinished(parent.status)) this.table.put(withArrival(parent, effect.report));
    } else if (effect.kind === 'end-children') {
      const results = this.applyCommand(effect.ids, commandOfParent(effect.command, effect.at));
      if (effect.command === 'terminate') return results;
    }
    return [];
  }
}
