import type { Activity } from '../activity.ts';
import { inSlots } from '../definition/slot.ts';
import { ancestorsOf, type Node } from '../definition/tree.ts';
import { type Description, EMPTY, group, inner, tool } from '../description.ts';

/** Runs its body with no save in between. After a fault or a crash, all of it runs again. */
export function noPersist(body: Activity): Activity {
  return {
    kind: 'noPersist',
    isZone: true,
    children: inSlots({ body }),
    mistakes: mistakesOf,
    // Inside another zone there is nothing to add.
    start: (frame) => (frame.node.zone ? frame.run('body') : frame.waitFor({ kind: 'zone' })),
    wake: (frame) => frame.run('body'),
    childCompleted(frame) {
      if (!frame.node.zone) {
        frame.interpreter.closeZone();
        frame.interpreter.hasUnsavedStep = true;
      }
      frame.complete();
    },
  };
}

/** Only the outermost zone goes back to a save. A fault that is caught short of it would leave this scope half done. */
function mistakesOf(node: Node): string[] {
  const isCaughtInZone = ({ slot, parent }: Node): boolean =>
    slot.kind === 'body' &&
    parent?.zone !== undefined &&
    [...parent.slots.values()].some(({ kind }) => kind === 'catch');
  return [node, ...ancestorsOf(node)].some(isCaughtInZone)
    ? [`cannot be undone by itself, inside the zone of "${node.zone?.name}". Move the try around it out of that zone.`]
    : [];
}

noPersist.description = {
  parts: group([inner('body')]),
  tools: [tool('No persist', 'Saving', 'Runs its body with no save in between.', `w.noPersist(${EMPTY})`)],
} satisfies Description;
