import type { Activity } from '../activity.ts';
import { ancestorsOf, descendantsOf, type Node } from '../definition/tree.ts';
import { caption, type Description, group, optional, tool, value } from '../description.ts';
import type { Frame } from '../interpreter/frame.ts';
import type { Verdict } from '../interpreter/snapshot.ts';
import { Fault } from '../values/fault.ts';
import { lastVerdictOn, settleNext, waitsToConfirm } from './settlement.ts';

const SETTLED = { compensate: 'compensated', confirm: 'confirmed' } as const;

/** Undoes the completed runs of the compensable of that name, or of all within reach, newest first. */
export function compensate(name?: string): Activity {
  return settleAll('compensate', name);
}

/** Makes them final instead: their confirm handlers run, and nothing compensates them afterwards. */
export function confirm(name?: string): Activity {
  return settleAll('confirm', name);
}

function settleAll(verdict: Verdict, name: string | undefined): Activity {
  const settle = (frame: Frame): boolean => settleNext(frame, verdict, name && qualified(frame.node, name));
  const begin = (frame: Frame): void => {
    const own = name && qualified(frame.node, name);
    const earlier = own ? lastVerdictOn(frame, own) : undefined;
    if (settle(frame)) return;
    if (earlier && earlier !== verdict)
      throw new Fault(
        `already-${SETTLED[earlier]}`,
        `"${own}" is ${SETTLED[earlier]}, so it cannot be ${SETTLED[verdict]}.`,
      );
    frame.complete();
  };
  return {
    kind: verdict,
    caption: name,
    mistakes: (node) => mistakesOf(node, verdict, name),
    verdictOn: (node, compensable) => (isMeant(compensable, node, name) ? verdict : undefined),
    start(frame) {
      if (verdict === 'compensate' || !waitsToConfirm(frame)) begin(frame);
    },
    wake: begin,
    childCompleted(frame) {
      if (!settle(frame)) frame.complete();
    },
    // Once it has begun it settles all, so that a cancel cannot leave the rest to the opposite verdict.
    endsWith: () => true,
    unwind(frame) {
      if (frame.data.ranToEnd) settle(frame);
    },
  };
}

function mistakesOf(node: Node, verdict: Verdict, name: string | undefined): string[] {
  const settled = withinReach(node).filter((other) => isMeant(other.name, node, name));
  if (name !== undefined && settled.length === 0)
    return [`names "${name}", which is not a compensable within its reach.`];

  const handlers = node.zone ? settled.flatMap(({ children }) => children.get(verdict) ?? []) : [];
  const saving = handlers.flatMap(descendantsOf).find(({ activity }) => activity.saves);
  return saving
    ? [
        `runs "${saving.name}", which needs a save, in the no-persist zone of "${node.zone?.name}". Move it out of the zone.`,
      ]
    : [];
}

/** Whether the node, given that name or none, settles the compensable. */
function isMeant(compensable: string, node: Node, name: string | undefined): boolean {
  return name === undefined || qualified(node, name) === compensable;
}

function qualified(node: Node, name: string): string {
  const namespace = ancestorsOf(node).find(({ activity }) => activity.isNamespace);
  return namespace ? `${namespace.name}/${name}` : name;
}

/** The compensables that share a ledger with the node: those under the same enclosing compensable, or under none. */
function withinReach(node: Node): Node[] {
  const ledgerOwnerOf = (inner: Node): Node =>
    ancestorsOf(inner).find(({ activity, parent }) => activity.kind === 'compensable' || !parent) ?? inner;
  const ledgerOwner = ledgerOwnerOf(node);
  return descendantsOf(ledgerOwner).filter(
    (other) => other.activity.kind === 'compensable' && ledgerOwnerOf(other) === ledgerOwner,
  );
}

const SETTLING = group([optional(caption(value('reference', 'Compensable', "'Book flight'", 'All, if left empty.')))]);

compensate.description = {
  parts: SETTLING,
  tools: [tool('Compensate', 'Undoing', 'Undoes compensable work that has completed.', 'w.compensate()')],
} satisfies Description;

confirm.description = {
  parts: SETTLING,
  tools: [tool('Confirm', 'Undoing', 'Makes compensable work final.', 'w.confirm()')],
} satisfies Description;
