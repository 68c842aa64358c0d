// Zod copies only the outermost level of a default, so whatever lies deeper would be shared by all who get it.
import { z } from 'zod';
import { isRecord } from './storable.ts';

const NESTED_DEFAULT = /"default":[[{].*[[{]/;

const sharesDefaults = new WeakMap<z.ZodType, boolean>();

/** Parses a message into a value that shares nothing with any other. */
export function parseOwn(schema: z.ZodType, body: unknown): z.ZodSafeParseResult<unknown> {
  if (!sharesDefaults.has(schema)) {
    const described = JSON.stringify(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
    sharesDefaults.set(schema, NESTED_DEFAULT.test(described));
  }
  const result = schema.safeParse(body);
  return result.success && sharesDefaults.get(schema) ? { ...result, data: ownCopy(result.data) } : result;
}

/** What is not data that an instance could keep is left as it is. */
export function ownCopy(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(ownCopy);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, ownCopy(field)]));
  if (value instanceof Map) return new Map(Array.from(value, ([key, item]) => [ownCopy(key), ownCopy(item)]));
  if (value instanceof Set) return new Set(Array.from(value, ownCopy));
  if (Buffer.isBuffer(value)) return Buffer.from(value);
  return value instanceof Date || value instanceof Uint8Array ? structuredClone(value) : value;
}
