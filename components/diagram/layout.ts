// Turns a tree of activities into boxes and arrows.
import { groupBy } from '@/lib/db/grouping';
import { kindLabel } from '@/lib/workflow/definition/names';
import { type ActivityOutline, flattenOutline, type Outline, placeIdOf } from '@/lib/workflow/definition/outline';
import { type PlainSlot, roleOf, type Slot } from '@/lib/workflow/definition/slot';
import { type Block, boxBlock, container, fork, series, type Unplaced, type Way, withExitLabel } from './blocks';
import type { Drawing } from './drawing';
import { graphBlock } from './graph-block';

const LOOPS = ['while', 'doWhile', 'forEach', 'parallelForEach'];
const CONTAINERS = [...LOOPS, 'scope', 'try', 'noPersist', 'cancellationScope', 'group'];

interface View {
  readonly conditions?: Outline['conditions'];
  /** By activity, what its box is called in place of its name. */
  readonly titles?: Readonly<Record<string, string>>;
  /** The names of the containers that are drawn as one box. */
  readonly folded: readonly string[];
}

export function drawingOf(
  { tree, conditions, titles }: Pick<Outline, 'tree'> & Omit<View, 'folded'>,
  folded: readonly string[] = [],
): Drawing {
  const { width, height, boxes, arrows } = series([
    boxBlock({ id: '(start)', kind: 'start', title: 'Start', activities: [] }),
    chain(tree.children, { conditions, titles, folded }),
    boxBlock({ id: '(end)', kind: 'end', title: 'End', activities: [] }),
  ]);
  return { width, height, boxes, arrows };
}

function chain(activities: readonly (ActivityOutline | undefined)[], view: View): Block {
  return series(activities.flatMap((activity) => (activity ? draw(activity, view) : [])));
}

function draw(activity: ActivityOutline, view: View): Block {
  const { name, kind, children, limit } = activity;
  if (kind === 'sequence' || kind === 'settlement') return chain(children, view);

  const handler = childAt(activity, 'handle');
  const isPlain = handler?.kind === 'step' && handler.name === `${name}/handle`;
  const isKnownByKind = !activity.isNamed && !activity.operation && kind !== 'step';
  const box: Unplaced = {
    id: name,
    kind,
    target: name,
    title: view.titles?.[name] ?? (isKnownByKind ? kindLabel(kind) : (name.split('/').at(-1) ?? name)),
    caption:
      [view.conditions?.[name], activity.caption, limit && `limit ${limit}`].filter(Boolean).join(', ') || undefined,
    // A handler of one step is part of its receive or its task. A longer one is a zone.
    activities: isPlain ? [name, handler.name] : [name],
  };
  if (CONTAINERS.includes(kind) || (handler && !isPlain)) return drawContainer(activity, box, view);
  return isPlain ? boxBlock(box) : drawChildren(activity, boxBlock(box), view);
}

function drawContainer(activity: ActivityOutline, box: Unplaced, view: View): Block {
  const { name, kind } = activity;
  const port = (end: string): Block => boxBlock({ id: `${name} (${end})`, kind: 'port', title: '', activities: [] });
  const inside = drawChildren(activity, port('in'), view);
  const [ends, isLoop] = [inside.exits.length > 0, LOOPS.includes(kind)];

  const block = view.folded.includes(name)
    ? boxBlock({ ...box, isFolded: true, activities: flattenOutline(activity).map((own) => own.name) })
    : container(box, ends ? series([inside, port('out')]) : inside, isLoop && ends);
  return ends || isLoop ? block : { ...block, exits: [] };
}

function drawChildren(activity: ActivityOutline, head: Block, view: View): Block {
  const { kind, children } = activity;
  const inSlots = (...slots: (Slot | PlainSlot)[]): Block =>
    chain(
      slots.map((slot) => childAt(activity, slot)),
      view,
    );
  const ways = (wayOf: (slot: Slot) => Partial<Way> | false): Way[] =>
    children.flatMap((child) => {
      const way = wayOf(child.slot);
      return way ? { ...way, block: way.block ?? draw(child, view) } : [];
    });

  switch (kind) {
    case 'if':
      return fork(
        head,
        (['yes', 'no'] as const).map((label) => ({ label, block: inSlots(label) })),
      );
    case 'switch':
      return fork(head, [
        ...ways((slot) => slot.kind === 'case' && { label: slot.value }),
        { label: 'otherwise', block: inSlots('otherwise') },
      ]);
    case 'parallel':
      return fork(
        head,
        ways(() => ({})),
      );
    case 'pick':
      return fork(
        head,
        ways((slot) => slot.kind === 'trigger' && { block: inSlots(slot, { ...slot, kind: 'action' }) }),
      );
    case 'try': {
      const tried = fork(head, [
        { block: inSlots('body') },
        ...ways(
          (slot) => slot.kind === 'catch' && { label: `catch ${slot.code === '*' ? 'any' : slot.code}`, isAside: true },
        ),
      ]);
      return childAt(activity, 'finally') ? series([withExitLabel(tried, 'finally'), inSlots('finally')]) : tried;
    }
    case 'cancellationScope':
    case 'compensable':
      return fork(head, [
        { block: inSlots('body') },
        ...ways((slot) => slot.kind !== 'body' && aside(kindLabel(slot.kind).toLowerCase())),
      ]);
    case 'stateMachine':
    case 'flowchart': {
      const { start = '', places = [] } = activity.graph ?? {};
      return graphBlock(head, start, new Map(places.map((place) => [place, drawPlace(activity, place, view)])));
    }
    case 'terminate':
    case 'throw':
    case 'rethrow':
      return { ...head, exits: [] };
    default:
      return series([head, chain(children, view)]);
  }
}

/** A state or a node, with what it does and the ways that leave it. */
function drawPlace(activity: ActivityOutline, place: string, view: View): Block {
  const byRole = (role: string | undefined): ActivityOutline | undefined =>
    activity.children.find((child) => child.role === role);
  const links = (activity.graph?.links ?? []).filter(({ from }) => from === place);
  const first = childAt(activity, { kind: 'node', node: place }) ?? childAt(activity, { kind: 'entry', state: place });
  const exit = childAt(activity, { kind: 'exit', state: place });
  const box = boxBlock({
    id: placeIdOf(activity.name, place),
    kind: activity.kind === 'flowchart' ? 'node' : 'state',
    title: place,
    activities: [],
    target: (first ?? byRole(links.find(({ trigger }) => trigger)?.trigger))?.name,
  });
  if (links.length === 0) return series([box, chain([first, exit], view)]);

  const taking = links.map(({ to, label, trigger }, index) => {
    const block = chain([childAt(activity, { kind: 'action', state: place, index })], view);
    return { trigger, block, label, place: to };
  });
  const ways = [...groupBy(taking, ({ trigger }) => trigger)].flatMap(([role, own]): Way[] => {
    const trigger = byRole(role);
    return trigger ? [{ block: fork(draw(trigger, view), own) }] : own;
  });
  const onExit = exit ? [{ ...aside('on exit'), block: draw(exit, view) }] : [];
  return fork(series([box, chain([first], view)]), [...ways, ...onExit]);
}

function aside(label: string): Omit<Way, 'block'> {
  return { label, isAside: true, leadsOn: false };
}

function childAt({ children }: ActivityOutline, slot: Slot | PlainSlot): ActivityOutline | undefined {
  const role = roleOf(slot);
  return children.find((child) => child.role === role);
}
