import { ancestorsOf, type Node } from '../definition/tree.ts';
import type { Frame } from '../interpreter/frame.ts';
import type { Interpreter } from '../interpreter/interpreter.ts';
import type { Commitment, FrameData } from '../interpreter/snapshot.ts';
import { activitiesAhead, assertStillFindable, isHandler } from './ahead.ts';
import { Incompatibility } from './incompatibility.ts';
import { type Leap, leapFrom } from './leap.ts';
import { type MovePlan, planOf } from './move-plan.ts';

/** Cancels what stands in the way, and has the instance go on from that activity. After an `Incompatibility` nothing has changed. */
export function move(interpreter: Interpreter, to: string): MovePlan {
  const { definition } = interpreter;
  const target = definition.find(to);
  if (!target?.parent)
    throw new Incompatibility(`Version ${definition.version} of ${definition.name} has no activity "${to}".`);
  const ancestors = commonAncestors(interpreter, target);
  const leaps = ancestors.map((ancestor) => leapFrom(ancestor, target));
  const leaving = leaps.flatMap((leap) => leap.leaving);
  const handler = leaving.find(({ data, node }) => data.shielded && node.slot.kind !== 'catch');
  if (handler)
    throw new Incompatibility(
      `It is in the handler "${handler.node.name}", which would be left half done. Resume it, or skip what has failed there.`,
    );
  assertCanGoOn(interpreter, leaps);

  const plan = planOf(definition.nodes, target, leaps);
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

/** Throws unless the instance could go on, be found and be compensated after these leaps. */
function assertCanGoOn({ frames, definition }: Interpreter, leaps: readonly Leap[]): void {
  const gone = new Set(leaps.flatMap(({ ancestor, leaving }) => [ancestor, ...leaving].map(({ data }) => data)));
  const before = Array.from(frames.values(), ({ data }) => data);
  const after = [...before.filter((data) => !gone.has(data)), ...leaps.flatMap(({ way }) => way)];
  const start = [...activitiesAhead(after, definition, true)].find(
    ({ activity: { receiver } }) => receiver?.createsInstance && definition.onlyStarts(receiver.operation),
  );
  if (start)
    throw new Incompatibility(
      `It would wait for "${start.name}", which only starts instances. Move it to what follows that.`,
    );
  assertStillFindable(before, after, definition);
  assertNothingUnsettled(after, new Set(leaps.flatMap(({ repeated }) => Array.from(repeated, ({ name }) => name))));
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
