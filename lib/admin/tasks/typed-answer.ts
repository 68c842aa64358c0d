// An answer as a person has typed it. Each field gets its one right value, or a message that names the cause.
import { tzOffset } from '@date-fns/tz';
import { en, type ParsedComponents } from 'chrono-node';
import type { JsonSchema } from '../../workflow/definition/outline.ts';
import type { Json } from '../../workflow/values/masking.ts';
import { AdminError } from '../core/errors.ts';
import { type Choice, type Control, type FormField, fieldsOf, problemAt } from './form.ts';

type Fields = Readonly<Record<string, Json>>;

/** Where and when it was typed. */
interface TypingContext {
  readonly timeZone: string;
  readonly now: number;
}

/** No number or date is as long. */
const LONGEST_VALUE = 100;

const THOUSANDS_OR_FRACTION = /^(-?[1-9]\d{0,2})[.,](\d{3})$/;
const GROUPED = /^(-?[1-9]\d{0,2}([ ,.'])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;
const PLAIN = /^(-?)(\d*)(?:[.,](\d+))?$/;

const CLOCK_TIME = /\d{1,2}(:\d\d)+|\d{1,2} ?[ap]m/i;
const HOUR = 3_600_000;

class UnreadableValue extends Error {}

export function readTypedAnswer(form: JsonSchema, typed: Fields, timeZone: string, now: number): Fields {
  return readFields(fieldsOf(form), typed, { timeZone, now });
}

function readFields(fields: readonly FormField[], typed: Fields, context: TypingContext): Fields {
  const values = fields.flatMap((field): [string, Json][] => {
    const { name, label, control, whenEmpty } = field;
    const value = Object.hasOwn(typed, name) ? typed[name] : undefined;
    try {
      if (!isEmpty(value)) return [[name, readValue(control, value as Json, context)]];
      if (whenEmpty !== 'required') return whenEmpty === 'null' ? [[name, null]] : [];
      if (control.kind === 'group') return [[name, readFields(control.fields, {}, context)]];
      if (control.kind === 'some-of' || control.kind === 'lines') return [[name, []]];
      throw new UnreadableValue(control.kind === 'one-of' ? 'Choose one.' : 'Fill this in.');
    } catch (error) {
      throw error instanceof UnreadableValue ? new AdminError('invalid-input', problemAt(label, error.message)) : error;
    }
  });
  return Object.fromEntries(values);
}

function isEmpty(value: Json | undefined): boolean {
  if (typeof value === 'string') return value.trim() === '';
  return value === undefined || value === null || (typeof value === 'object' && Object.values(value).every(isEmpty));
}

function readValue(control: Control, value: Json, context: TypingContext): Json {
  if (control.kind === 'group' && typeof value === 'object' && !Array.isArray(value))
    return readFields(control.fields, value ?? {}, context);
  if (typeof value !== 'string') return value;

  const text = value.trim();
  const partsOf = (separator: RegExp): string[] => text.split(separator).filter((part) => part.trim() !== '');
  switch (control.kind) {
    case 'one-of':
      return readChoice(control.choices, text);
    case 'some-of':
      return partsOf(/[,;\n]/).map((part) => readChoice(control.choices, part.trim()));
    case 'lines':
      return partsOf(/\n/).map((line) => readValue(control.item, line, context));
    case 'number':
      return exactNumber(control.isWhole ? readWhole(text) : readDigits(text));
    case 'digits':
      return control.isWhole ? readWhole(text) : readDigits(text);
    case 'date':
    case 'time':
      return readTime(text, control.kind, context);
    case 'json':
    case 'group':
      return readJson(text);
    default:
      return control.kind === 'secret' ? value : text.replaceAll('\r\n', '\n');
  }
}

function readChoice(choices: readonly Choice[], text: string): Json {
  const isSame = (name: Json): boolean => String(name).toLowerCase() === text.toLowerCase();
  const choice =
    choices.find(({ value }) => value === text) ?? choices.find(({ value, label }) => isSame(value) || isSame(label));
  if (choice) return choice.value;
  throw new UnreadableValue(`Choose one of ${choices.map(({ label }) => label).join(', ')}.`);
}

/** With a point before the fraction, and nothing between the thousands. */
function readDigits(typed: string): string {
  const text = typed
    .slice(0, LONGEST_VALUE + 1)
    .replace(/\s/g, ' ')
    .replaceAll('’', "'")
    .replace(/^[−–-] ?/, '-')
    .replace(/^\+ ?/, '');
  const [, whole, rest] = THOUSANDS_OR_FRACTION.exec(text) ?? [];
  if (whole)
    throw new UnreadableValue(`${text} could be read in two ways. Write ${whole}${rest}, or ${whole}.${rest}0.`);

  const [, grouped, , fractionOfGrouped] = GROUPED.exec(text) ?? [];
  if (grouped) return [grouped.replace(/[^\d-]/g, ''), fractionOfGrouped ?? []].flat().join('.');
  const [isPlain, sign, digits, fraction] = PLAIN.exec(text) ?? [];
  if (isPlain && (digits || fraction) && text.length <= LONGEST_VALUE)
    return [`${sign}${digits || 0}`, fraction ?? []].flat().join('.');
  throw new UnreadableValue('Write only a number, such as 1250 or 12.50, with no unit.');
}

/** Here a separator before three digits can only stand between thousands. */
function readWhole(typed: string): string {
  const digits = readDigits(typed.replace(THOUSANDS_OR_FRACTION, '$1$2')).replace(/\.0+$/, '');
  if (digits.includes('.')) throw new UnreadableValue('Write a whole number.');
  return digits;
}

function exactNumber(digits: string): number {
  if (digits.replace(/\D/g, '').replace(/^0+|0+$/g, '').length > 15)
    throw new UnreadableValue('It has more digits than can be kept.');
  return Number(digits);
}

function readTime(typed: string, kind: 'date' | 'time', { timeZone, now }: TypingContext): string {
  const text = typed.slice(0, LONGEST_VALUE).replace(/\s+/g, ' ');
  const reference = { instant: new Date(now), timezone: tzOffset(timeZone, new Date(now)) };
  // Nobody writes the month first with points.
  const readers = /^\d{1,2}\.\d{1,2}\./.test(text) ? [en.GB] : [en.GB, en.casual];
  const [first, second = first] = readers.flatMap((reader) =>
    reader.parse(text, reference).flatMap(({ text: read, start, end }) => (read.trim() === text && !end ? start : [])),
  );

  const example = kind === 'date' ? '31 January 2027' : '31 January 2027 14:30';
  // Words alone, as in "tomorrow", name their year. Digits must spell it out.
  const hasYear =
    !/\d/.test(text.replace(CLOCK_TIME, '')) || text.match(/[1-9]\d{3}/g)?.includes(String(first?.get('year')));
  const needed = ['year', 'month', 'day', ...(kind === 'time' ? ['hour'] : [])] as Parameters<
    ParsedComponents['get']
  >[0][];
  if (!first || !second || !hasYear || !needed.every((part) => first.isCertain(part)))
    throw new UnreadableValue(
      `Write the whole ${kind === 'date' ? 'date' : 'date and the time'}, of a day that exists, such as ${example}.`,
    );
  if (first.get('month') !== second.get('month'))
    throw new UnreadableValue(
      `${text} could have the day or the month first. Write the month in letters, as in ${example}.`,
    );

  const [year = 0, month = 1, day = 1, hour = 0, minute = 0, seconds = 0] = (
    ['year', 'month', 'day', 'hour', 'minute', 'second'] as const
  ).map((part) => first.get(part) ?? 0);
  const wall = new Date(Date.UTC(year, month - 1, day, hour, minute, seconds));
  if (first.isCertain('weekday') && first.get('weekday') !== wall.getUTCDay())
    throw new UnreadableValue('That date falls on another day of the week.');
  if (kind === 'date') return wall.toISOString().slice(0, 10);
  return (first.isCertain('timezoneOffset') ? first.date() : instantAt(wall.getTime(), timeZone)).toISOString();
}

/** `wall` is what the zone's clocks show, read as if it were UTC. */
function instantAt(wall: number, timeZone: string): Date {
  const offsetAt = (time: number): number => tzOffset(timeZone, new Date(time)) * 60_000;
  const offsets = new Set([offsetAt(wall - 24 * HOUR), offsetAt(wall + 24 * HOUR)]);
  const [offset, another] = [...offsets].filter((candidate) => offsetAt(wall - candidate) === candidate);
  if (offset === undefined) throw new UnreadableValue(`The clocks of ${timeZone} skip that time.`);
  if (another !== undefined)
    throw new UnreadableValue(`The clocks of ${timeZone} show that time twice. Add its offset, such as +01:00.`);
  return new Date(wall - offset);
}

function readJson(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    throw new UnreadableValue('It is not valid JSON.');
  }
}
