import type { Activity } from '../activity.ts';
import type { Node } from '../definition/tree.ts';

export interface Branch {
  readonly trigger: Activity;
  readonly action?: Activity;
}

/** A branch of a pick: what it waits for, and what it then does. */
export function branch(trigger: Activity, action?: Activity): Branch {
  return { trigger, action };
}

/** Waits for several messages or timers. The first to come wins, and the others are withdrawn. */
export function pick(...options: (Branch | Activity)[]): Activity<{ winner: string }> {
  const branches = options.map((option) => ('trigger' in option ? option : branch(option)));
  const children = branches.flatMap(({ trigger, action }, index) => [
    [`${index}`, trigger],
    [`then ${index}`, action],
  ]);
  return {
    kind: 'pick',
    children: Object.fromEntries(children),
    mistakes: (node) =>
      branches.length > 0
        ? triggerMistakes(node, Object.keys(branches))
        : ['has no branches, so it would wait for ever.'],
    start(frame) {
      for (const role of Object.keys(branches)) frame.run(role);
    },
    childCompleted(frame, role) {
      if (role.startsWith('then')) return frame.complete();
      frame.state = { winner: role };
      frame.cancelChildren();
    },
    childrenCancelled: (frame) => frame.run(`then ${frame.state.winner}`),
  };
}

export function triggerMistakes(node: Node, roles: readonly string[]): string[] {
  return roles
    .flatMap((role) => node.children.get(role) ?? [])
    .filter(({ activity }) => !activity.isTrigger)
    .map(({ name }) => `waits for "${name}", but only a receive or a delay can be a trigger.`);
}
