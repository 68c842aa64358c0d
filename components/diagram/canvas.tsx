'use client';

import { Minus, Plus, Scan } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { ArrowsView } from './arrows-view';
import { BoxView, HEADING } from './box-view';
import type { Box, Drawing } from './drawing';
import { type Area, firstViewOf } from './first-view';
import type { Mark } from './marks';
import { PADDING, useViewport } from './use-viewport';

/** Of a drawing with more boxes, only those near the view are in the page. */
const MOST_BOXES = 150;
const ZOOM_STEP = 1.25;

export interface CanvasProps {
  readonly drawing: Drawing;
  readonly markOf: (box: Box) => Mark;
  /** Folding changes the page's address, so this is false where the drawing does not follow that. */
  readonly canFold?: boolean;
  /** What is shown at first, if not the place that the marks point to. */
  readonly firstView?: Area;
  /** The id of a box that is brought into sight whenever it moves, or another is named. */
  readonly follows?: string | undefined;
}

/** A drawing that can be scrolled and zoomed. It fills the element around it. */
export function Canvas({ drawing, markOf, canFold = true, firstView, follows }: CanvasProps): ReactNode {
  const { width, height, boxes } = drawing;
  const { scroller, zoom, near, zoomBy, fitTo, reveal } = useViewport(
    drawing,
    firstView ?? firstViewOf(drawing, markOf),
  );
  const followed = boxes.find(({ id }) => id === follows);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a change of place must take the view along
  useEffect(() => followed && reveal({ ...followed, height: HEADING }), [follows, followed?.x, followed?.y]);

  const isShown = (box: Box): boolean =>
    near !== undefined &&
    (boxes.length <= MOST_BOXES || box === followed || (box.y < near[1] && box.y + box.height > near[0]));
  const buttons = [
    { label: 'Zoom in', Icon: Plus, act: () => zoomBy(ZOOM_STEP) },
    { label: 'Zoom out', Icon: Minus, act: () => zoomBy(1 / ZOOM_STEP) },
    { label: 'Fit', Icon: Scan, act: () => fitTo({ x: 0, y: 0, width, height }) },
  ];

  return (
    <div className="relative isolate size-full">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div {...scroller} tabIndex={0} className="size-full cursor-grab overflow-auto select-none">
        <div
          className="mx-auto box-content overflow-clip"
          style={{ width: width * zoom, height: height * zoom, padding: PADDING }}
        >
          <div className="relative origin-top-left" style={{ width, height, scale: zoom }}>
            {near && <ArrowsView drawing={drawing} />}
            {boxes.filter(isShown).map((box) => (
              <BoxView key={box.id} box={box} mark={markOf(box)} canFold={canFold} />
            ))}
          </div>
        </div>
      </div>
      <div className="absolute top-2 right-4 flex gap-1">
        {buttons.map(({ label, Icon, act }) => (
          <button key={label} type="button" aria-label={label} className="button px-1.5" onClick={act}>
            <Icon />
          </button>
        ))}
      </div>
    </div>
  );
}
