import type { Slot } from '../definition/slot.ts';
import { ancestorsOf, type Node } from '../definition/tree.ts';
import type { Frame } from '../interpreter/frame.ts';
import type { Interpreter } from '../interpreter/interpreter.ts';
import { type Commitment, type FrameData, frameData } from '../interpreter/snapshot.ts';
import { activitiesAhead, assertStillFindable, isHandler } from './ahead.ts';
import { handlersOfCancelling } from './clean-up.ts';
import { Incompatibility } from './incompatibility.ts';

/** What a move comes to, by the names of steps, waits and named assigns. A condition may yet pass over some of them. */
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

/** Cancels what stands in the way, and has the instance go on from that activity. After an `Incompatibility` nothing has changed. */
export function move(interpreter: Interpreter, to: string): MovePlan {
  const { definition } = interpreter;
  const target = definition.find(to);
  if (!target?.parent)
    throw new Incompatibility(`Version ${definition.version} of ${definition.name} has no activity "${to}".`);
  const ancestors = commonAncestors(interpreter, target);
  const leaving = ancestors.flatMap(framesBelow);
  const handler = leaving.find(({ data, node }) => data.shielded && node.slot.kind !== 'catch');
  if (handler)
    throw new Incompatibility(
      `It is in the handler "${handler.node.name}", which would be left half done. Resume it, or skip what has failed there.`,
    );

  const plan = planOf(interpreter, target, ancestors, leaving);
  for (const { data } of leaving) data.shielded = undefined;
  for (const frame of ancestors) {
    frame.data.movingTo = to;
    frame.cancelChildren();
  }
  interpreter.advance();
  return plan;
}

/** The frames around both the target and where the instance stands. There is one for each branch of a loop that has failed. */
function commonAncestors({ frames, unhandledFaults }: Interpreter, target: Node): Frame[] {
  const around = ancestorsOf(target);
  const isAround = ({ node }: Frame): boolean => around.includes(node);
  const ofFaults = new Set(unhandledFaults.flatMap(({ task }) => frames.get(task.frame)?.closest(isAround) ?? []));
  const open = [...ofFaults].filter((frame) => !obstacleBetween(frame, target));
  if (open.length > 0) return open.filter((frame) => !frame.parent?.closest((outer) => open.includes(outer)));

  const candidates = [...frames.values()].filter(isAround);
  const innermost = around.find((node) => candidates.some((frame) => frame.node === node));
  const [ancestor, another] = candidates.filter(({ node }) => node === innermost);
  const obstacle = ancestor && obstacleBetween(ancestor, target);
  if (obstacle || !ancestor) throw new Incompatibility(obstacle);
  if (another)
    throw new Incompatibility(
      `Several rounds of a loop are under way around "${target.name}", and none has failed. Move it to the loop, or past it.`,
    );
  return [ancestor];
}

function obstacleBetween({ node: top, data }: Frame, target: Node): string | undefined {
  if (data.cancelling === 'self')
    return 'It is being cancelled. Resume it, or skip what has failed, so that it can end.';
  const way = [target, ...ancestorsOf(target)];
  for (const { slot, parent, name } of way.slice(0, way.indexOf(top)).reverse()) {
    const { isZone, isParallel, kind } = parent?.activity ?? {};
    const inside = `"${target.name}" is ${name === target.name ? 'a part of' : 'inside'} "${parent?.name}"`;
    if (isZone) return `${inside}, which runs only as a whole. Move it there.`;
    if (isParallel || kind === 'forEach') return `${inside}, which starts each branch or round itself. Move it there.`;
    if (slot.kind === 'exit' || isHandler({ slot })) return `${inside}, and runs only as its ${slot.kind}.`;
  }
  return undefined;
}

function planOf(
  { frames, definition }: Interpreter,
  target: Node,
  ancestors: readonly Frame[],
  leaving: readonly Frame[],
): MovePlan {
  const gone = new Set([...ancestors, ...leaving]);
  const before = Array.from(frames.values(), ({ data }) => data);
  const after = [
    ...[...frames.values()].filter((frame) => !gone.has(frame)).map(({ data }) => data),
    ...ancestors.slice(0, 1).flatMap((ancestor) => framesOnTheWay(ancestor, target)),
  ];
  const [was, is] = [activitiesAhead(before, definition, true), activitiesAhead(after, definition, true)];
  const start = [...is].find(
    ({ activity: { receiver } }) => receiver?.createsInstance && definition.onlyStarts(receiver.operation),
  );
  if (start)
    throw new Incompatibility(
      `It would wait for "${start.name}", which only starts instances. Move it to what follows that.`,
    );
  assertStillFindable(before, after, definition);
  const entered = after.filter(({ id }) => !frames.has(id)).map(({ activity }) => definition.node(activity));
  const repeated = [...entered, ...is].filter((node) => !was.has(node));
  assertNothingUnsettled(after, new Set(repeated.map(({ name }) => name)));

  const standing = leaving.filter(({ children }) => children.size === 0).map(({ node }) => node);
  const handlers = new Set(leaving.flatMap(handlersOfCancelling));
  const inOrder = (test: (node: Node) => boolean): string[] =>
    definition.nodes.filter((node) => isShownInPlan(node) && test(node)).map(({ name }) => name);
  const isOnPath = (node: Node): boolean =>
    ![node, ...ancestorsOf(node)].some((own) => isHandler(own) && !ancestorsOf(target).includes(own));
  return {
    cancels: [...new Set(standing.map(({ name }) => name))],
    cleansUp: inOrder((node) => [node, ...ancestorsOf(node)].some((own) => handlers.has(own))),
    runsAgain: inOrder((node) => isOnPath(node) && is.has(node) && (!was.has(node) || standing.includes(node))),
    passesOver: inOrder((node) => isOnPath(node) && was.has(node) && !is.has(node) && !standing.includes(node)),
  };
}

/** Both runs would be settled with the variables that the second has set: the second twice, and the first never. */
function assertNothingUnsettled(frames: readonly FrameData[], runAgain: ReadonlySet<string>): void {
  const withInner = (commitment: Commitment): Commitment[] => [commitment, ...commitment.ledger.flatMap(withInner)];
  const open = frames.flatMap(({ ledger = [] }) => ledger.flatMap(withInner));
  const { activity } = open.find((commitment) => runAgain.has(commitment.activity)) ?? {};
  if (activity !== undefined)
    throw new Incompatibility(
      `"${activity}" would run again, though its earlier run can still be compensated. Move it to what follows that, or cancel it and start anew.`,
    );
}

/** The frames that it will have from `ancestor` down to the target, as far as they tell what lies ahead. */
function framesOnTheWay(ancestor: Frame, target: Node): FrameData[] {
  const around = ancestorsOf(target);
  const way = [...around.slice(0, around.indexOf(ancestor.node) + 1).reverse(), target];
  return way.map(({ name: activity, activity: { kind } }, depth) => {
    const state = stateOnEntering(way[depth + 1]?.slot);
    if (depth === 0) return { ...ancestor.data, state };
    return frameData(-depth, depth === 1 ? ancestor.data.id : 1 - depth, { activity, kind }, { state });
  });
}

/** The state that a flowchart, a state machine or a pick has while it runs that slot. */
function stateOnEntering(slot: Slot | undefined): unknown {
  if (slot?.kind === 'node') return slot.node;
  if (slot && 'state' in slot && slot.state !== undefined) return { state: slot.state };
  return slot?.kind === 'action' ? { winner: String(slot.index) } : undefined;
}

function framesBelow({ children }: Frame): Frame[] {
  return [...children].flatMap((child) => [child, ...framesBelow(child)]);
}

/** Steps, waits and named assigns are, but for the unnamed step that handles a receive's message, which is part of that receive. */
function isShownInPlan({ activity, slot }: Node): boolean {
  return (
    (activity.work !== undefined && (slot.kind !== 'handle' || activity.name !== undefined)) ||
    (activity.kind === 'assign' && activity.name !== undefined) ||
    activity.isTrigger === true
  );
}
