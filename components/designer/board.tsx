'use client';

import { ArrowRight, Plus } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { BoxItem } from '@/lib/designer/view/view';
import { Canvas } from '../diagram/canvas';
import type { Box, Drawing } from '../diagram/drawing';
import type { Mark } from '../diagram/marks';
import { dragSource, dropTarget } from './dragging';
import { drop, dropGestureOf, type Selectable } from './selection';
import { focusOn } from './use-keys';
import { useWorkbench, type Workbench } from './workbench';

/** As much as the canvas shows at first, so that it begins at the top and legibly. */
const FIRST_VIEW = { width: 800, height: 300 };

interface BoardProps {
  readonly drawing: Drawing;
  readonly all: readonly Selectable[];
  /** Where the instance that is being tried stands. */
  readonly marks: Readonly<Record<string, Mark>>;
}

/** The diagram, on which every box can be selected, dragged and dropped on. */
export function Board({ drawing, all, marks }: BoardProps): ReactNode {
  const bench = useWorkbench();
  const { picture, selected, held, connection, view, document: file, epoch } = bench;
  const mistaken = new Set(view?.open?.status.mistakes.map(({ at }) => at));
  const chosen = all.find(({ key }) => key === selected);
  const [here = [], failed = []] = ['here', 'failed'].map((state) =>
    Object.keys(marks).filter((id) => marks[id]?.state === state),
  );

  // biome-ignore lint/correctness/useExhaustiveDependencies: a gesture replaces the box that had the focus
  useEffect(() => {
    const { activeElement, body } = document;
    if (activeElement === body || activeElement?.closest('figure')) focusOn('figure [aria-pressed=true]');
  }, [selected, epoch]);

  const markOf = ({ id }: Box): Mark => {
    const item = picture?.items[id];
    if (!item || file?.problem) return {};
    const key = item.is === 'gap' ? id : item.at;
    const takes =
      held &&
      (held.kind === 'connect') === (item.is === 'place') &&
      item.is !== 'activity' &&
      typeof dropGestureOf(held, item, all) !== 'string';
    const button: Mark['button'] = {
      'aria-pressed': key === selected,
      tabIndex: key === selected ? 0 : -1,
      onClick() {
        if (takes) return drop(bench, held, item, all);
        connection.select(key);
        if (item.is === 'gap') focusOn('#toolbox-search');
      },
      ...dropTarget((dropped) => drop(bench, dropped, item, all)),
      ...(item.is === 'gap'
        ? { 'aria-label': item.label, title: item.label, 'data-takes': takes || undefined }
        : dragSource(bench, { kind: item.is === 'place' ? 'connect' : 'move', at: item.at })),
    };
    const isCurrent = item.is === 'place' && here.some((own) => own.startsWith(`${key}/`));
    const state = mistaken.has(key) ? 'mistake' : isCurrent ? 'inside' : marks[id]?.state;
    return { button, state, tools: item.is === 'place' && placeTools(bench, item, id) };
  };

  const start = drawing.boxes[0]?.x ?? 0;
  const width = Math.min(drawing.width, FIRST_VIEW.width);
  return (
    <figure aria-label="Canvas" className="min-h-0 grow bg-pane">
      <Canvas
        key={view?.open?.id}
        {...{ drawing, markOf }}
        canFold={false}
        firstView={{ ...FIRST_VIEW, width, x: start - width / 2, y: 0 }}
        follows={here[0] ?? failed[0] ?? chosen?.box.id}
      />
    </figure>
  );
}

function placeTools(bench: Workbench, { at }: BoxItem, id: string): ReactNode {
  const name = id.slice(id.indexOf(' [') + 2, -1);
  const connecting = { kind: 'connect', at } as const;
  const tools = [
    { label: `Add one after ${name}`, Icon: Plus, onClick: () => bench.act(connecting) },
    {
      label: `Connect ${name} to another`,
      Icon: ArrowRight,
      onClick: () => bench.hold(connecting),
      ...dragSource(bench, connecting),
    },
  ];
  return tools.map(({ label, Icon, ...button }) => (
    <button
      key={label}
      type="button"
      {...{ ...button, 'aria-label': label, title: label }}
      tabIndex={at === bench.selected ? 0 : -1}
      className="flex w-7 shrink-0 cursor-pointer items-center justify-center rounded-md hover:bg-hover hover:text-accent last:mr-2"
    >
      <Icon />
    </button>
  ));
}
