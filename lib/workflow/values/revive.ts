import { z } from 'zod';

/**
 * The way back from `toMaskedJson`: turns JSON into what a schema takes, where that is a Date, a BigInt,
 * a Map or a Set. What does not convert is left as it is, for the schema to refuse.
 */
export function revive(schema: z.core.$ZodType, value: unknown): unknown {
  if (value === null || value === undefined) return z.safeParse(schema, null).success ? value : undefined;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const fields = typeof value === 'object' && !Array.isArray(value) ? Object.entries(value) : undefined;
  const items: unknown[] | undefined = Array.isArray(value) ? value : undefined;

  switch (def.type) {
    case 'date':
      return z.iso.datetime({ offset: true }).safeParse(value).success ? new Date(String(value)) : value;
    case 'bigint':
      return /^-?\d+$/.test(String(value)) ? BigInt(String(value)) : value;
    case 'array':
      return items?.map((item) => revive(def.element, item)) ?? value;
    case 'tuple':
      return items?.map((item, index) => revive(def.items[index] ?? def.rest ?? z.unknown(), item)) ?? value;
    case 'set':
      return items ? new Set(items.map((item) => revive(def.valueType, item))) : value;
    case 'map': {
      const keyOf = (key: string): unknown =>
        def.keyType._zod.def.type === 'number' ? Number(key) : revive(def.keyType, key);
      return fields ? new Map(fields.map(([key, item]) => [keyOf(key), revive(def.valueType, item)])) : value;
    }
    case 'record':
      return fields ? Object.fromEntries(fields.map(([key, item]) => [key, revive(def.valueType, item)])) : value;
    case 'object': {
      const schemaOf = (key: string): z.core.$ZodType =>
        (Object.hasOwn(def.shape, key) ? def.shape[key] : def.catchall) ?? z.unknown();
      return fields ? Object.fromEntries(fields.map(([key, item]) => [key, revive(schemaOf(key), item)])) : value;
    }
    case 'lazy':
      return revive(def.getter(), value);
    case 'union':
      return (
        def.options.map((option) => revive(option, value)).find((revived) => z.safeParse(schema, revived).success) ??
        value
      );
    default:
      return 'innerType' in def ? revive(def.innerType, value) : value;
  }
}
