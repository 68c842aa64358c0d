import { z } from 'zod';

export const MASK = '••••••';

/** A shorter value turns up in any text by chance. */
export const SHORTEST_QUOTE = 3;

export type Json = string | number | boolean | null | Json[] | { [name: string]: Json };

/**
 * Masks a field wherever operators look. Masking goes by the field's name throughout the service,
 * so a copy under the same name in another message, variable or record is masked too.
 */
export function sensitive<Schema extends z.ZodType>(schema: Schema): Schema {
  return schema.meta({ ...schema.meta(), sensitive: true });
}

/** The names of the fields that are marked sensitive, at any depth. */
export function sensitiveFields(schemas: readonly z.ZodType[]): Set<string> {
  const names = new Set<string>();
  const seen = new Set<z.ZodType>();

  const isMarked = (schema: z.ZodType): boolean => {
    const marked = schema.meta()?.sensitive === true;
    if (schema instanceof z.ZodObject || schema instanceof z.ZodLazy) {
      if (!seen.has(schema)) visit(schema);
      return marked;
    }
    const inner = Object.values(schema.def).flat();
    return inner.filter((part) => part instanceof z.ZodType && isMarked(part)).length > 0 || marked;
  };

  const visit = (schema: z.ZodObject | z.ZodLazy): void => {
    seen.add(schema);
    const fields = schema instanceof z.ZodObject ? schema.shape : { '': schema.unwrap() };
    const whole = schema.meta()?.sensitive === true;
    for (const [name, field] of Object.entries<z.ZodType>(fields as Record<string, z.ZodType>)) {
      if ((isMarked(field) || whole) && name) names.add(name);
    }
  };

  for (const schema of schemas) isMarked(schema);
  return names;
}

/** Any stored value as JSON for people to read, with its sensitive fields masked. */
export function present(value: unknown, hidden: ReadonlySet<string>, path: unknown[] = []): Json {
  if (value === undefined || value === null) return null;
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value !== 'object') return Number.isFinite(value) ? Number(value) : String(value);
  if (value instanceof Date || value instanceof URL) return value.toJSON();
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (path.includes(value)) return '(circular)';

  const inside = (part: unknown): Json => present(part, hidden, [...path, value]);
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, inside);
  return Object.fromEntries(
    entriesOf(value)
      .filter(([, field]) => field !== undefined)
      .map(([name, field]) => [name, hidden.has(name) ? MASK : inside(field)]),
  );
}

/** An edited value, with what was there before wherever it still shows the mask. */
export function unmask(edited: Json, before: Json | undefined): Json | undefined {
  if (edited === MASK) return before;
  if (typeof edited !== 'object' || edited === null) return edited;
  const was = (place: string | number): Json | undefined =>
    (before as Record<string, Json> | null | undefined)?.[place];
  return Array.isArray(edited)
    ? edited.map((item, index) => unmask(item, was(index)) ?? null)
    : (Object.fromEntries(Object.entries(edited).map(([name, field]) => [name, unmask(field, was(name))])) as Json);
}

/** Masks whatever `text` quotes of the sensitive fields in `source`, as error messages tend to. */
export function scrub(text: string, source: unknown, hidden: ReadonlySet<string>): string {
  return [...secretsIn(source, hidden)]
    .filter((secret) => secret.length >= SHORTEST_QUOTE)
    .sort((a, b) => b.length - a.length)
    .reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}

/** Each single value in the sensitive fields of `source`, as people would read it. */
export function secretsIn(source: unknown, hidden: ReadonlySet<string>): Set<string> {
  const secrets = new Set<string>();
  const collect = (value: unknown, secret: boolean, path: readonly object[]): void => {
    if (typeof value !== 'object' || value === null || [Date, URL, Uint8Array].some((kind) => value instanceof kind)) {
      if (secret && value !== undefined && value !== null) secrets.add(String(present(value, hidden)));
    } else if (!path.includes(value)) {
      const inside = [...path, value];
      for (const [name, field] of entriesOf(value)) collect(field, secret || hidden.has(name), inside);
    }
  };

  if (hidden.size > 0) collect(source, false, []);
  return secrets;
}

/** The first sensitive field that `read` looks at, found by handing it a stand-in that notes each access. */
export function sensitiveFieldReadBy(read: (input: never) => unknown, hidden: ReadonlySet<string>): string | undefined {
  let found: string | undefined;
  const standIn: unknown = new Proxy(() => {}, {
    apply: () => standIn,
    get(_target, name) {
      if (typeof name === 'symbol') return name === Symbol.toPrimitive ? () => '' : undefined;
      if (hidden.has(name)) found ??= name;
      return standIn;
    },
  });
  try {
    if (hidden.size > 0) read(standIn as never);
  } catch {
    // The function needs a real value to go further. What it read until then still counts.
  }
  return found;
}

function entriesOf(value: object): [string, unknown][] {
  return value instanceof Map || value instanceof Set
    ? Array.from(value.entries(), ([name, field]) => [String(name), field])
    : Object.entries(value);
}
