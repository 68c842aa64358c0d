// What is selected on the canvas, and where things go from there.
import type { Gesture, Place } from '@/lib/designer/gestures/gesture';
import type { GapItem, Item } from '@/lib/designer/view/view';
import type { Box } from '../diagram/drawing';
import type { Held, Workbench } from './workbench';

export interface Selectable {
  /** What `selected` is while it is: its address, or the id of a gap. */
  readonly key: string;
  readonly box: Box;
  readonly item: Item;
}

/** In reading order. */
export function selectablesOf(boxes: readonly Box[], items: Readonly<Record<string, Item>>): Selectable[] {
  return boxes.flatMap((box) => {
    const item = items[box.id];
    return item ? { key: item.is === 'gap' ? box.id : item.at, box, item } : [];
  });
}

/** The selected gap, else the one after what is selected, else the last. */
export function gapFor(all: readonly Selectable[], selected: string): (Selectable & { item: GapItem }) | undefined {
  const isGap = (own: Selectable): own is Selectable & { item: GapItem } => own.item.is === 'gap';
  const index = all.findIndex(({ key }) => key === selected);
  const after = all.filter(isGap).find(({ key }) => key === `after ${selected}`);
  return after ?? (index < 0 ? undefined : all.slice(index).find(isGap)) ?? all.findLast(isGap);
}

/** The gesture that dropping something on that box makes, or why it cannot go there. */
export function dropGestureOf(held: Held, item: Item, all: readonly Selectable[]): Gesture | string {
  if (held.kind === 'connect')
    return item.is === 'place' ? { kind: 'connect', at: held.at, to: item.at } : 'Choose a state or a node.';
  if (item.is === 'gap') {
    const isRefused = item.takesOnlyTriggers && held.kind === 'insert' && !held.tool.isTrigger;
    return isRefused
      ? 'What waits here must be a receive, a task, a delay or a child.'
      : gestureToPlace(held, item.place);
  }
  if (item.is === 'activity' && held.kind === 'insert' && held.tool.canWrap)
    return { kind: 'wrap', at: item.at, tool: held.tool.id };
  const gap = gapFor(all, item.at);
  return gap ? dropGestureOf(held, gap.item, all) : 'It cannot go there.';
}

export function drop(
  { act, setNotice }: Workbench,
  held: Held,
  item: Item | undefined,
  all: readonly Selectable[],
): void {
  const gesture = item ? dropGestureOf(held, item, all) : 'It cannot go there.';
  if (typeof gesture === 'string') setNotice(gesture);
  else act(gesture);
}

function gestureToPlace(held: Held, to: Place): Gesture {
  if (held.kind === 'insert') return { kind: 'insert', tool: held.tool.id, to };
  return { kind: held.kind === 'copy' ? 'copy' : 'move', at: held.at, to };
}
