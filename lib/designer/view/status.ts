// Puts what the load and the type checker have found on the activities that it is about.
import { type ActivityOutline, flattenOutline } from '../../workflow/definition/outline.ts';
import { roleOf } from '../../workflow/definition/slot.ts';
import type { LoadedDefinition, LoadReport } from '../load-report.ts';
import type { Draft } from '../model/draft.ts';
import { childSpots, entriesOf, isActivity, isPlainSequence, type Spot, slotOf } from '../model/spots.ts';
import type { TypeCheck } from '../project/type-check.ts';
import type { Mistake, Status } from './view.ts';

export interface CheckResults {
  readonly report: LoadReport;
  /** This service in that report. */
  readonly loaded: LoadedDefinition | undefined;
  readonly typeCheck: TypeCheck['result'];
  /** The file's whole path. */
  readonly path: string;
}

export function statusOf(draft: Draft | undefined, { report, loaded, typeCheck, path }: CheckResults): Status {
  const addresses = draft && loaded ? addressesOf(draft.at('service/body'), loaded.outline.tree.children) : {};
  const atLine = (text: string, line: number, column?: number): Mistake => ({
    text,
    line,
    at: draft && activityAt(draft, line, column)?.address,
  });

  const { message = '', stack = '' } = report.error ?? {};
  const line = Number(/^:(\d+)/.exec(stack.split(path)[1] ?? '')?.[1]);
  const general = report.error && !loaded?.mistakes.length ? [line ? atLine(message, line) : { text: message }] : [];
  const mistakes = [
    ...general,
    ...(loaded?.mistakes ?? []).map(({ text, activity = '' }) => ({
      text,
      at: Object.hasOwn(addresses, activity) ? addresses[activity] : undefined,
    })),
    ...typeCheck.errors
      .filter((error) => error.path === path)
      .map((error) => atLine(error.text, error.line, error.column)),
  ];

  const state = report.state === 'loaded' && !loaded ? 'unlisted' : report.state;
  const running =
    loaded && state === 'loaded' ? { name: loaded.name, operations: loaded.outline.operations, addresses } : undefined;
  return { state, mistakes, typeCheck: typeCheck.state, running };
}

/** Goes down the loaded tree and the written one side by side. All that has no spot of its own belongs to the spot above it. */
export function addressesOf(spot: Spot, activities: readonly ActivityOutline[]): Record<string, string> {
  const addresses: Record<string, string> = {};
  const visit = (at: Spot, activity: ActivityOutline, owner: string | undefined): void => {
    const address = isPlainSequence(at) ? owner : at.address;
    for (const { name } of flattenOutline(activity)) if (address) addresses[name] = address;
    const children = at.activity ? childSpots(at) : [];
    for (const child of activity.children) {
      const [inner = child] = child.kind === 'settlement' ? child.children : [];
      const own = spotFor(children, child, activity.children);
      if (own?.node) visit(own, inner, address);
    }
  };
  for (const activity of activities) visit(spot, activity, undefined);
  return addresses;
}

/** A spread stands for any number of activities, so those after the last one are counted from the end. */
function spotFor(
  spots: readonly Spot[],
  { slot, role }: ActivityOutline,
  siblings: readonly ActivityOutline[],
): Spot | undefined {
  const isSpread = ({ node }: Spot): boolean => node?.type === 'SpreadElement';
  const spread = spots.find(isSpread);
  if (!spread || !('index' in slot) || slot.index < Number(spread.step))
    return spots.find((own) => roleOf(slotOf(own)) === role);

  const written = entriesOf(spread.parent);
  const count = siblings.filter((own) => own.slot.kind === (slot.kind === 'action' ? 'trigger' : slot.kind)).length;
  const index = slot.index - count + written.length;
  return index > written.findLastIndex(isSpread)
    ? spots.find((own) => roleOf(slotOf(own)) === roleOf({ ...slot, index }))
    : spread;
}

/** The innermost activity at that place. With no column, the innermost that begins on that line or lies around it. */
function activityAt({ source, spots }: Draft, line: number, column: number | undefined): Spot | undefined {
  const start = source.text.split('\n', line - 1).reduce((offset, text) => offset + text.length + 1, 0);
  const [from, to] = column ? [start + column - 1, start + column] : [source.nextCode(start), source.lineAt(start).end];
  return spots.findLast(
    (spot) => isActivity(spot) && !isPlainSequence(spot) && spot.node && spot.node.start < to && spot.node.end > from,
  );
}
