import type { Activity } from '../activity.ts';
import { inSlots } from '../definition/slot.ts';
import type { Node } from '../definition/tree.ts';
import type { Frame } from '../interpreter/frame.ts';
import type { Commitment, Verdict } from '../interpreter/snapshot.ts';

/** Settles one commitment: runs its handler, then settles the commitments inside it. */
export function settlement(verdict: Verdict, compensable: string, handler: Activity | undefined): Activity {
  return {
    kind: 'settlement',
    label: verdict === 'compensate' ? 'Compensation' : 'Confirmation',
    caption: `of ${compensable}`,
    children: inSlots({ handler }),
    start: (frame) => frame.run('handler'),
    childCompleted(frame) {
      if (!settleNext(frame, verdictInside(handler, verdict))) frame.complete();
    },
  };
}

export function handlerOf(compensable: Node, verdict: Verdict): Node | undefined {
  return compensable.children.get(verdict)?.children.get('handler');
}

/** A handler deals with the whole compensable, so the inner commitments that it has not settled are confirmed. */
export function verdictInside(handler: Activity | Node | undefined, verdict: Verdict): Verdict {
  return handler ? 'confirm' : verdict;
}

/**
 * A host hears of an operator's cancel when it saves. Confirming cannot be undone, so after a step it waits for that
 * step's save: a cancel that was given meanwhile then still compensates. Returns whether the frame now waits.
 */
export function waitsToConfirm(frame: Frame): boolean {
  const { hasUnsavedStep, zone } = frame.interpreter;
  if (!hasUnsavedStep || zone || ledgerOf(frame).length === 0) return false;
  frame.waitFor({ kind: 'save' });
  return true;
}

/** Starts on the newest commitment within reach, of that name if one is given. Returns false if there is none. */
export function settleNext(frame: Frame, verdict: Verdict, name?: string): boolean {
  const ledger = ledgerOf(frame);
  const index = ledger.findLastIndex(({ activity }) => name === undefined || activity === name);
  const commitment = ledger[index];
  if (!commitment) return false;

  const { activity, given, times = 1 } = commitment;
  const node = frame.interpreter.definition.node(activity).children.get(verdict);
  if (!node) return false;
  if (times === 1) ledger.splice(index, 1);
  else ledger[index] = { ...commitment, times: times - 1 };

  const { data } = verdictKeepers(frame)[0] ?? frame;
  data.verdicts = { ...data.verdicts, [activity]: verdict };
  // Settling uses up the inner ledger and may write to the scopes, so each of several times gets its own.
  const scopes = commitment.scopes.map((scope) => (typeof scope === 'number' ? scope : { ...scope }));
  frame.interpreter.spawn(frame, node, { given, scopes, ledger: [...commitment.ledger], shielded: true });
  return true;
}

/** How the compensable of that name was last settled, unless it has begun again since, or a loop has begun another round. */
export function lastVerdictOn(frame: Frame, name: string): Verdict | undefined {
  return verdictKeepers(frame).find(({ data }) => data.verdicts?.[name])?.data.verdicts?.[name];
}

export function forgetVerdictOn(frame: Frame, name: string): void {
  for (const { data } of verdictKeepers(frame)) delete data.verdicts?.[name];
}

export function ledgerOf(frame: Frame): Commitment[] {
  return frame.closest(({ data }) => data.ledger !== undefined)?.data.ledger ?? [];
}

/** The rounds of the loops around the frame, innermost first, and then the owner of its ledger. */
function verdictKeepers(frame: Frame): Frame[] {
  const { parent } = frame;
  if (frame.data.ledger || !parent) return [frame];
  const { repeats, graph } = parent.node.activity;
  return [...(repeats && !graph ? [frame] : []), ...verdictKeepers(parent)];
}
