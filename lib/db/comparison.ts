// Tests on variables, such as `amount > 5000`, in SQL and in memory. A property test holds the two equal.
import { type Conditions, storableText } from './sql.ts';

export type Operator = '=' | '!=' | '<' | '<=' | '>' | '>=';

/** A value to compare with, and how a stored value is read for it. */
export interface Operand {
  /** `text` equals whatever is spelled like it, also a number or a boolean. A `day` is in UTC. */
  readonly type: keyof typeof VALUE_TYPES;
  readonly text: string;
  /** Set where the variable has another type in other services. */
  readonly services?: readonly string[];
}

/** A variable whose type differs between services or versions has an operand for each type. One must hold. */
export interface Comparison {
  readonly name: string;
  readonly operator: Operator;
  readonly operands: readonly Operand[];
}

// JavaScript and PostgreSQL read these patterns alike. They pass only what PostgreSQL can convert.
const DECIMAL = /^-?[0-9]{1,255}([.][0-9]{1,255})?$/;
const DAY = '(?!0000)[0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)';
const LEAP_DAY = '([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29';
const CLOCK = 'T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?(Z|[+-](0[0-9]|1[0-5]):[0-5][0-9])?';
const TIME = new RegExp(`^(${DAY}|${LEAP_DAY})(${CLOCK})?$`);
const NUMBER_AS_JSON_WRITES_IT = /^(0|-?[1-9]\d{0,300}(\.\d{0,300}[1-9])?|-?0\.\d{0,300}[1-9])$/;

interface ValueType {
  /** SQL for a `jsonb` value as this type, or null. */
  read(json: string): string;
  readonly cast: string;
  /** Below, at or above zero. Nothing if the stored value is not of this type. */
  compare(stored: unknown, text: string): number | undefined;
}

export const VALUE_TYPES = {
  text: {
    read: (json) => `case when jsonb_typeof(${json}) = 'string' then ${json} #>> '{}' end collate "C"`,
    cast: 'text',
    compare: (stored, text) => (typeof stored === 'string' ? compareBytes(stored, text) : undefined),
  },
  // Decimals and 64-bit integers are stored as text.
  number: {
    read: numberIn,
    cast: 'numeric',
    compare: (stored, text) => (isNumber(stored) ? compareNumbers(stored, text) : undefined),
  },
  time: {
    read: (json) => `date_trunc('milliseconds', ${timeIn(json)})`,
    cast: 'timestamptz',
    compare: (stored, text) => (isTime(stored) ? timeOf(stored) - timeOf(text) : undefined),
  },
  day: {
    read: (json) => `(${timeIn(json)})::date`,
    cast: 'date',
    compare: (stored, text) => (isTime(stored) ? Math.floor((timeOf(stored) - timeOf(text)) / 86_400_000) : undefined),
  },
} as const satisfies Record<string, ValueType>;

/** Tests a field of a `jsonb` column, such as `i.promoted`. Equality with a text is containment, which the column's index serves. */
export function addComparison(where: Conditions, column: string, { name, operator, operands }: Comparison): void {
  const field = (): string => `(${column} -> ${where.bind(name)}::text)`;
  const sign = operator === '!=' ? '=' : operator;
  const testOf = ({ type, text }: Operand): string =>
    type === 'text' && sign === '='
      ? jsonSpelledAs(text)
          .map((json) => `${column} @> ${where.bind(`{${JSON.stringify(name)}:${json}}`)}::text::jsonb`)
          .join(' or ')
      : `${VALUE_TYPES[type].read(field())} ${sign} ${where.bind(storableText(text))}::text::${VALUE_TYPES[type].cast}`;
  const tests = operands.map((operand) =>
    operand.services
      ? `service = any (${where.bind(operand.services)}::text[]) and (${testOf(operand)})`
      : testOf(operand),
  );
  const holdsOne = tests.join(' or ');
  where.add(
    operator === '!='
      ? `jsonb_typeof(${field()}) in ('string', 'number', 'boolean') and (${holdsOne}) is not true`
      : holdsOne,
  );
}

/** Whether a variable's value, as JSON has it, passes the test. */
export function holds({ operator, operands: all }: Comparison, service: string, stored: unknown): boolean {
  const operands = all.filter(({ services }) => services?.includes(service) ?? true);
  if (stored === undefined || typeof stored === 'object') return false;
  const equals = ({ type, text }: Operand): boolean =>
    type === 'text' && typeof stored === 'number'
      ? NUMBER_AS_JSON_WRITES_IT.test(text) && compareNumbers(stored, text) === 0
      : VALUE_TYPES[type].compare(type === 'text' ? String(stored) : stored, text) === 0;
  if (operator === '=' || operator === '!=') return operands.some(equals) === (operator === '=');

  return operands.some(({ type, text }) => {
    const order = VALUE_TYPES[type].compare(stored, text);
    return order !== undefined && (order === 0 ? operator.endsWith('=') : order > 0 === operator.startsWith('>'));
  });
}

function numberIn(json: string): string {
  return `case when jsonb_typeof(${json}) = 'number' or ${json} #>> '{}' ~ '${DECIMAL.source}' then (${json} #>> '{}')::numeric end`;
}

function isNumber(value: unknown): value is number | string {
  return typeof value === 'number' || (typeof value === 'string' && DECIMAL.test(value));
}

/** Exact at any length, which floating point is not. */
function compareNumbers(a: number | string, b: number | string): number {
  const [x, y] = [scaled(a), scaled(b)];
  const least = Math.min(x.exponent, y.exponent);
  return Math.sign(Number(x.digits * 10n ** BigInt(x.exponent - least) - y.digits * 10n ** BigInt(y.exponent - least)));
}

/** A text as searches compare it, in any letter case. Greek has two small sigmas for one capital. */
export function folded(text: string): string {
  return text.toLowerCase().replaceAll('ς', 'σ');
}

/** The same in SQL. */
export function foldedIn(expression: string): string {
  return `replace(lower(${expression}), 'ς', 'σ')`;
}

/** As PostgreSQL orders text under the collation "C". */
export function compareBytes(a: string, b: string): number {
  return Buffer.compare(Buffer.from(storableText(a)), Buffer.from(storableText(b)));
}

export function isTime(value: unknown): value is string {
  return typeof value === 'string' && TIME.test(value);
}

/** A time without an offset is in UTC, as it is for our connections. */
function timeOf(text: string): number {
  return Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
}

function timeIn(json: string): string {
  return `case when ${json} #>> '{}' ~ '${TIME.source}' then (${json} #>> '{}')::timestamptz end`;
}

function scaled(value: number | string): { digits: bigint; exponent: number } {
  const [mantissa = '', exponent = '0'] = String(value).split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}

function jsonSpelledAs(text: string): string[] {
  const isBare = NUMBER_AS_JSON_WRITES_IT.test(text) || text === 'true' || text === 'false';
  return [JSON.stringify(storableText(text)), ...(isBare ? [text] : [])];
}
