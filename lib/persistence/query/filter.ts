import { z } from 'zod';
import { type Comparison, VALUE_TYPES } from '../../db/comparison.ts';
import { readComparison } from '../../db/comparison-syntax.ts';
import { readId, readShortId } from '../../db/ids.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import { type InstanceSummary, NO_VERSION, STATUSES } from '../contract/instance.ts';

/** One value or several: repeated in a URL, or in an array, or with commas between. */
export function several<Item>(item: z.ZodType<Item>, separator: RegExp | null = /[,;]/): z.ZodType<Item[]> {
  const split = (value: unknown): unknown[] =>
    typeof value === 'string' && separator ? value.split(separator).filter((part) => part.trim() !== '') : [value];
  return z.preprocess((value) => [value].flat().flatMap(split), z.array(item));
}

export function wordOf<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  const normal = (word: string): string =>
    word
      .trim()
      .toLowerCase()
      .replace(/^canceled$/, 'cancelled');
  return z.preprocess((typed) => words.find((word) => normal(word) === normal(String(typed))) ?? typed, z.enum(words));
}

export const idSchema: z.ZodType<string> = z.preprocess(
  (pasted) => readId(String(pasted)),
  z.string('Expected an id such as 019b7c1e-52d4-7000-8f3a-6c1d2e4b5a69'),
);

/** Also an instance's short id, which the console must look up. */
export const idOrShortSchema: z.ZodType<string> = z.preprocess(
  (pasted) => readId(String(pasted)) ?? readShortId(String(pasted)),
  z.string('Expected an id such as 019b7c1e-52d4-7000-8f3a-6c1d2e4b5a69, or its last 12 digits'),
);

/** ISO 8601 with an offset, with or without seconds, or a day, which begins at midnight UTC. */
export const timeSchema: z.ZodType<string> = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 }), z.iso.date()],
    'Expected a time such as 2027-01-31T09:00:00Z',
  )
  .transform((text) => new Date(text).toISOString());

export const nameSchema: z.ZodString = z
  .string()
  .trim()
  .min(1)
  .max(500)
  .regex(/^[^\0]*$/);

export const yesOrNo: z.ZodType<boolean> = z.union([z.boolean(), z.stringbool()]);

export const comparisonSchema: z.ZodString = z
  .string()
  .max(1000)
  .superRefine((typed, context) => {
    const comparison = readComparison(typed);
    if (typeof comparison === 'string') context.addIssue(comparison);
  });

/** The fields of a filter on when something happened. */
export const timeBounds = {
  from: timeSchema
    .optional()
    .describe('at or after a time, such as 2027-01-31T09:00Z. A day alone begins at midnight UTC'),
  to: timeSchema.optional().describe('before a time'),
};

/** The one filter: it drives lists, counts, exports, saved views, bulk commands, URLs and the command line. */
export const instanceFilterSchema = z.strictObject({
  scope: scopeOrFarmSchema,
  ids: several(idOrShortSchema).optional().describe('ids or short ids'),
  text: nameSchema
    .optional()
    .describe('a part of the title, or the whole of an id, a short id, a key or a promoted value'),
  bulk: idSchema.optional().describe('the id of a bulk command that was done to it'),
  key: z
    .string()
    .min(1)
    .max(2000)
    .optional()
    .describe('the value of a key. The parts of one with several are joined by |'),
  service: several(nameSchema).optional().describe('one service, or several with commas between'),
  version: z.coerce
    .number()
    .int()
    .min(NO_VERSION)
    .max(2 ** 31 - 1)
    .optional()
    .describe('the version of its service'),
  status: several(wordOf(STATUSES))
    .optional()
    .describe(`one or more of ${STATUSES.join(', ')}`),
  cause: wordOf(['operator', 'fault']).optional().describe('who suspended it: operator or fault'),
  fault: nameSchema.optional().describe('the code of the fault that suspended it'),
  activity: nameSchema.optional().describe('an activity that it waits at, is running, or failed at'),
  queuedFor: nameSchema
    .optional()
    .describe('a limit in whose queue it waits. While it is suspended or has a turn, it is in none'),
  parent: idOrShortSchema.optional().describe('the id of the instance that started it as a child'),
  roots: yesOrNo.optional().describe('true leaves children out, and false all others'),
  setAside: yesOrNo.optional().describe('whether it has messages that are set aside: true or false'),
  server: nameSchema.optional().describe('the server that runs it, or last did'),
  storage: wordOf(['database', 'host'])
    .optional()
    .describe("where it is kept: database, or host for a host's memory or a store of its own"),
  createdFrom: timeSchema
    .optional()
    .describe('created at or after a time, such as 2027-01-31T09:00Z. A day alone begins at midnight UTC'),
  createdTo: timeSchema.optional().describe('created before a time'),
  updatedFrom: timeSchema.optional().describe('last changed at or after a time'),
  updatedTo: timeSchema.optional().describe('last changed before a time'),
  dueFrom: timeSchema.optional().describe('next due at or after a time'),
  dueTo: timeSchema.optional().describe('next due before a time'),
  where: several(comparisonSchema, null)
    .optional()
    .describe('a test on a promoted variable, such as "amount > 5000". It can be repeated'),
});

export type InstanceFilter = z.output<typeof instanceFilterSchema>;

/** A filter whose scope has become the services that the user may see there, and whose key is as stored. */
export type Selection = Omit<InstanceFilter, 'scope' | 'service' | 'storage' | 'text' | 'bulk'> & {
  readonly services: readonly string[];
  readonly search?: TextSearch;
  /** The ids come from the filter `bulk`. Nobody has chosen them one by one. */
  readonly hasDerivedIds?: boolean;
  /** The tests in `where`, read by their variables' types. Only these are applied. */
  readonly comparisons?: readonly Comparison[];
};

/** An instance matches in any one of these ways. */
export type TextSearch = {
  readonly ids: readonly string[];
  readonly shortIds: readonly string[];
  /** It is looked for, in any case, in the titles and promoted values of these services' instances. */
  readonly text: string;
  readonly services: readonly string[];
};

export const SORT_FIELDS = ['created', 'updated', 'due', 'service', 'version', 'status', 'server'] as const;

export type SortValue = string | number | boolean | null;

export interface Order {
  /** One of `SORT_FIELDS`, or `var.` and the name of a promoted variable. */
  readonly field: string;
  readonly descending: boolean;
  /** Set for a variable that has this one type in all services. A number or a time may be stored as text. */
  readonly type?: 'number' | 'time' | 'text';
  /** The last row of the page before. */
  readonly after?: { readonly value: SortValue; readonly id: string };
}

export const GROUP_FIELDS = ['service', 'version', 'status', 'server', 'cause', 'fault', 'activity'] as const;

export type GroupField = (typeof GROUP_FIELDS)[number];

export function sortValueOf(
  instance: Pick<InstanceSummary, 'status'> & Partial<InstanceSummary>,
  { field, type }: Order,
): SortValue {
  const { id, updatedAt, wakeAt, service, version, status, server, promoted } = instance;
  if (field.startsWith('var.')) {
    const value = promoted?.[field.slice(4)] ?? null;
    const isOfType = type === undefined || VALUE_TYPES[type].compare(value, String(value)) !== undefined;
    return typeof value === 'object' || !isOfType ? null : value;
  }
  const values = {
    created: id,
    updated: updatedAt,
    due: wakeAt,
    service,
    version,
    status: STATUSES.indexOf(status),
    server,
  };
  return values[field as keyof typeof values] ?? null;
}
