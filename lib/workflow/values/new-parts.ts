// A step that adds one item to a long list must not pay for checking all the others again.
import { z } from 'zod';
import { isRecord } from './storable.ts';

/** The parts of a value that are not the very same, in the same place, in the one that it replaces. */
export function newPartsOf(value: unknown, replaced: unknown): unknown[] {
  // One that is assigned again may have been changed in place.
  if (value === replaced) return [value];
  if (isLongList(value) && Array.isArray(replaced)) return newItemsOf(value, replaced);
  if (!hasSameFields(value, replaced)) return [value];
  return changedFieldsOf(value, replaced).flatMap((name) =>
    newPartsOf(value[name], Reflect.get(Object(replaced), name)),
  );
}

/** Whether the value fits the schema, given that the one which it replaces does. */
export function fitsInPlaceOf(schema: z.ZodType, value: unknown, replaced: unknown): boolean {
  const inner = value === replaced ? undefined : withoutWrappers(schema);
  if (inner instanceof z.ZodArray && isLongList(value) && Array.isArray(replaced))
    return z.safeEncode(inner, newItemsOf(value, replaced)).success;
  if (inner instanceof z.ZodObject && hasSameFields(value, replaced)) {
    const changed = changedFieldsOf(value, replaced);
    if (changed.every((name) => Object.hasOwn(inner.shape, name)))
      return changed.every((name) =>
        fitsInPlaceOf(inner.shape[name], value[name], Reflect.get(Object(replaced), name)),
      );
  }
  return schema.safeEncode(value).success;
}

/** Nothing if it has a check of its own, such as a length or a refinement, which must see the whole value. */
function withoutWrappers(schema: z.core.$ZodType): z.core.$ZodType | undefined {
  if (schema._zod.def.checks?.length) return undefined;
  const isWrapper =
    schema instanceof z.ZodDefault || schema instanceof z.ZodOptional || schema instanceof z.ZodNullable;
  return isWrapper ? withoutWrappers(schema.unwrap()) : schema;
}

function newItemsOf(list: readonly unknown[], replaced: readonly unknown[]): unknown[] {
  const items: unknown[] = [];
  for (let index = 0; index < list.length; index++)
    if (index >= replaced.length || !Object.is(list[index], replaced[index])) items.push(list[index]);
  return items;
}

function changedFieldsOf(record: Record<string, unknown>, replaced: unknown): string[] {
  return Object.keys(record).filter((name) => !Object.is(record[name], Reflect.get(Object(replaced), name)));
}

/** A short one is checked whole, and so for stray fields too. Looking for those takes time for each item. */
function isLongList(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.constructor === Array && value.length > 100;
}

function hasSameFields(value: unknown, replaced: unknown): value is Record<string, unknown> {
  if (!isRecord(value) || !isRecord(replaced)) return false;
  const names = Reflect.ownKeys(value);
  return names.length === Object.keys(replaced).length && names.every((name) => Object.hasOwn(replaced, name));
}
