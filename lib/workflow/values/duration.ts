import parse from 'parse-duration';

/** A length of time as people write it: `90s`, `1.5 min`, `7 days`, `1h 30m` or `00:01:30`. */
export type Duration = string;

const LONGEST = 100 * 365.25 * 86_400_000;
const AMOUNT = /(\d+(?:[.,]\d+)?|[.,]\d+) ?([a-z]*) ?/g;
const CLOCK = /^(?:(\d+)\.)?(\d+:[0-5]\d:[0-5]\d(?:\.\d+)?)$/;
const THOUSANDS_OR_FRACTION = /(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?!\d)/;
const UNITS: readonly [string, number][] = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
  ['ms', 1],
];

/** Milliseconds. A bare number means seconds. Text with two readings is refused, never guessed. */
export function parseDuration(typed: Duration): number {
  const text = typed.trim().toLowerCase().replace(/\s+/g, ' ');
  const milliseconds = text.length > 100 ? 'it is too long' : (readClock(text) ?? readAmounts(text));
  if (typeof milliseconds === 'number' && milliseconds <= LONGEST) return Math.round(milliseconds);

  const cause = typeof milliseconds === 'string' ? milliseconds : 'it is over 100 years';
  throw new RangeError(
    `"${typed.slice(0, 100)}" is not a duration: ${cause}. Write it like 90s, 1.5 min, 7 days or 00:01:30.`,
  );
}

/** The one spelling that settings are stored and shown in. Up to two minutes, seconds read best. */
export function formatDuration(milliseconds: number): Duration {
  if (milliseconds < 120_000 && milliseconds % 1000 === 0) return `${milliseconds / 1000}s`;
  const [unit, size] = UNITS.find(([, size]) => milliseconds % size === 0) ?? ['ms', 1];
  return `${milliseconds / size}${unit}`;
}

/** .NET's TimeSpan: `[days.]hours:minutes:seconds`. */
function readClock(text: string): number | undefined {
  const [, days = '0', time] = CLOCK.exec(text) ?? [];
  return time ? Number(days) * 86_400_000 + Number(parse(time)) : undefined;
}

/** The milliseconds, or the reason why there is no single reading. */
function readAmounts(text: string): number | string {
  if (text.startsWith('-')) return 'it is negative';
  if (/^\d+:\d+$/.test(text)) return 'it could be hours and minutes, or minutes and seconds';
  if (THOUSANDS_OR_FRACTION.test(text)) return 'its separator could mark thousands or a fraction';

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
