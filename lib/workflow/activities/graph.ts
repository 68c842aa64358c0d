import type { Graph } from '../activity.ts';

/** The mistakes that a state machine and a flowchart can both have. `noun` is what it calls its places. */
export function graphMistakes({ start, places, links }: Graph, noun: string): string[] {
  const reached = new Set([start]);
  for (const place of reached) for (const { from, to } of links) if (from === place) reached.add(to);

  const unknown = new Set([start, ...links.map(({ to }) => to)].filter((place) => !places.includes(place)));
  return [
    ...Array.from(unknown, (place) => `leads to the ${noun} "${place}", which it does not have.`),
    ...places.filter((place) => !reached.has(place)).map((place) => `cannot reach its ${noun} "${place}".`),
  ];
}
