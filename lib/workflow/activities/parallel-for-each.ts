import type { Activity } from '../activity.ts';
import { inSlots } from '../definition/slot.ts';
import { type Description, EMPTY, group, tool, withBuilder } from '../description.ts';
import type { Frame } from '../interpreter/frame.ts';
import { type Builder, type Expression, retyped, type Typing } from '../typing.ts';
import { ITEMS, type ItemBody, type Iteration, isAtLastItem, iterate, runNextItem } from './for-each.ts';
import { inParallel, PARALLEL_OPTIONS, type ParallelOptions } from './parallel.ts';

/** A parallel with one branch for each item. A key that a branch initializes leads to that branch. */
export function parallelForEach<T extends Typing, Item>(
  this: Builder<T>,
  items: Expression<T, Iterable<Item>>,
  body: ItemBody<T, Item>,
  options: ParallelOptions<T> = {},
): Activity<Iteration> {
  const { fill, ...shared } = inParallel(options, (frame: Frame<Iteration>) => runNextItem(frame, { keys: {} }));
  return {
    ...shared,
    kind: 'parallelForEach',
    repeats: true,
    items,
    children: inSlots({ body: body(retyped(this)) }),
    endsWith: isAtLastItem,
    start(frame) {
      frame.state = iterate(items(frame.context<T>()));
      fill(frame);
    },
  };
}

parallelForEach.description = {
  parts: group([ITEMS, withBuilder('body'), PARALLEL_OPTIONS]),
  tools: [
    tool(
      'Parallel for each',
      'Order and choice',
      'Runs its body for all items at once.',
      `w.parallelForEach(() => [1], (w) => ${EMPTY})`,
    ),
  ],
} satisfies Description;
