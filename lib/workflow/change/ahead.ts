import type { Definition } from '../definition/definition.ts';
import { type Node, withDescendants } from '../definition/tree.ts';
import type { FrameData } from '../interpreter/snapshot.ts';
import { placeOfSlot, placeOfState, reachableFrom } from './graphs.ts';
import { Incompatibility } from './incompatibility.ts';

/** The activities that may still start or take a message. With `inThisRound`, no loop goes round again. */
export function activitiesAhead(frames: readonly FrameData[], definition: Definition, inThisRound: boolean): Set<Node> {
  const innerNodes = new Map(frames.map(({ parent, activity }) => [parent, definition.node(activity)]));

  const slots = new Set<Node>();
  for (const frame of frames) {
    // A root that has started runs its body or is past it.
    if (frame.parent === undefined && frame.since !== undefined) continue;
    const node = definition.node(frame.activity);
    const inner = innerNodes.get(frame.id);
    if (!inner && frame.state === undefined && frame.kind !== 'sequence') slots.add(node);
    for (const child of node.children.values()) if (followsIn(frame, child, inner, inThisRound)) slots.add(child);
  }
  return new Set([...slots].flatMap(withDescendants));
}

/** Whether the frame may still run that child. `inner` is a child of the frame that is under way. */
function followsIn(
  { state }: FrameData,
  { slot, parent }: Node,
  inner: Node | undefined,
  inThisRound: boolean,
): boolean {
  const { kind, graph, repeats } = parent?.activity ?? {};
  if (graph) {
    const here = placeOfState(state);
    const place = placeOfSlot(slot);
    if (place === here && slot.kind !== 'entry' && slot.kind !== 'node') return true;
    return (
      reachableFrom(graph, here ?? '', (other) => !inThisRound || other !== here).has(place ?? '') &&
      !(inThisRound && place === here)
    );
  }
  if (repeats) return !inThisRound;
  if (slot.kind === 'item') {
    if (kind === 'parallel') return slot.index >= ((state as { next: number } | undefined)?.next ?? 0);
    return inner?.slot.kind !== 'item' || slot.index > inner.slot.index;
  }
  if (slot.kind === 'action') return state === undefined;
  return isHandler({ slot });
}

export function isHandler({ slot }: Pick<Node, 'slot'>): boolean {
  return ['catch', 'finally', 'onCancel', 'compensate', 'confirm'].includes(slot.kind);
}

/** A receive that lies ahead, and that no message could find: the instance lacks its keys, and will not get them. */
export function unfindableReceives(frames: readonly FrameData[], definition: Definition): Node[] {
  const held = frames.flatMap(({ keys = {} }) => Object.keys(keys));
  return [true, false].flatMap((inThisRound) => {
    const ahead = [...activitiesAhead(frames, definition, inThisRound)];
    const keys = new Set([...held, ...ahead.flatMap(({ activity }) => Object.keys(activity.initializes ?? {}))]);
    return ahead.filter(({ activity: { receiver } }) => {
      const finding = Object.keys(receiver?.correlatesOn ?? {});
      return finding.length > 0 && !finding.some((name) => keys.has(name));
    });
  });
}

/** For a repair that passes over activities, one of which may have been the one to give a key. */
export function assertStillFindable(
  before: readonly FrameData[],
  after: readonly FrameData[],
  definition: Definition,
): void {
  const known = new Set(unfindableReceives(before, definition));
  const receive = unfindableReceives(after, definition).find((node) => !known.has(node));
  if (receive) throw unfindable(receive);
}

export function unfindable({ name, activity }: Node): Incompatibility {
  const keys = Object.keys(activity.receiver?.correlatesOn ?? {}).join('" or "');
  return new Incompatibility(
    `"${name}" finds its instance by the key "${keys}", which this one does not have and would not get.`,
  );
}
