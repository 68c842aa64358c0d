import type { Activity } from '../activity.ts';
import { inOrder } from '../definition/tree.ts';

/** Runs its activities one after another. */
export function sequence(...activities: Activity[]): Activity {
  return {
    kind: 'sequence',
    children: inOrder(activities),
    start: (frame) => frame.run('0'),
    childCompleted(frame, role) {
      const next = Number(role) + 1;
      if (next < activities.length) frame.run(String(next));
      else frame.complete();
    },
  };
}
