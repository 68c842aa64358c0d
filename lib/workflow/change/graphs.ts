import type { Graph } from '../activity.ts';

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
