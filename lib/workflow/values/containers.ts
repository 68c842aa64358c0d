// Each kind of storable object as a flat list of what it holds, so that one routine can compare and restore them all.
import { decodeValue, encodeValue } from './storable.ts';

export interface Container<Value = never> {
  /** Stands for the kind in stored changes. */
  readonly letter: string;
  contentOf(value: Value): readonly unknown[];
  /** Makes `value` hold just this content. Without one, it makes a new object. */
  fill(content: readonly unknown[], value?: Value): object;
}

export const LIST: Container<unknown[]> = {
  letter: 'l',
  contentOf: (list) => list,
  fill(content, list = []) {
    list.length = content.length;
    for (const [index, item] of content.entries()) list[index] = item;
    return list;
  },
};

/** Its content is each field's name, followed by its value. */
export const RECORD: Container<Record<string, unknown>> = {
  letter: 'r',
  contentOf(record) {
    const content: unknown[] = [];
    for (const name in record) content.push(name, record[name]);
    return content;
  },
  fill(content, record = {}) {
    const names = Object.keys(record);
    // Fields keep the order in which they were added, so only those that are in their places can stay.
    const firstMoved = names.findIndex((name, index) => name !== content[2 * index]);
    if (firstMoved >= 0) for (const name of names.slice(firstMoved).reverse()) delete record[name];
    for (let index = 0; index < content.length; index += 2) record[content[index] as string] = content[index + 1];
    return record;
  },
};

const MAP: Container<Map<unknown, unknown>> = {
  letter: 'm',
  contentOf: (map) => [...map].flat(),
  fill(content, map = new Map()) {
    map.clear();
    for (let index = 0; index < content.length; index += 2) map.set(content[index], content[index + 1]);
    return map;
  },
};

const SET: Container<Set<unknown>> = {
  letter: 's',
  contentOf: (set) => [...set],
  fill(content, set = new Set()) {
    set.clear();
    for (const member of content) set.add(member);
    return set;
  },
};

const DATE: Container<Date> = {
  letter: 'd',
  contentOf: (date) => [date.getTime()],
  fill([time = 0], date = new Date()) {
    date.setTime(time as number);
    return date;
  },
};

/** Any other object, such as bytes. Its content is its stored text, and it cannot be filled again. */
export const OPAQUE: Container<object> = {
  letter: 'o',
  contentOf: (value) => [encodeValue(value)],
  fill: ([text], value) => value ?? (decodeValue(text as string) as object),
};

const CONTAINERS: readonly Container[] = [LIST, RECORD, MAP, SET, DATE, OPAQUE];

export function containerOf(value: object): Container {
  if (Array.isArray(value)) return LIST;
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return RECORD;
  // By their tags, since those from another realm come back from storage as our own.
  switch (Object.prototype.toString.call(value)) {
    case '[object Date]':
      return DATE;
    case '[object Map]':
      return MAP;
    case '[object Set]':
      return SET;
    case '[object Object]':
      return prototype !== null && Object.getPrototypeOf(prototype) === null ? RECORD : OPAQUE;
    default:
      return OPAQUE;
  }
}

export function containerBy(letter: string): Container {
  const container = CONTAINERS.find((own) => own.letter === letter);
  if (!container) throw new Error('A change has an object of an unknown kind.');
  return container;
}
