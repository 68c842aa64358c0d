import type { Graph } from '../activity.ts';
import type { Slot } from '../definition/slot.ts';

/** Where the frame of a flowchart or a state machine stands. */
export function placeOfState(state: unknown): string | undefined {
  return typeof state === 'string' ? state : (state as { state: string } | undefined)?.state;
}

/** The node of a flowchart, or the state of a state machine, that the slot belongs to. */
export function placeOfSlot(slot: Slot): string | undefined {
  return slot.kind === 'node' ? slot.node : 'state' in slot ? slot.state : undefined;
}

/** The places that one or more links lead to from here. */
export function reachableFrom(
  { links }: Graph,
  start: string,
  through: (place: string) => boolean = () => true,
): Set<string> {
  const reached = new Set(links.flatMap(({ from, to }) => (from === start ? to : [])));
  for (const place of reached) for (const { from, to } of links) if (from === place && through(place)) reached.add(to);
  return reached;
}

/** The places that can be visited from `from` before `end` is. */
export function placesBefore(graph: Graph, from: string, end: string): string[] {
  if (from === end) return [];
  return [from, ...reachableFrom(graph, from, (place) => place !== end)].filter((place) => place !== end);
}

/** A place of both graphs that an instance at `here` can reach in only one of them, or reaches in another order in a cycle. */
export function reroutedPlace(before: Graph, after: Graph, here: string): string | undefined {
  const kept = before.places.filter((place) => after.places.includes(place));
  const [was, is] = [reachableFrom(before, here), reachableFrom(after, here)];
  const changed = kept.find((place) => was.has(place) !== is.has(place));
  if (changed !== undefined) return changed;

  const round = kept.filter((place) => was.has(place) && reachableFrom(before, place).has(here));
  const nextOf = (graph: Graph, place: string): Set<string> =>
    reachableFrom(graph, place, (other) => !kept.includes(other));
  return round.flatMap((from) => {
    const [old, next] = [nextOf(before, from), nextOf(after, from)];
    return round.filter((to) => old.has(to) && !next.has(to));
  })[0];
}
