import { ancestorsOf, type Node } from '../definition/tree.ts';
import { isHandler } from './ahead.ts';
import { handlersOfCancelling } from './clean-up.ts';
import type { Leap } from './leap.ts';

/** What a move comes to, by the names of the activities that act or wait. A condition may yet pass over some of them. */
export interface MovePlan {
  /** Where the instance stands. */
  readonly cancels: readonly string[];
  /** The `finally` and cancellation handlers that this sets off, and the handlers of the compensables that it settles. */
  readonly cleansUp: readonly string[];
  /** Those that lie behind it now, and will lie ahead. */
  readonly runsAgain: readonly string[];
  /** Those that lie ahead of it now, and will lie behind. */
  readonly passesOver: readonly string[];
}

export function planOf(nodes: readonly Node[], target: Node, leaps: readonly Leap[]): MovePlan {
  const leaving = leaps.flatMap((leap) => leap.leaving);
  const standing = new Set(leaving.filter(({ children }) => children.size === 0).map(({ node }) => node));
  const handlers = new Set(leaving.flatMap(handlersOfCancelling));
  const around = new Set(ancestorsOf(target));

  const namesOf = (test: (node: Node) => boolean): string[] =>
    nodes.filter((node) => isShown(node) && test(node)).map(({ name }) => name);
  return {
    cancels: Array.from(standing, ({ name }) => name),
    cleansUp: namesOf((node) => runsWith(handlers, node)),
    runsAgain: namesOf((node) => runsWith(around, node) && leaps.some(({ repeated }) => repeated.has(node))),
    passesOver: namesOf((node) => runsWith(around, node) && leaps.some(({ dropped }) => dropped.has(node))),
  };
}

/** Whether the node is one of these, or runs as a part of one when nothing fails, is cancelled or is settled. */
function runsWith(outer: ReadonlySet<Node>, node: Node): boolean {
  if (outer.has(node)) return true;
  return (
    node.parent !== undefined && (!isHandler(node) || node.slot.kind === 'finally') && runsWith(outer, node.parent)
  );
}

/** The unnamed step that handles a receive's message is not, since it is part of that receive. */
function isShown({ activity, slot }: Node): boolean {
  return (
    (activity.work !== undefined && (slot.kind !== 'handle' || activity.name !== undefined)) ||
    (activity.kind === 'assign' && activity.name !== undefined) ||
    activity.verdictOn !== undefined ||
    activity.isTrigger === true
  );
}
