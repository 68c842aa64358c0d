// The arithmetic of a limit. It is the same for every book, and changes nothing.
import { sumOf } from '../../db/grouping.ts';
import type { Ledger, LimitRules, Share, Starts } from './limits.ts';

const SECOND = 1000;

/** From this rate on, a fraction is rounded down. Evenly spaced starts would be too close together to hand out in time. */
const FASTEST_SPACED = 10;

/** A rate, as the most attempts that may begin in any stretch of that many milliseconds. */
function windowOf({ perSecond = Number.POSITIVE_INFINITY }: LimitRules): { most: number; length: number } {
  const isSpaced = perSecond < FASTEST_SPACED && !Number.isInteger(perSecond);
  return isSpaced
    ? { most: 1, length: Math.ceil(SECOND / perSecond) }
    : { most: Math.floor(perSecond), length: SECOND };
}

/** Those that still count, against the rate or for the figure of the last second. */
export function recentStarts(starts: Starts, rules: LimitRules, now: number): Starts {
  const since = now - Math.max(windowOf(rules).length, SECOND);
  return starts.filter(([time]) => time > since);
}

/** Without what no longer counts. A dead host's permits return, but it may have used each at the last moment. */
export function ledgerAt(ledger: Ledger, rules: LimitRules, now: number): Ledger {
  const shares = Object.entries(ledger).map(([host, share]): [string, Share] => {
    const { until, promised, starts } = share;
    if (until > now) return [host, { ...share, starts: recentStarts(starts, rules, now) }];
    const possible: Starts = promised.length > 0 ? [...starts, [until, promised.length]] : starts;
    return [
      host,
      { until, promised: [], running: 0, starts: recentStarts(possible, rules, now), next: {}, keptWaits: 0 },
    ];
  });
  return Object.fromEntries(shares.filter(([, share]) => !isEmpty(share)));
}

function isEmpty({ promised, running, starts, next, keptWaits }: Share): boolean {
  return promised.length + running + starts.length + Object.keys(next).length + keptWaits === 0;
}

/**
 * For each further permit that can be given, the time from which it may be used. A permit counts against the rate from
 * when it is promised until a window after its attempt has begun. So however late attempts begin, no window has too many.
 */
export function permitTimes(ledger: Ledger, rules: LimitRules, now: number, wanted: number): number[] {
  const shares = Object.values(ledger);
  const promised = sumOf(shares, (share) => share.promised.length);
  const running = sumOf(shares, (share) => share.running);
  const most = Math.min(wanted, (rules.concurrency ?? Number.POSITIVE_INFINITY) - promised - running);

  const window = windowOf(rules);
  const starts = shares.flatMap((share) => share.starts).sort(([a], [b]) => a - b);
  const times: number[] = [];
  let room = window.most - promised - sumOf(starts, ([, count]) => count);
  for (const [start, count] of [[Number.NEGATIVE_INFINITY, 0] as const, ...starts]) {
    room += count;
    while (times.length < Math.min(room, most)) times.push(Math.max(now, start + window.length));
  }
  return times;
}

export function usageOf(ledger: Ledger, rules: LimitRules, now: number): Usage {
  const shares = Object.values(ledgerAt(ledger, rules, now));
  const lastSecond = shares.flatMap(({ starts }) => starts.filter(([time]) => time > now - SECOND));
  return {
    running: sumOf(shares, ({ running }) => running),
    startedInLastSecond: sumOf(lastSecond, ([, count]) => count),
    keptWaits: sumOf(shares, ({ keptWaits }) => keptWaits),
  };
}

interface Usage extends Pick<Share, 'running' | 'keptWaits'> {
  readonly startedInLastSecond: number;
}
