import type { Problem } from '../../wire/problem.ts';
import type { MovePlan } from '../../workflow/change/move-plan.ts';
import type { Json } from '../../workflow/values/masking.ts';
import type { GroupField, Order, Selection } from '../query/filter.ts';
import type { Command, CommandResult } from './commands.ts';
import type { InboxEntry, InboxQuery, MessageCommand } from './inbox.ts';
import type { InstanceSummary, StoredInstance } from './instance.ts';
import type { StoredTask, TaskChange, TaskQuery, TaskResult } from './tasks.ts';

/** A change of where an instance stands, or under which version. */
export type Repair =
  | { readonly name: 'migrate'; readonly version: number }
  | { readonly name: 'skip'; readonly activity: string; readonly variables?: Readonly<Record<string, Json>> }
  | { readonly name: 'move'; readonly to: string };

export interface RepairResult extends Partial<MovePlan> {
  readonly id: string;
  /** Why it cannot be done. Empty if it has been or, in a dry run, could be. */
  readonly obstacles: readonly string[];
  /** Of a skip: how many runs of the activity count as done, and the variables that it sets, masked. */
  readonly runs?: number;
  readonly variables?: Json;
}

export interface ForwardedSend {
  readonly service: string;
  readonly operation: string;
  readonly body: unknown;
  /** The service that sends. */
  readonly sender: string;
  readonly idempotencyKey: string;
  readonly traceparent: string;
  readonly tracestate?: string;
}

export interface TaskAnswer {
  readonly service: string;
  readonly instanceId: string;
  readonly taskId: string;
  /** In its JSON form. */
  readonly answer: Json;
  /** The person whose answer it is, and whoever has sent it in their place. */
  readonly by: string;
  readonly sentBy?: string;
}

/** Only `saved` has changed anything. A message is for the person who has answered. */
export type AnswerOutcome =
  | { readonly kind: 'saved' | 'closed' | 'suspended' | 'busy' | 'unavailable' | 'failed' }
  | { readonly kind: 'invalid'; readonly path: readonly string[]; readonly message: string }
  | { readonly kind: 'refused'; readonly code: string; readonly message: string };

/** All that a console or another host can ask of a host: what needs the author's code, or the host's own memory. */
export interface HostRequests {
  /** Among the instances that the host keeps itself. */
  search(input: { selection: Selection; order: Order; limit: number; group?: GroupField }): Promise<{
    items: InstanceSummary[];
    count: number;
    groups: { value: string; count: number }[];
  }>;
  get(input: { id: string }): Promise<StoredInstance | undefined>;
  command(input: { ids: readonly string[]; command: Command }): Promise<CommandResult[]>;
  inbox(input: { id: string; query: InboxQuery }): Promise<InboxEntry[]>;
  commandMessage(input: { id: string; command: MessageCommand }): Promise<string | undefined>;
  tasks(input: TaskQuery): Promise<StoredTask[]>;
  changeTasks(input: { ids: readonly string[]; change: TaskChange }): Promise<TaskResult[]>;

  /** For any instance that the host can run. */
  answerTask(input: TaskAnswer): Promise<AnswerOutcome>;
  repair(input: {
    service: string;
    /** With a revision, an instance that has changed since is refused. */
    targets: readonly { id: string; revision?: number }[];
    repair: Repair;
    dryRun: boolean;
    by: string;
    reason: string;
  }): Promise<RepairResult[]>;
  /** `revision` is the one that the operator was looking at. */
  editVariables(input: {
    service: string;
    id: string;
    revision: number;
    changes: Record<string, Json>;
    dryRun: boolean;
  }): Promise<{
    before: Json;
    after: Json;
  }>;
  fireTimer(input: { service: string; id: string; frame: number }): Promise<void>;
  call(input: { service: string; operation: string; request: Json; caller: string; instanceId?: string }): Promise<{
    status: number;
    instanceId: string | undefined;
    body: Json;
  }>;
  /** From a host that shares out the children which it has started. */
  wake(input: { service: string; ids: readonly string[] }): Promise<void>;
  /** From a workflow on a host that does not have the service. */
  send(input: ForwardedSend): Promise<{ reply: string | undefined } | { problem: Problem }>;
}

export type HostRequestName = keyof HostRequests;

export interface HostRequest {
  readonly name: HostRequestName;
  readonly input: unknown;
}

export type HostAnswer = { readonly result: unknown } | { readonly refusal: string };

/** Its message leaves the server's name out, since not everyone who reads it may know that. */
export class HostSilent extends Error {
  override readonly name: string = 'HostSilent';
  readonly server: string;

  constructor(server: string, message: string) {
    super(message);
    this.server = server;
  }
}

/** The host understood the request, and will not do it. */
export class HostRefused extends Error {
  override readonly name: string = 'HostRefused';
}
