// The geometry of the diagram. Blocks nest as activities do, so the time that it takes grows only with their number.
import type { Arrow, Box, Drawing, Point, Size } from './drawing';

/** An arrow that has left a box and come as far as the bottom of its block. */
export interface Exit extends Omit<Arrow, 'to'> {
  /** The state or node that it is bound for. Any other leads to whatever follows its block. */
  readonly place?: string | undefined;
}

/** A part of the drawing. It is entered from above, at its first box. One without a box is a plain line. */
export interface Block extends Drawing {
  /** How far its main line is from its left edge. */
  readonly axis: number;
  readonly exits: readonly Exit[];
}

/** One of the branches of a fork. */
export interface Way {
  readonly block: Block;
  readonly label?: string | undefined;
  readonly isAside?: boolean;
  /** False if nothing follows it. */
  readonly leadsOn?: boolean;
  /** The state or node that it leads to. */
  readonly place?: string;
}

export type Unplaced = Omit<Box, keyof Point | keyof Size>;

/** Between two blocks that lie side by side. */
const SPACING = 24;
/** The least that an arrow runs straight. */
export const STRETCH = 13;

const BOX: Size = { width: 216, height: 44 };
/** Between a container's edge and what lies in it. A loop's way back runs in this margin. */
const MARGIN = 22;
const LETTER_WIDTH = 6;
const LINE_HEIGHT = 18;

export function boxBlock(box: Unplaced, { width, height } = sizeOf(box)): Block {
  const exits = [{ from: box.id, points: [{ x: width / 2, y: height }], label: undefined }];
  return { width, height, axis: width / 2, boxes: [{ x: 0, y: 0, width, height, ...box }], arrows: [], exits };
}

/** One below the other, on one main line. */
export function series(all: readonly Block[]): Block {
  const blocks = all.filter(({ boxes }) => boxes.length > 0);
  const axis = Math.max(0, ...blocks.map((block) => block.axis));
  const parts: Block[] = [];
  const arrows: Arrow[] = [];
  let bottom = 0;

  for (const block of blocks) {
    const above = parts.at(-1);
    const top = above ? bottom + (beginsWithGap(block) ? STRETCH : 2 * STRETCH - 6) : 0;
    const part = moved(block === blocks.at(-1) ? block : withExitsJoined(block), { x: axis - block.axis, y: top });
    arrows.push(...entering(above?.exits ?? [], part, [{ x: axis, y: top }]));
    parts.push(part);
    bottom = top + part.height;
  }
  const width = Math.max(0, ...blocks.map((block) => axis - block.axis + block.width));
  return { ...merged(parts, arrows), width, height: bottom, axis, exits: parts.at(-1)?.exits ?? [] };
}

/** The ways lie side by side below the head. */
export function fork(top: Block, ways: readonly Way[]): Block {
  if (ways.length === 0) return top;
  const above = withExitsJoined(top);
  const lanes = ways.map(({ block, label = '' }) =>
    widened(withExitsJoined(block), (label.length * LETTER_WIDTH) / 2 + 4),
  );
  const row = sideBySide(lanes);
  // The main line goes on between the ways that are on the normal path.
  const main = row.axes.filter((_axis, index) => !ways[index]?.isAside);
  const middle = (Math.min(...main) + Math.max(...main)) / 2 || (row.axes[0] ?? 0);

  const axis = Math.max(above.axis, middle);
  const head = moved(above, { x: axis - above.axis, y: 0 });
  const bend = head.height + STRETCH;
  const start = bend + STRETCH + (ways.some(({ label }) => label) ? LINE_HEIGHT : 0);
  const height = start + row.height;

  const branches = ways.map(({ label, isAside, leadsOn = true, place }, index) => {
    const [lane, x] = [lanes[index] as Block, axis - middle + (row.axes[index] ?? 0)];
    const part = moved(lane, { x: x - lane.axis, y: start });
    const wayLabel = label ? { text: label, x, y: bend + LINE_HEIGHT - 3 } : undefined;
    const corners = [axis, x].map((corner) => ({ x: corner, y: bend }));
    const coming = head.exits.map((exit) => ({ ...extended(exit, corners), label: wayLabel ?? exit.label, isAside }));
    const leaving = leadsOn ? (part.boxes.length > 0 ? part.exits : coming) : [];
    return {
      part,
      arrows: entering(coming, part, [{ x, y: start }]),
      exits: leaving.map((exit) => ({ ...lowered(exit, height), place: exit.place ?? place })),
    };
  });
  return {
    ...merged(
      [head, ...branches.map(({ part }) => part)],
      branches.flatMap(({ arrows }) => arrows),
    ),
    width: Math.max(axis - above.axis + above.width, axis - middle + row.width),
    height,
    axis,
    exits: branches.flatMap(({ exits }) => exits),
  };
}

/** A box around a block. If it `repeats`, an arrow leads back from the last box inside to the first. */
export function container(box: Unplaced, inside: Block, repeats: boolean): Block {
  const roomy = widened(inside, BOX.width / 2);
  const size = { width: roomy.width + 2 * MARGIN, height: BOX.height + inside.height + 20 };
  const part = moved(roomy, { x: MARGIN, y: BOX.height + 8 });
  const [first, last] = [part.boxes[0], part.boxes.at(-1)];
  const axis = roomy.axis + MARGIN;
  return {
    ...merged([boxBlock({ ...box, isOpen: true }, size), part], repeats && first && last ? [wayBack(last, first)] : []),
    ...size,
    axis,
    exits: [{ from: box.id, points: [{ x: axis, y: size.height }] }],
  };
}

export function withExitLabel(block: Block, text: string): Block {
  const whole = withExitsJoined(block);
  const [height, label] = [whole.height + LINE_HEIGHT, { text, x: whole.axis, y: whole.height + LINE_HEIGHT - 6 }];
  const exits = whole.exits.map((exit) => ({ ...lowered(exit, height), label: exit.label ?? label }));
  return { ...whole, height, exits };
}

/** Where the main line of each block comes to lie, if they are put in a row. */
export function sideBySide(blocks: readonly Block[]): Size & { axes: number[] } {
  let left = 0;
  const axes = blocks.map(({ axis, width }) => {
    left += width + SPACING;
    return left - SPACING - width + axis;
  });
  return { axes, width: left - SPACING, height: Math.max(0, ...blocks.map(({ height }) => height)) };
}

export function moved(block: Block, by: Point): Block {
  if (by.x === 0 && by.y === 0) return block;
  const move = ({ x, y }: Point): Point => ({ x: x + by.x, y: y + by.y });
  const moveArrow = <Line extends Exit>(line: Line): Line => ({
    ...line,
    points: line.points.map(move),
    label: line.label && { text: line.label.text, ...move(line.label) },
  });
  const boxes = block.boxes.map((box) => ({ ...box, x: box.x + by.x, y: box.y + by.y }));
  return { ...block, boxes, arrows: block.arrows.map(moveArrow), exits: block.exits.map(moveArrow) };
}

export function merged(parts: readonly Block[], more: readonly Arrow[]): Pick<Block, 'boxes' | 'arrows'> {
  return { boxes: parts.flatMap(({ boxes }) => boxes), arrows: [...parts.flatMap(({ arrows }) => arrows), ...more] };
}

/** The exits as arrows that go on through these corners to the block's first box. */
export function entering(exits: readonly Exit[], { boxes: [first] }: Block, corners: readonly Point[]): Arrow[] {
  return first ? exits.map((exit) => ({ to: first.id, ...extended(exit, corners) })) : [];
}

export function extended(exit: Exit, corners: readonly Point[]): Exit {
  return { ...exit, points: [...exit.points, ...corners] };
}

export function lowered(exit: Exit, y: number): Exit {
  return extended(exit, [{ x: exit.points.at(-1)?.x ?? 0, y }]);
}

/** Brings the exits back to the main line. */
function withExitsJoined(block: Block): Block {
  const isApart = (exit: Exit): boolean => exit.place === undefined && exit.points.at(-1)?.x !== block.axis;
  if (!block.exits.some(isApart)) return block;
  const height = block.height + STRETCH;
  const exits = block.exits.map((exit) =>
    extended(lowered(exit, height), isApart(exit) ? [{ x: block.axis, y: height }] : []),
  );
  return { ...block, height, exits };
}

/** With at least this much room on each side of its main line. */
function widened(block: Block, room: number): Block {
  const axis = Math.max(block.axis, room);
  const width = axis + Math.max(block.width - block.axis, room);
  return { ...moved(block, { x: axis - block.axis, y: 0 }), axis, width };
}

function wayBack(from: Box, to: Box): Arrow {
  const [bottom, top] = [from.y + from.height / 2, to.y + to.height / 2];
  const points = [
    { x: from.x, y: bottom },
    { x: MARGIN / 2, y: bottom },
    { x: MARGIN / 2, y: top },
    { x: to.x, y: top },
  ];
  return { from: from.id, to: to.id, points };
}

/** An arrow into a gap has no head, and so needs less room. */
function beginsWithGap({ boxes: [first] }: Block): boolean {
  return first?.kind === 'gap';
}

function sizeOf({ kind, title }: Unplaced): Size {
  if (kind === 'gap') return { width: title ? title.length * LETTER_WIDTH + 36 : 24, height: 24 };
  if (kind === 'start' || kind === 'end') return { width: 14, height: 14 };
  return kind === 'port' ? { width: 6, height: 6 } : BOX;
}
