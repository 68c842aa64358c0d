import type { Slot } from '../definition/slot.ts';
import { ancestorsOf, descendantsOf, type Node, withDescendants } from '../definition/tree.ts';
import type { Frame } from '../interpreter/frame.ts';
import { type FrameData, frameData } from '../interpreter/snapshot.ts';
import { activitiesAhead } from './ahead.ts';
import { placeOfSlot, placeOfState, placesBefore, reachableFrom } from './graphs.ts';

/** What a move changes below one frame that is around the target. Each round of a loop that is moved makes a leap of its own. */
export interface Leap {
  readonly ancestor: Frame;
  /** The frames that are cancelled. */
  readonly leaving: readonly Frame[];
  /** The frames that it will have from there down to the target, as far as they tell what lies ahead. */
  readonly way: readonly FrameData[];
  /** The activities that it enters or that will lie ahead, though they may have run already. */
  readonly repeated: ReadonlySet<Node>;
  /** Those that lie ahead now, in this round or a later one, and will not. */
  readonly dropped: ReadonlySet<Node>;
}

export function leapFrom(ancestor: Frame, target: Node): Leap {
  const { definition } = ancestor.interpreter;
  const around = ancestorsOf(target);
  const entered = [...around.slice(0, around.indexOf(ancestor.node)).reverse(), target];
  const leaving = framesBelow(ancestor);
  const way = framesOnTheWay(ancestor, entered);
  const was = activitiesAhead(
    [ancestor, ...leaving].map(({ data }) => data),
    definition,
    true,
  );
  const ahead = activitiesAhead(way, definition, true);

  const nodes = leaving.map(({ node }) => node);
  const inLoops = nodes.filter(({ activity }) => activity.repeats && !activity.graph).flatMap(descendantsOf);
  const inCycles = [...passedIn(ancestor, entered[0]?.slot), ...leaving.flatMap((frame) => passedIn(frame))];
  const inCatches = nodes.filter(({ slot }) => slot.kind === 'catch').flatMap(withDescendants);
  const inFinallies = nodes.flatMap(({ children }) => children.get('finally') ?? []).flatMap(withDescendants);
  // These have begun, or run as it leaves.
  const current = new Set([...nodes, ...inFinallies]);
  const mayHaveRun = new Set([...current, ...inLoops, ...inCycles, ...inCatches]);
  const toCome = [...[...was].filter((node) => !current.has(node)), ...inLoops];
  return {
    ancestor,
    leaving,
    way,
    repeated: new Set([...entered, ...ahead].filter((node) => !was.has(node) || mayHaveRun.has(node))),
    dropped: new Set(toCome.filter((node) => !ahead.has(node))),
  };
}

/** What a flowchart or a state machine may have run on its way to where it stands: since that slot, or else since its start. */
function passedIn({ node, state, children }: Frame, since?: Slot): Node[] {
  const { graph } = node.activity;
  const here = placeOfState(state);
  if (!graph || here === undefined) return [];

  const from = since && placeOfSlot(since);
  const places = from === undefined ? graph.places : placesBefore(graph, from, here);
  const passed = places.filter((place) => reachableFrom(graph, place).has(here));
  if ([...children].some(({ node: { slot } }) => slot.kind === 'exit' || slot.kind === 'action')) passed.push(here);
  const parts = [...node.children.values()].filter(({ slot }) => passed.includes(placeOfSlot(slot) ?? ''));
  return parts.flatMap(withDescendants);
}

/** A frame's id is its distance from the target, negated. So the ways of several rounds agree, and no real frame has it. */
function framesOnTheWay({ data }: Frame, entered: readonly Node[]): FrameData[] {
  const inner = entered.map(({ name: activity, activity: { kind } }, index) => {
    const state = stateOnEntering(entered[index + 1]?.slot);
    const id = index - entered.length;
    return frameData(id, index === 0 ? data.id : id - 1, { activity, kind }, { state });
  });
  return [{ ...data, state: stateOnEntering(entered[0]?.slot) }, ...inner];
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
