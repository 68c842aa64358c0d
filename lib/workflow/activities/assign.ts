import type { Activity } from '../activity.ts';
import type { Builder, Changes, Typed, Typing } from '../typing.ts';

/** Sets variables from other data. Unlike a step it costs no save. */
export function assign<T extends Typing>(this: Builder<T>, changes: Typed<T, Changes<T>>): Activity {
  return {
    kind: 'assign',
    start(frame) {
      frame.assign(changes(frame.context<T>()));
      frame.complete();
    },
  };
}
