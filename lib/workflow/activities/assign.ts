import type { Activity } from '../activity.ts';
import type { Builder, Changing, Context, Typing } from '../typing.ts';

/** Sets variables from other data. Unlike a step it costs no save. */
export function assign<T extends Typing, Changed>(
  this: Builder<T>,
  changes: Changing<T, [Context<T>], Changed>,
): Activity {
  return {
    kind: 'assign',
    start(frame) {
      frame.assign(changes(frame.context<T>()));
      frame.complete();
    },
  };
}
