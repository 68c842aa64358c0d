import type { Activity } from '../activity.ts';

/** Runs its body with no save in between. After a fault or a crash, all of it runs again. */
export function noPersist(body: Activity): Activity {
  return {
    kind: 'noPersist',
    isZone: true,
    children: { body },
    // Inside another zone there is nothing to add.
    start: (frame) => (frame.node.zone ? frame.run('body') : frame.waitFor('zone')),
    wake: (frame) => frame.run('body'),
    childCompleted(frame) {
      if (!frame.node.zone) frame.execution.closeZone();
      frame.complete();
    },
  };
}
