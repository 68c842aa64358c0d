// Lays out the states of a state machine, or the nodes of a flowchart. Each is a block whose exits name their places.
import { groupBy } from '@/lib/db/grouping';
import { type Block, type Exit, entering, extended, lowered, merged, moved, STRETCH, sideBySide } from './blocks';
import type { Arrow, Point } from './drawing';

/** Between two arrows that run side by side. */
const TRACK = 10;

/** `undefined` stands for whatever follows the graph. */
type Place = string | undefined;

/**
 * The places lie in rows, the head in the first. Below each row, the arrows to each place share a track. Those that
 * do not lead to the next row go round: on the left if they lead back, and otherwise on the right.
 */
export function graphBlock(head: Block, start: string, places: ReadonlyMap<string, Block>): Block {
  const first = { ...head, exits: head.exits.map((exit) => ({ ...exit, place: start })) };
  const ranks = ranksOf(start, places);
  const byRank = groupBy([...places.keys()], (place) => ranks.get(place));
  const blockOf = (place: string): Block | [] => places.get(place) ?? [];
  const rows = [[first], ...[...byRank].sort(([a = 0], [b = 0]) => a - b).map(([, row]) => row.flatMap(blockOf))];
  const rankOf = (place: Place): number => (place === undefined ? rows.length : (ranks.get(place) ?? 0));
  const exitsOf = (block: Block): Exit[] => block.exits.filter(({ place }) => place === undefined || places.has(place));

  const links = rows.flatMap((row, rank) => row.flatMap(exitsOf).map(({ place }) => ({ rank, place })));
  const placesOf = (isOne: (link: (typeof links)[number]) => boolean): Place[] => [
    ...new Set(links.filter(isOne).map(({ place }) => place)),
  ];
  const left = placesOf(({ rank, place }) => rankOf(place) <= rank);
  const right = placesOf(({ rank, place }) => rankOf(place) > rank + 1);
  const inner = Math.max(...rows.map((row) => sideBySide(row).width));
  const axis = left.length * TRACK + TRACK + inner / 2;

  let height = 0;
  const parts = new Map<Block, { part: Block; rank: number; entry: Point }>();
  const tracks = rows.map((row, rank) => {
    const { axes, width, height: tallest } = sideBySide(row);
    for (const [index, block] of row.entries()) {
      const entry = { x: axis - width / 2 + (axes[index] ?? 0), y: height };
      parts.set(block, { part: moved(block, { x: entry.x - block.axis, y: height }), rank, entry });
    }
    const bound = placesOf((link) => link.rank === rank || rankOf(link.place) === rank + 1);
    const top = height + tallest + STRETCH;
    height = top + bound.length * TRACK + TRACK;
    return new Map(bound.map((place, index) => [place, top + index * TRACK]));
  });

  const trackOf = (rank: number, place: Place): number => tracks[rank]?.get(place) ?? 0;
  const routed = (exit: Exit, rank: number, to: Point): Exit => {
    const { place } = exit;
    const [leaving, arriving] = [trackOf(rank, place), trackOf(rankOf(place) - 1, place)];
    const side =
      rankOf(place) <= rank ? left.indexOf(place) * TRACK : axis + inner / 2 + (right.indexOf(place) + 2) * TRACK;
    const round = leaving === arriving ? [] : [leaving, arriving].map((y) => ({ x: side, y }));
    return extended(lowered(exit, leaving), [...round, { x: to.x, y: arriving }, to]);
  };

  const [arrows, exits]: [Arrow[], Exit[]] = [[], []];
  for (const { part, rank } of parts.values()) {
    for (const exit of exitsOf(part)) {
      const target = exit.place === undefined ? undefined : parts.get(places.get(exit.place) as Block);
      if (target) arrows.push(...entering([routed(exit, rank, target.entry)], target.part, []));
      else exits.push(routed(exit, rank, { x: axis, y: height }));
    }
  }
  const inOrder = [first, ...places.values()].flatMap((block) => parts.get(block)?.part ?? []);
  return { ...merged(inOrder, arrows), width: axis + inner / 2 + (right.length + 1) * TRACK, height, axis, exits };
}

/** Each place lies below all that lead to it, but for the arrows that close a loop. The rows count from 1. */
function ranksOf(start: string, places: ReadonlyMap<string, Block>): Map<string, number> {
  const next = (place: string): string[] => places.get(place)?.exits.flatMap((exit) => exit.place ?? []) ?? [];
  const [seen, order] = [new Set<string>(), [] as string[]];
  const visit = (place: string): void => {
    if (seen.has(place) || !places.has(place)) return;
    seen.add(place);
    next(place).forEach(visit);
    order.unshift(place);
  };
  [start, ...places.keys()].forEach(visit);

  const ranks = new Map(order.map((place) => [place, 1]));
  for (const place of order) {
    seen.delete(place);
    for (const later of next(place).filter((other) => seen.has(other)))
      ranks.set(later, Math.max(ranks.get(later) ?? 1, (ranks.get(place) ?? 1) + 1));
  }
  return ranks;
}
