import type { Activity } from '../activity.ts';
import { asItems } from '../definition/slot.ts';
import { code, type Description, EMPTY, group, optional, type Part, tool, value } from '../description.ts';
import type { Frame } from '../interpreter/frame.ts';
import type { Builder, Expression, Typing } from '../typing.ts';
import { ACTIVITIES } from './sequence.ts';

export interface ParallelOptions<T extends Typing> {
  /** Tested whenever a branch completes. Once it holds, the other branches are cancelled. */
  readonly until?: Expression<T, boolean>;
  /** How many branches are under way at most. */
  readonly concurrency?: number;
}

/** Starts its branches in written order. Their steps run at the same time. */
export function parallel<T extends Typing>(
  this: Builder<T>,
  branches: readonly Activity[],
  options: ParallelOptions<T> = {},
): Activity<{ next: number }> {
  const { fill, ...shared } = inParallel(options, (frame: Frame<{ next: number }>) => {
    if (frame.state.next >= branches.length) return false;
    frame.run({ kind: 'item', index: frame.state.next++ });
    return true;
  });
  return {
    ...shared,
    kind: 'parallel',
    children: asItems(branches),
    endsWith: (frame) => frame.state.next >= branches.length,
    start(frame) {
      frame.state = { next: 0 };
      fill(frame);
    },
  };
}

interface InParallel<State>
  extends Pick<Activity<State>, 'isParallel' | 'concurrency' | 'mistakes' | 'childCompleted'> {
  /** Starts branches up to the limit, and completes the frame once none is left. */
  fill(frame: Frame<State>): void;
}

/** What a parallel and a parallel for-each share. `startNext` returns false when no branch is left to start. */
export function inParallel<T extends Typing, State>(
  { until, concurrency }: ParallelOptions<T>,
  startNext: (frame: Frame<State>) => boolean,
): InParallel<State> {
  const limit = concurrency ?? Number.POSITIVE_INFINITY;
  const fill = (frame: Frame<State>): void => {
    while (frame.children.size < limit && startNext(frame));
    if (frame.children.size === 0) frame.complete();
  };
  return {
    isParallel: true,
    concurrency,
    mistakes: () => (limit >= 1 ? [] : ['has a concurrency below 1, so nothing would run.']),
    childCompleted: (frame) => (until?.(frame.context<T>()) ? frame.cancelChildren() : fill(frame)),
    fill,
  };
}

export const PARALLEL_OPTIONS: Part = optional(
  group({
    until: optional(code('Until', '({ vars }) => vars.isDone', 'Once it holds, the other branches are cancelled.')),
    concurrency: optional(value('number', 'At most at once', '10')),
  }),
);

parallel.description = {
  parts: group([{ ...ACTIVITIES, label: 'Branches', noun: 'branch' }, PARALLEL_OPTIONS]),
  tools: [
    tool('Parallel', 'Order and choice', 'Runs its branches at the same time.', `w.parallel([${EMPTY}, ${EMPTY}])`),
  ],
} satisfies Description;
