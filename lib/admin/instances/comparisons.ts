import { type Comparison, isTime, type Operand } from '../../db/comparison.ts';
import { readComparison, type WrittenComparison } from '../../db/comparison-syntax.ts';
import { groupBy } from '../../db/grouping.ts';
import type { Sql } from '../../db/sql.ts';
import type { Order } from '../../persistence/query/filter.ts';
import { AdminError } from '../core/errors.ts';
import { type VariableType, variableTypes } from './variable-types.ts';

const NUMBER = /^(?:\+|([-−]))?(?=\.?\d)0*(\d{0,255})(?:\.(\d{0,255}?)0*)?$/;
const GROUPED_NUMBER = /^-?\d+([.,' ]\d+)+$/;

/** How a variable is sorted that has only these kinds. */
const SORT_TYPES: readonly [Order['type'], ...VariableType['kind'][]][] = [
  ['number', 'number', 'decimal'],
  ['time', 'time', 'day'],
  ['text', 'text', 'choice'],
];

/** Reads each test by its variable's type. What has no sure meaning is refused, never compared as text. */
export async function typedComparisons(
  sql: Sql,
  services: readonly string[],
  which: 'promoted' | 'all',
  written: readonly string[] = [],
): Promise<Comparison[] | undefined> {
  if (written.length === 0) return undefined;
  const types = await variableTypes(sql, services, which);

  return written.map((typed) => {
    const comparison = readComparison(typed);
    if (typeof comparison === 'string') throw refusal(comparison);
    const name = spelledAmong([...types.keys()], comparison.name);
    if (name === undefined) {
      const known =
        types.size > 0 ? `There are: ${[...types.keys()].sort().slice(0, 30).join(', ')}.` : 'There is none.';
      throw refusal(`"${comparison.name}" is not a ${which === 'all' ? '' : 'promoted '}variable here. ${known}`);
    }
    return {
      name,
      operator: comparison.operator,
      operands: operandsByService({ ...comparison, name }, types.get(name) ?? new Map()),
    };
  });
}

/** For a search, which knows no type: the text as it was pasted, and as the number that it may be. */
export function spellingsOf(pasted: string): Operand[] {
  return Array.from(new Set([pasted, plainNumber(pasted) ?? pasted]), (text) => ({ type: 'text', text }));
}

/** How a list is sorted by a promoted variable, whose name may be typed in any case. */
export async function variableOrder(
  sql: Sql,
  services: readonly string[],
  typed: string,
): Promise<Pick<Order, 'field' | 'type'>> {
  const types = await variableTypes(sql, services, 'promoted');
  const name = spelledAmong([...types.keys()], typed) ?? typed;
  const kinds = [...(types.get(name)?.values() ?? [])].flat().map(({ kind }) => kind);
  return {
    field: `var.${name}`,
    type: SORT_TYPES.find(([, ...wanted]) => kinds.every((kind) => wanted.includes(kind)))?.[0],
  };
}

/** A value that one service's type cannot hold equals nothing there. For any other test, leaving the service out would mislead. */
function operandsByService(written: WrittenComparison, types: ReadonlyMap<string, readonly VariableType[]>): Operand[] {
  const alike = groupBy(types, ([, own]) => [...new Set(own.map(({ kind }) => kind))].sort().join());
  const readings = Array.from(alike.values(), (group) => {
    const services = alike.size > 1 ? group.map(([service]) => service) : undefined;
    const read = operandsOf(
      written,
      group.flatMap(([, own]) => own),
    );
    if (typeof read === 'string') return `${services ? `In ${services[0]}, ` : ''}${written.name} ${read}`;
    return read.map((operand) => ({ ...operand, services }));
  });

  const operands = readings.filter((reading) => typeof reading !== 'string').flat();
  const cause = readings.find((reading) => typeof reading === 'string');
  if (cause && (written.operator !== '=' || operands.length === 0)) throw refusal(cause);
  return operands;
}

/** For the types that a variable has in one service: several, if it is a union or has changed between versions. */
function operandsOf(written: WrittenComparison, types: readonly VariableType[]): Operand[] | string {
  const isText = ({ kind }: VariableType): boolean => kind === 'text' || kind === 'choice';
  const hasBoth = types.some(isText) && !types.every(isText);
  // Texts and numbers are in no common order, so quotes say which is meant.
  const meant = hasBoth && isOrdering(written) ? types.filter((type) => isText(type) === written.isQuoted) : types;

  const choices = meant.flatMap((type) => (type.kind === 'choice' ? type.values : []));
  const readings = [...new Set(meant.map(({ kind }) => kind))].map((kind) => operandOf(written, kind, choices));
  const operands = readings.filter((reading) => typeof reading !== 'string');
  const cause = readings.find((reading) => typeof reading === 'string');
  return operands.length > 0 ? operands : (cause ?? 'holds a list or an object, which cannot be compared.');
}

/** Or why the text is no value of that type, in words that follow the variable's name. */
function operandOf(
  written: WrittenComparison,
  kind: VariableType['kind'],
  choices: readonly string[],
): Operand | string {
  const { text, isQuoted } = written;
  switch (kind) {
    case 'number':
    case 'decimal': {
      const number = plainNumber(text);
      const cause = GROUPED_NUMBER.test(text) ? 'could be more than one number' : 'is not one';
      if (number === undefined) return `is a number, and "${text}" ${cause}. Write it like 5000 or 12.5.`;
      // Every number but a decimal is stored in one spelling, which the index finds.
      return { type: kind === 'decimal' || isOrdering(written) ? 'number' : 'text', text: number };
    }
    case 'boolean': {
      const word = spelledAmong(['true', 'false'], text);
      return word && !isOrdering(written) ? { type: 'text', text: word } : 'is true or false. Write = true or = false.';
    }
    case 'time':
    case 'day': {
      const time = text.toUpperCase().replace(' ', 'T');
      if (isTime(time) && !time.includes('T')) return { type: 'day', text: time };
      if (kind === 'day') return `is a day, and "${text}" is not one like 2027-01-31.`;
      if (isTime(time) && /(Z|[+-]\d\d:\d\d)$/.test(time)) return { type: 'time', text: time };
      return `is a time, and "${text}" is neither a day like 2027-01-31 nor a time with its offset, like 2027-01-31T09:00Z.`;
    }
    case 'choice':
    case 'text': {
      if (isQuoted) return { type: 'text', text };
      if (isOrdering(written) && /^\D?\s*[\d.,\s]+\D?$/.test(text))
        return `is text, which is ordered letter by letter, so that 9 comes after 10. If that is meant, put ${text} in quotes.`;
      const value = kind === 'text' ? text : spelledAmong(choices, text);
      return value === undefined
        ? `is never "${text}". It is one of: ${[...new Set(choices)].join(', ')}.`
        : { type: 'text', text: value };
    }
  }
}

function isOrdering({ operator }: WrittenComparison): boolean {
  return operator !== '=' && operator !== '!=';
}

/** With no plus, and no zero that says nothing. */
function plainNumber(text: string): string | undefined {
  const [found, minus, whole, fraction] = NUMBER.exec(withoutExponent(text)) ?? [];
  return found && `${minus && (whole || fraction) ? '-' : ''}${whole || '0'}${fraction ? `.${fraction}` : ''}`;
}

/** JSON writes the largest and the smallest numbers with one, and people paste what they see. */
function withoutExponent(text: string): string {
  const [found, sign = '', whole = '', fraction = '', exponent] =
    /^([+−-]?)(\d+)\.?(\d*)e([+-]?\d{1,3})$/i.exec(text) ?? [];
  if (!found) return text;
  const point = whole.length + Number(exponent);
  const digits = '0'.repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, '0');
  return `${sign}${digits.slice(0, Math.max(0, point))}.${digits.slice(Math.max(0, point))}`;
}

/** The word itself, or else the only one that differs from it just in letter case. */
function spelledAmong(words: readonly string[], typed: string): string | undefined {
  const alike = new Set(words.filter((word) => word.toLowerCase() === typed.toLowerCase()));
  return alike.has(typed) ? typed : alike.size === 1 ? [...alike][0] : undefined;
}

function refusal(cause: string): AdminError {
  return new AdminError('invalid-input', `where: ${cause}`);
}
