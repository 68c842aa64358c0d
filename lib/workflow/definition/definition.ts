import type { z } from 'zod';
import type { Activity, Correlation } from '../activity.ts';
import type { Query } from '../query.ts';
import { type Schedule, type ScheduleOf, scheduleOf } from '../schedule.ts';
import type { Operations } from '../typing.ts';
import type { Key } from '../values/key.ts';
import { sensitiveFields } from '../values/sensitive.ts';
import { readKeys } from './message-keys.ts';
import type { SoapOptions } from './soap-options.ts';
import { ancestorsOf, buildTree, type Node, ROOT_NAME } from './tree.ts';
import { VariablesSchema } from './variables.ts';

/** By the version that an instance comes from: what its variables become. */
type Conversions = Readonly<Record<number, (variables: Readonly<Record<string, unknown>>) => unknown>>;

/** It is written as a method, so that a service may give it the type of its own variables. */
type Title = { of(context: { vars: object }): string | undefined }['of'] | undefined;

interface DefinitionSource {
  readonly name: string;
  readonly version: number;
  readonly operations: Operations;
  readonly queries: Readonly<Record<string, Query<object>>>;
  readonly schedules: Readonly<Record<string, ScheduleOf<Operations>>>;
  readonly variables: z.ZodObject;
  readonly promote: readonly string[];
  readonly title?: Title;
  readonly soap?: SoapOptions | false;
  readonly migrateFrom: Conversions;
  readonly root: Activity;
}

/** One version of a service, ready for the interpreter. */
export class Definition {
  readonly name: string;
  readonly version: number;
  /** All that can be called, so the queries too. */
  readonly operations: Operations;
  readonly queries: ReadonlyMap<string, Query<object>>;
  readonly schedules: ReadonlyMap<string, Schedule>;
  /** The names of those that its steps have. */
  readonly limits: readonly string[];
  readonly hasTasks: boolean;
  readonly hasCompensables: boolean;
  readonly variables: VariablesSchema;
  readonly promoted: readonly string[];
  readonly title: Title;
  readonly sensitive: ReadonlySet<string>;
  readonly nodes: readonly Node[];
  readonly root: Node;
  readonly soap: SoapOptions | false | undefined;
  readonly migrateFrom: Conversions;
  private readonly byName: ReadonlyMap<string, Node>;

  constructor(source: DefinitionSource) {
    const { name, version, operations, queries, schedules, variables, promote, soap, migrateFrom, root } = source;
    this.name = name;
    this.version = version;
    this.operations = { ...operations, ...queries };
    this.queries = new Map(Object.entries(queries));
    this.schedules = new Map(Object.entries(schedules).map(([own, written]) => [own, scheduleOf(written)]));
    this.variables = new VariablesSchema(variables);
    this.promoted = promote;
    this.title = source.title;
    this.soap = soap;
    this.migrateFrom = migrateFrom;
    this.nodes = buildTree(root);
    this.byName = new Map(this.nodes.map((node) => [node.name, node]));
    this.root = this.node(ROOT_NAME);
    this.limits = [...new Set(this.nodes.flatMap(({ activity }) => activity.work?.limit ?? []))];
    this.hasCompensables = this.nodes.some(({ isInCompensable }) => isInCompensable);

    const called = this.nodes.flatMap(({ activity }) => activity.calls ?? []);
    const messages = [...Object.values(this.operations), ...called].flatMap(({ request, reply, faults = {} }) => [
      ['request', request] as const,
      ...(reply ? [['reply', reply] as const] : []),
      ...Object.values(faults).map((data) => ['data', data] as const),
    ]);
    const allVariables = [variables, ...this.nodes.flatMap(({ activity }) => activity.childVariables ?? [])];
    const answers = this.nodes.flatMap(({ activity: { answer } }) => (answer ? [['answer', answer] as const] : []));
    this.hasTasks = answers.length > 0;
    this.sensitive = sensitiveFields([
      ...allVariables.map((schema) => ['vars', schema] as const),
      ...messages,
      ...answers,
    ]);
  }

  find(name: string): Node | undefined {
    return this.byName.get(name);
  }

  node(name: string): Node {
    const node = this.find(name);
    if (!node) throw new Error(`Version ${this.version} of ${this.name} has no activity "${name}".`);
    return node;
  }

  /** Whether an instance can take the operation as its first message, and never again. */
  onlyStarts(operation: string): boolean {
    const [receive, another] = this.nodes.filter(({ activity }) => activity.receiver?.operation === operation);
    if (another || !receive?.activity.receiver?.createsInstance) return false;
    return !ancestorsOf(receive).some(({ activity }) => activity.repeats);
  }

  /** Those of the operation's receives, or that of the query. */
  correlationsOf(operation: string): Correlation[] {
    const correlatesOn = this.queries.get(operation)?.correlatesOn;
    if (!correlatesOn)
      return this.nodes.flatMap(({ activity: { receiver } }) => (receiver?.operation === operation ? [receiver] : []));
    const keysOf = (request: unknown): Key[] => readKeys(correlatesOn, request, this, operation, { request });
    return [{ operation, createsInstance: false, correlatesOn, initializes: {}, keysOf }];
  }
}
