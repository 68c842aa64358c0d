import parse from 'parse-duration';

/** A length of time as people write it: `90s`, `1.5 min`, `7 days`, `1h 30m` or `00:01:30`. */
export type Duration = string;

const DAY = 86_400_000;
const YEAR = 365.25 * DAY;
const MONTH = YEAR / 12;
const LONGEST = 100 * YEAR;
const AMOUNT = /(\d+(?:[.,]\d+)?|[.,]\d+) ?([a-z]*) ?/g;
const CLOCK = /^(?:(\d+)\.)?(\d+:[0-5]\d:[0-5]\d(?:\.\d+)?)$/;
const THOUSANDS_OR_FRACTION = /(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?!\d)/;
/** A capital M that follows no hours, or any m that follows years. */
const MINUTES_OR_MONTHS = /(?<![hH][a-zA-Z]* ?[\d.,]*)\d ?M(?![a-zA-Z])|[yY][a-zA-Z]* ?[\d.,]+ ?m(?![a-zA-Z])/;
const UNITS: readonly [string, number][] = [
  [' year', YEAR],
  [' month', MONTH],
  ['d', DAY],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
  ['ms', 1],
];

/** Milliseconds. A bare number means seconds. Text with two readings is refused, never guessed. */
export function parseDuration(typed: Duration): number {
  return read(typed, false);
}

/**
 * What gives the time that lies a duration after `start`. Whole months and years are the calendar's, in UTC: a month after
 * January 31 is the last day of February. In a text that code has computed, a point is always a decimal point.
 */
export function timeAfter(length: Duration, isComputed: boolean): (start: number) => number {
  const milliseconds = read(length, isComputed);
  let months = 0;
  for (const [, amount = '', unit = ''] of length.toLowerCase().replace(/\s+/g, ' ').matchAll(AMOUNT)) {
    const monthsInUnit = (parse(`1 ${unit}`) ?? 0) / MONTH;
    if (monthsInUnit >= 1) months += Math.floor(monthsInUnit * Number(amount.replace(',', '.')));
  }

  return (start) => (months === 0 ? start : monthsAfter(start, months)) + milliseconds - months * MONTH;
}

function monthsAfter(start: number, months: number): number {
  const date = new Date(start);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months + 1, 0);
  date.setUTCDate(Math.min(day, date.getUTCDate()));
  return date.getTime();
}

function read(typed: Duration, isComputed: boolean): number {
  const text = typed.trim().replace(/\s+/g, ' ');
  const milliseconds = text.length > 100 ? 'it is too long' : (readClock(text) ?? readAmounts(text, isComputed));
  if (typeof milliseconds === 'number' && milliseconds <= LONGEST) return Math.round(milliseconds);

  const cause = typeof milliseconds === 'string' ? milliseconds : 'it is over 100 years';
  throw new RangeError(
    `"${typed.slice(0, 100)}" is not a duration: ${cause}. Write it like 90s, 1.5 min, 7 days or 00:01:30.`,
  );
}

/** The one spelling that settings are stored and shown in, such as `90s`, `36h`, `3 months` or `1 year 2d`. */
export function formatDuration(milliseconds: number): Duration {
  // Up to two minutes, seconds read best.
  if (milliseconds < 120_000) return milliseconds % 1000 === 0 ? `${milliseconds / 1000}s` : `${milliseconds}ms`;

  const whole = UNITS.find(([, size]) => milliseconds % size === 0 && (size >= DAY || milliseconds < 1000 * size));
  const [unit, size] = whole ?? UNITS.find(([, size]) => size <= milliseconds) ?? ['ms', 1];
  const amount = Math.floor(milliseconds / size);
  const plural = unit.startsWith(' ') && amount > 1 ? 's' : '';
  return `${amount}${unit}${plural}${whole ? '' : ` ${formatDuration(milliseconds % size)}`}`;
}

/** .NET's TimeSpan: `[days.]hours:minutes:seconds`. */
function readClock(text: string): number | undefined {
  const [, days = '0', time] = CLOCK.exec(text) ?? [];
  return time ? Number(days) * DAY + Number(parse(time)) : undefined;
}

/** The milliseconds, or the reason why there is no single reading. */
function readAmounts(typed: string, isComputed: boolean): number | string {
  if (MINUTES_OR_MONTHS.test(typed)) return 'its M could be minutes or months';
  const text = typed.toLowerCase();
  if (text.startsWith('-')) return 'it is negative';
  if (/^\d+:\d+$/.test(text)) return 'it could be hours and minutes, or minutes and seconds';
  if (THOUSANDS_OR_FRACTION.test(text) && !(isComputed && !text.includes(',')))
    return 'its separator could mark thousands or a fraction';

  const amounts = [...text.matchAll(AMOUNT)];
  if (amounts.length === 0 || text.replace(AMOUNT, '') !== '') return 'it is not a number and a unit';

  let total = 0;
  for (const [, amount = '', unit = ''] of amounts) {
    if (unit === '' && amounts.length > 1) return `${amount} has no unit`;
    const milliseconds = parse(`${amount.replace(',', '.')} ${unit || 's'}`);
    if (milliseconds === null) return `"${unit}" is not a unit`;
    total += milliseconds;
  }
  return total;
}
