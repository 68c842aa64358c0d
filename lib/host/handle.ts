import { type CallOptions, type Client, clientOver } from '../client/typed.ts';
import type { CommandName } from '../persistence/contract/commands.ts';
import type { Repair } from '../persistence/contract/host-requests.ts';
import { type InstanceSummary, UNFINISHED } from '../persistence/contract/instance.ts';
import type { ScheduleRun } from '../persistence/contract/schedules.ts';
import { type ListQuery, pagesOf } from '../persistence/contract/store.ts';
import { refusal } from '../wire/call-error.ts';
import { type Variables, variablesOf } from '../workflow/interpreter/snapshot.ts';
import { readSnapshot } from '../workflow/interpreter/state-format.ts';
import type { Contract } from '../workflow/service.ts';
import type { Operations } from '../workflow/typing.ts';
import { type Key, typedKey } from '../workflow/values/key.ts';
import type { Engine } from './engine.ts';
import { answerTask, openTasks, type Task, type TaskFilter } from './task-handle.ts';

export interface Instance extends InstanceSummary {
  readonly variables: Variables;
  readonly keys: readonly Key[];
}

/** What a program can do with a host that runs inside it. */
export class HostHandle {
  protected readonly engine: Engine;

  constructor(engine: Engine) {
    this.engine = engine;
  }

  /** Calls a service of this host, with no HTTP in between. */
  client<Declared extends Operations>(contract: Contract<Declared>, caller?: string): Client<Declared> {
    return clientOver(contract, async (operation, body, { idempotencyKey, traceparent }: CallOptions) => {
      const service = this.engine.services.get(contract.name);
      if (!service) throw refusal('address-not-found', `${contract.name} is not in this host's config.`);
      return this.engine.dispatcher.dispatch({
        service,
        operation,
        body: JSON.parse(JSON.stringify(body)),
        caller,
        idempotencyKey,
        traceparent,
      });
    });
  }

  /** The unfinished instances in this host's memory. */
  async loadedInstances(): Promise<InstanceSummary[]> {
    const { stores, services, turns } = this.engine;
    const ids = [
      ...Array.from(services, ({ idleInstances }) => idleInstances.ids()).flat(),
      ...Array.from(turns, ({ instance }) => instance.id),
    ];
    const query = { statuses: UNFINISHED, limit: Number.MAX_SAFE_INTEGER };
    const cached = await Promise.all(stores.durable.map((store) => store.list({ ...query, ids })));
    return [...cached.flat(), ...(await stores.memory.list(query))];
  }

  /** Every instance in the host's stores that matches, newest first within each store. */
  async *storedInstances({
    key,
    ...query
  }: Pick<ListQuery, 'services' | 'statuses' | 'key'> = {}): AsyncGenerator<InstanceSummary> {
    for (const store of this.engine.stores.all) {
      for await (const page of pagesOf(store, { ...query, key: key && typedKey(key) })) yield* page;
    }
  }

  /** As it was last saved, with nothing masked. */
  async instance(id: string): Promise<Instance | undefined> {
    const [found] = (await Promise.all(this.engine.stores.all.map((store) => store.get([id])))).flat();
    if (!found) return undefined;
    const { state, ...instance } = found;
    return { ...instance, variables: variablesOf(readSnapshot(state)) };
  }

  /** The open ones, oldest first. */
  tasks(filter: TaskFilter = {}): Promise<Task[]> {
    return openTasks(this.engine, filter);
  }

  /** Answers a task as that person. Rejects with a `CallError` if the answer is not taken. */
  answer(taskId: string, answer: object, by: string): Promise<void> {
    return answerTask(this.engine, taskId, answer, by);
  }

  /** What has become of a schedule's occurrences, the latest first. */
  scheduleRuns({ name: service }: Contract, name: string, limit = 100): Promise<ScheduleRun[]> {
    return this.engine.books.schedules.runs({ service, name }, limit);
  }

  /** Throws if the instance does not exist, or its status does not allow the command. */
  async command(id: string, name: CommandName, reason = ''): Promise<void> {
    const command = { name, reason, by: 'the hosting program', at: this.engine.clock.now() };
    const [result] = await this.engine.commander.command(this.engine.stores.all, [id], command);
    if (!result) throw new Error(`There is no instance ${id}.`);
    if (result.ruling.outcome === 'refused') throw new Error(`Cannot ${name} the instance ${id}. ${result.ruling.why}`);
  }

  /** Migrates the instance, skips an activity or moves it, as an operator would. Throws the cause if that is refused. */
  async repair(id: string, repair: Repair): Promise<void> {
    const { service } = (await this.instance(id)) ?? {};
    if (!service) throw new Error(`There is no instance ${id}.`);
    const request = { service, targets: [{ id }], repair, dryRun: false, by: 'the hosting program', reason: '' };
    const [{ obstacles = [] } = {}] = await this.engine.requests.repair(request);
    if (obstacles.length > 0) throw new Error(`The instance ${id} cannot be repaired so. ${obstacles.join(' ')}`);
  }
}
