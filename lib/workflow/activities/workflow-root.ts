import type { Activity } from '../activity.ts';
import { asItems } from '../definition/slot.ts';
import type { Frame } from '../interpreter/frame.ts';
import { settleNext, waitsToConfirm } from './settlement.ts';

/** Stands above every body. At the end it confirms what can still be compensated; a cancel compensates it. */
export function workflowRoot(body: Activity): Activity {
  const confirmNext = (frame: Frame): void => {
    if (!settleNext(frame, 'confirm')) frame.complete();
  };
  return {
    kind: 'workflow',
    children: asItems([body]),
    start: (frame) => frame.run({ kind: 'item', index: 0 }),
    childCompleted(frame, slot) {
      const isBody = slot.kind === 'item';
      if (!isBody || !waitsToConfirm(frame)) confirmNext(frame);
    },
    wake: confirmNext,
    // Once it has begun to confirm, a cancel comes too late. It would leave some work confirmed and the rest compensated.
    endsWith: (_frame, slot) => slot.kind === 'confirm',
    unwind: (frame) => void settleNext(frame, frame.data.ranToEnd ? 'confirm' : 'compensate'),
  };
}
