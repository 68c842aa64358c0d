import type { Box, Drawing, Point, Size } from './drawing';
import type { Mark } from './marks';

/** As much of a drawing as a page can show with its labels still legible. */
const LEGIBLE = { width: 600, height: 820 };
const LONGEST_SHIFT = 160;

export type Area = Point & Size;

/** All of a small drawing. Of a large one, the part around what has failed, else what is under way, else the start. */
export function firstViewOf(drawing: Drawing, markOf: (box: Box) => Mark): Area {
  const boxesIn = (state: Mark['state']): Area[] => drawing.boxes.filter((box) => markOf(box).state === state);
  const [focus = { x: 0, y: 0, width: 0, height: 0 }] = [...boxesIn('failed'), ...boxesIn('here'), ...drawing.boxes];

  const along = (start: 'x' | 'y', side: 'width' | 'height', shift = 0): [start: number, length: number] => {
    const length = Math.min(drawing[side], LEGIBLE[side]);
    const centred = focus[start] + (focus[side] - length) / 2 + shift;
    return [Math.max(0, Math.min(centred, drawing[side] - length)), length];
  };
  // The main line runs down from the start. Shifting the view towards it shows the branches beside the focus too.
  const shift = Math.max(
    -LONGEST_SHIFT,
    Math.min((drawing.boxes[0]?.x ?? 0) - focus.x - focus.width / 2, LONGEST_SHIFT),
  );
  const [[x, width], [y, height]] = [along('x', 'width', shift), along('y', 'height')];
  return { x, y, width, height };
}
