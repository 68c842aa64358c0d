import type { Activity } from '../activity.ts';
import { caption, code, type Description, group, tool, value } from '../description.ts';
import type { Frame } from '../interpreter/frame.ts';
import type { Builder, Expression, Typing } from '../typing.ts';
import { type Duration, timeAfter } from '../values/duration.ts';

const LAST_TIME = Date.UTC(9999, 0);

/** A durable timer. The instance needs no host while it waits. */
export function delay<T extends Typing>(this: Builder<T>, length: Duration | Expression<T, Duration>): Activity {
  if (typeof length === 'function') return timer((frame, now) => timeAfter(length(frame.context<T>()), true)(now));
  const dueAfter = timeAfter(length, false);
  return { ...timer((_frame, now) => dueAfter(now)), caption: length };
}

/** A durable timer for a point in time. One that has passed does not wait. */
export function delayUntil<T extends Typing>(this: Builder<T>, time: Expression<T, Date>): Activity {
  return timer((frame) => time(frame.context<T>()).getTime());
}

function timer(dueOf: (frame: Frame, now: number) => number): Activity {
  return {
    kind: 'delay',
    label: 'Wait',
    saves: true,
    isTrigger: true,
    start(frame) {
      const now = frame.interpreter.environment.now();
      const due = dueOf(frame, now);
      if (!(due < LAST_TIME)) throw new RangeError('A delay needs a valid date before the year 9999.');
      // A trigger always waits, since a message in the inbox may have come before its time.
      if (due > now || frame.node.slot.kind === 'trigger') frame.waitFor({ kind: 'timer', due });
      else frame.complete();
    },
  };
}

delay.description = {
  isTrigger: true,
  parts: group([caption(value('duration', 'Length', "'7 days'", 'Such as 90s, 36h or 7 days.'))]),
  tools: [
    tool(
      'Delay',
      'Waiting',
      'Waits for a length of time. As a branch of a pick, it is a deadline.',
      "w.delay('1 day')",
    ),
  ],
} satisfies Description;

delayUntil.description = {
  isTrigger: true,
  kind: 'delay',
  parts: group([caption(code('Time', '({ vars }) => vars.deadline', 'Returns a Date.'))]),
  tools: [tool('Delay until', 'Waiting', 'Waits for a point in time.', 'w.delayUntil(({ now }) => now)')],
} satisfies Description;
