import type { Activity } from '../activity.ts';
import { inSlots } from '../definition/slot.ts';
import { ancestorsOf } from '../definition/tree.ts';
import { type Description, EMPTY, group, inner, NAME, optional, tool } from '../description.ts';
import type { Frame } from '../interpreter/frame.ts';
import { commit } from '../interpreter/ledgers.ts';
import { runCancelHandlerOnce } from './cancellation-scope.ts';
import { forgetVerdictOn, settlement, settleNext, verdictInside } from './settlement.ts';

interface CompensableOptions {
  /** Undoes the body after it has completed. Without it, the compensables inside are compensated. */
  readonly compensate?: Activity;
  /** Runs once the body can no longer be undone. */
  readonly confirm?: Activity;
  /** Runs if the body is interrupted. Without it, the compensables inside are compensated. */
  readonly onCancel?: Activity;
}

/** Work that can be undone later. Its handlers see the `item` of its run, and its scopes as they are by then. */
export function compensable(
  name: string,
  body: Activity,
  options: CompensableOptions,
): Activity<'handled' | undefined> {
  const { compensate, confirm, onCancel } = options;

  const record = (frame: Frame): void => {
    const { data } = frame.parent?.closest((outer) => outer.data.ledger !== undefined) ?? frame.interpreter.root;
    const ledger = frame.data.ledger ?? [];
    data.ledger ??= [];
    // With no handler, and no commitment inside it, there is nothing that settling it could do.
    if (compensate || confirm || ledger.length > 0)
      commit(data.ledger, { activity: frame.node.name, given: frame.given() ?? {}, scopes: frame.scopes(), ledger });
  };

  return {
    kind: 'compensable',
    name,
    children: inSlots({
      body,
      onCancel,
      compensate: settlement('compensate', name, compensate),
      confirm: settlement('confirm', name, confirm),
    }),
    mistakes: (node) =>
      [node, ...ancestorsOf(node)].some(
        ({ slot, parent }) => parent?.activity.kind === 'compensable' && slot.kind !== 'body',
      )
        ? ['is compensable, but stands in the handler of another.']
        : [],
    endsWith: () => true,
    enter(frame) {
      frame.data.ledger ??= [];
    },
    start(frame) {
      if (frame.parent) forgetVerdictOn(frame.parent, frame.node.name);
      frame.data.ledger = [];
      frame.run('body');
    },
    childCompleted(frame) {
      record(frame);
      frame.complete();
    },
    unwind(frame) {
      if (frame.data.ranToEnd) return record(frame);
      runCancelHandlerOnce(frame);
      if (frame.children.size === 0) settleNext(frame, verdictInside(onCancel, 'compensate'));
    },
  };
}

compensable.description = {
  parts: group([
    NAME,
    inner('body'),
    group({
      onCancel: optional(inner('onCancel')),
      compensate: optional(inner('compensate')),
      confirm: optional(inner('confirm')),
    }),
  ]),
  tools: [
    tool('Compensable', 'Undoing', 'Work that can be undone later.', `w.compensable('Compensable', ${EMPTY}, {})`),
  ],
} satisfies Description;
