import { handlerOf, ledgerOf, verdictInside } from '../activities/settlement.ts';
import type { Definition } from '../definition/definition.ts';
import { type Node, withDescendants } from '../definition/tree.ts';
import type { Frame } from '../interpreter/frame.ts';
import type { Commitment, Verdict } from '../interpreter/snapshot.ts';

/** The handlers that cancelling the frame may run: its own, and those of the compensables that this settles. */
export function handlersOfCancelling(frame: Frame): Node[] {
  const { activity, children } = frame.node;
  const handler = children.get('finally') ?? children.get('onCancel');
  const otherwise = activity.kind === 'compensable' ? verdictInside(handler, 'compensate') : undefined;
  return setOffBy(handler, ledgerOf(frame), otherwise, frame.interpreter.definition);
}

/** The handler may settle commitments of the ledger itself. The others get the verdict `otherwise`, or stay as they are. */
function setOffBy(
  handler: Node | undefined,
  ledger: readonly Commitment[],
  otherwise: Verdict | undefined,
  definition: Definition,
): Node[] {
  const own = handler ? [handler] : [];
  const settlers = own.flatMap(withDescendants).filter(({ activity }) => activity.verdictOn);
  if (!otherwise && settlers.length === 0) return own;

  const further = ledger.flatMap(({ activity, ledger: inner }) => {
    const [verdict = otherwise] = settlers.flatMap((node) => node.activity.verdictOn?.(node, activity) ?? []);
    if (!verdict) return [];
    const next = handlerOf(definition.node(activity), verdict);
    return setOffBy(next, inner, verdictInside(next, verdict), definition);
  });
  return [...own, ...further];
}
