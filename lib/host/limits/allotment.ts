// Who of a limit's waiters gets the next permits. Nothing in this file changes anything.
import { groupBy } from '../../db/grouping.ts';
import type { Ledger, Share } from '../../persistence/contract/limits.ts';
import type { Waiter } from './limit-queue.ts';
import { markOf } from './permits.ts';

/** How many of a lane's next waiters other hosts are told of. Beyond these, hosts that see different lanes keep no order. */
const MOST_PUBLISHED = 32;

export interface Allotment {
  readonly granted: readonly { readonly waiter: Waiter; readonly time: number }[];
  readonly next: Share['next'];
}

/** Lists each waiter once for each of its steps that has no permit from any host, in the order of the queue, up to `most`. */
export function unserved(waiters: readonly Waiter[], promised: readonly string[], most: number): Waiter[] {
  const permits = groupBy(promised, (mark) => mark);
  const steps: Waiter[] = [];
  for (const waiter of waiters.toSorted((a, b) => a.since - b.since || (a.id < b.id ? -1 : 1))) {
    const lacking = waiter.count - (permits.get(markOf(waiter.id))?.length ?? 0);
    for (let count = 0; count < lacking && steps.length < most; count++) steps.push(waiter);
  }
  return steps;
}

/** Gives the permits at these times to the longest waiting. Those that fall to waiters in other lanes are left for their hosts. */
export function allot(
  steps: readonly Waiter[],
  times: readonly number[],
  others: Ledger,
  lanes: ReadonlySet<string>,
): Allotment {
  const unseen = new Map(Object.values(others).flatMap(({ next }) => Object.entries(next)));
  const rivals = [...unseen].flatMap(([lane, waits]) => (lanes.has(lane) ? [] : waits));
  // Each host wins a tie for itself, or two would leave the permit to each other.
  const count = steps.filter(
    ({ since }, index) => index + rivals.filter((rival) => rival < since).length < times.length,
  ).length;

  const left = groupBy(steps.slice(count), ({ lane }) => lane);
  return {
    granted: steps.slice(0, count).map((waiter, index) => ({ waiter, time: times[index] as number })),
    next: Object.fromEntries(
      Array.from(left, ([lane, own]) => [lane, own.slice(0, MOST_PUBLISHED).map(({ since }) => since)]),
    ),
  };
}
