import { z } from 'zod';
import type { Graph, KeyReaders } from '../activity.ts';
import type { Definition } from './definition.ts';
import type { Slot } from './slot.ts';
import type { SoapOptions } from './soap-options.ts';
import type { Node } from './tree.ts';

export type JsonSchema = z.core.JSONSchema.BaseSchema;

export interface ActivityOutline {
  readonly name: string;
  /** Its author has given it that name. */
  readonly isNamed: boolean;
  readonly kind: string;
  readonly slot: Slot;
  /** Its slot as a text that is unique among its siblings. */
  readonly role: string;
  readonly caption?: string;
  readonly operation?: string;
  readonly graph?: Graph;
  readonly concurrency?: number;
  readonly limit?: string;
  /** Of a task. */
  readonly answer?: JsonSchema;
  readonly children: readonly ActivityOutline[];
}

export interface KeyOutline {
  readonly name: string;
  /** Whether it leads the message to its instance, or is given to the instance. */
  readonly use: 'finds' | 'sets';
  /** The field of the message that it is, if a function takes just that. */
  readonly field?: string;
  /** Absent if a function reads it. */
  readonly query?: string;
  readonly namespaces?: Readonly<Record<string, string>>;
}

export interface OperationOutline {
  readonly request: JsonSchema;
  readonly reply?: JsonSchema;
  readonly faults: Readonly<Record<string, JsonSchema>>;
  readonly createsInstance: boolean;
  readonly isQuery?: true;
  readonly isEarly?: true;
  /** The names of the keys that lead its messages to an instance. */
  readonly keys: readonly string[];
  readonly keyUses: readonly KeyOutline[];
}

/** A definition without its code: all that the console, OpenAPI and shapes know of it. */
export interface Outline {
  readonly tree: ActivityOutline;
  readonly operations: Readonly<Record<string, OperationOutline>>;
  readonly variables: JsonSchema;
  readonly promoted: readonly string[];
  readonly sensitive: readonly string[];
  readonly soap?: SoapOptions | false;
  /** By activity, the code of its condition or of its list of items. It is no part of a shape. */
  readonly conditions?: Readonly<Record<string, string>> | undefined;
}

export function outlineOf(definition: Definition): Outline {
  const operations = Object.entries(definition.operations).map(([name, { request, reply, faults = {}, early }]) => {
    const correlations = definition.correlationsOf(name);
    const outline: OperationOutline = {
      request: jsonSchemaOf(request),
      reply: reply && jsonSchemaOf(reply),
      faults: Object.fromEntries(Object.entries(faults).map(([code, data]) => [code, jsonSchemaOf(data)])),
      createsInstance: correlations.some((each) => each.createsInstance),
      isQuery: definition.queries.has(name) || undefined,
      isEarly: early || undefined,
      keys: [...new Set(correlations.flatMap((each) => Object.keys(each.correlatesOn)))],
      keyUses: distinct(
        correlations.flatMap((each) => [
          ...outlineKeys(each.correlatesOn, 'finds'),
          ...outlineKeys(each.initializes, 'sets'),
        ]),
      ),
    };
    return [name, outline] as const;
  });

  return {
    tree: outlineActivity(definition.root),
    operations: Object.fromEntries(operations),
    variables: jsonSchemaOf(definition.variables.schema),
    promoted: definition.promoted,
    sensitive: [...definition.sensitive],
    soap: definition.soap,
    conditions: Object.fromEntries(
      definition.nodes.flatMap(({ name, activity: { condition, items } }) =>
        expressionOf(condition ?? items).map((text) => [name, text]),
      ),
    ),
  };
}

export function flattenOutline(activity: ActivityOutline): ActivityOutline[] {
  return [activity, ...activity.children.flatMap(flattenOutline)];
}

/** What a diagram knows a state, or a flowchart's node, by. */
export function placeIdOf(graph: string, place: string): string {
  return `${graph} [${place}]`;
}

/** The names of the limits that its steps have. */
export function limitsOf({ tree }: Outline): string[] {
  return [...new Set(flattenOutline(tree).flatMap(({ limit }) => limit ?? []))];
}

function outlineActivity({ name, slot, role, activity, children }: Node): ActivityOutline {
  const { kind, caption, graph, receiver, concurrency, work, answer } = activity;
  const isNamed = activity.name !== undefined;
  const inner = Array.from(children.values(), outlineActivity);
  return {
    name,
    isNamed,
    kind,
    slot,
    role,
    caption,
    operation: receiver?.operation,
    graph,
    concurrency,
    limit: work?.limit,
    answer: answer && jsonSchemaOf(answer),
    children: inner,
  };
}

/** What an arrow function of one expression returns. A longer function is not quoted. */
function expressionOf(code: unknown): string[] {
  const [, expression] = /^(?:\([^()]*\)|\w+)\s*=>\s*([^\s{].*)$/s.exec(String(code)) ?? [];
  return expression ? [withImportsAsWritten(expression).replace(/\s+/g, ' ').slice(0, 200)] : [];
}

/** Loading TypeScript turns an imported `LIMIT` into `_rules.LIMIT`, and a call of `isLarge` into one of `(0, _rules.isLarge)`. */
function withImportsAsWritten(code: string): string {
  return code.replace(
    /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\(0, _\w+\.(\w+)\)|(?<![\w$.])_\w+\.(\w+)/g,
    (found, called?: string, read?: string) => called ?? read ?? found,
  );
}

function outlineKeys(keys: KeyReaders, use: KeyOutline['use']): KeyOutline[] {
  return Object.entries(keys).map(([name, reader]) =>
    typeof reader === 'function'
      ? { name, use, field: use === 'finds' ? fieldTakenBy(reader) : undefined }
      : { name, use, query: reader.query, namespaces: reader.namespaces },
  );
}

/** Found by handing the function a message in which each field holds its own name. */
function fieldTakenBy(read: (message: never) => unknown): string | undefined {
  try {
    const taken = read(new Proxy({}, { get: (_message, field) => ({ field }) }) as never);
    return z.object({ field: z.string() }).safeParse(taken).data?.field;
  } catch {
    return undefined;
  }
}

function distinct(keys: readonly KeyOutline[]): KeyOutline[] {
  return [...new Map(keys.map((key) => [JSON.stringify(key), key])).values()];
}

function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    // Variables may hold what JSON cannot. Naming the type lets a change of it show in the shape.
    override: ({ zodSchema, jsonSchema }) => {
      const { type } = zodSchema._zod.def;
      if (['date', 'bigint', 'map', 'set'].includes(type)) jsonSchema.format = type;
    },
  });
  return described;
}
