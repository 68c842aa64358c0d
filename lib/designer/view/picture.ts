// The tree that the diagram draws of a draft: its activities, with a gap wherever another can go.

import type { Graph } from '../../workflow/activity.ts';
import { kindLabel } from '../../workflow/definition/names.ts';
import { type ActivityOutline, placeIdOf } from '../../workflow/definition/outline.ts';
import { roleOf, type Slot } from '../../workflow/definition/slot.ts';
import type { Place } from '../gestures/gesture.ts';
import { isPlace, linksOf } from '../gestures/graphs.ts';
import type { ProjectContext } from '../gestures/tools.ts';
import type { Draft } from '../model/draft.ts';
import {
  childSpots,
  entriesOf,
  holdsActivities,
  isBranch,
  isEntry,
  isOfType,
  isPlainSequence,
  isVacant,
  ownSpots,
  type Spot,
  slotOf,
  stepTo,
} from '../model/spots.ts';
import { keyOf, stringOf } from '../text/syntax.ts';
import { captionOf, titleOf } from './titles.ts';
import type { Item, Picture } from './view.ts';

/** An empty place that the drawing does not explain gets a word. */
const WORDS: Partial<Record<Slot['kind'], string>> = {
  trigger: 'trigger',
  entry: 'on entry',
  handle: 'to handle it',
};

const ANYWHERE: Slot = { kind: 'body' };

export function pictureOf(draft: Draft, context: ProjectContext): Picture {
  const titles: Record<string, string> = {};
  const items: Record<string, Item> = {};

  const gap = (
    where: Place['where'],
    at: Spot,
    label: string,
    word = '',
    takesOnlyTriggers = false,
  ): ActivityOutline => {
    const id = `${where} ${at.address}`;
    titles[id] = word;
    items[id] = { is: 'gap', place: { at: at.address, where }, label, takesOnlyTriggers };
    return outline(id, 'gap', []);
  };

  /** Activities one below the other, with a gap above and below each. */
  const between = (spots: readonly Spot[]): ActivityOutline[] =>
    spots.flatMap((spot, index) => {
      const box = boxOf(spot);
      const title = titles[box.name];
      return [
        ...(index === 0 ? [gap('before', spot, `Add before ${title}`)] : []),
        box,
        gap('after', spot, `Add after ${title}`),
      ];
    });

  const laneOf = (spot: Spot, owner: string): ActivityOutline => {
    const slot = slotOf(spot);
    const isTrigger = slot.kind === 'trigger';
    const lane = (children: ActivityOutline[]): ActivityOutline =>
      outline(`lane ${spot.address}`, 'sequence', children, slot);
    if (isVacant(spot))
      return lane([gap('into', spot, `Add to ${owner}: ${wordsFor(slot)}`, WORDS[slot.kind], isTrigger)]);
    // A spread among branches stands for several of them.
    if (isTrigger || spot.node?.type === 'SpreadElement') return lane([boxOf(spot)]);
    return lane(between(isPlainSequence(spot) ? entriesOf(spot) : [spot]));
  };

  /** A trigger that is written alone has no spot for its action, and the list of branches has none for the next one. */
  const openEnds = (spot: Spot, title: string): ActivityOutline[] => {
    const list = [spot, ...spot.inner].find((own) => holdsActivities(own) && (own === spot || !own.activity));
    if (!list) return [];
    const branches = entriesOf(list);
    const isPick = list === spot;
    const actions = branches
      .filter(({ part, alternative, node }) => alternative && part.is === 'activity' && node?.type !== 'SpreadElement')
      .filter((trigger) => !isVacant(trigger))
      .map((trigger) =>
        at(gap('after', trigger, `Add after ${titles[trigger.address]}`), {
          kind: 'action',
          index: Number(trigger.step),
        }),
      );
    const next = gap('into', list, `Add a branch to ${title}`, 'branch', isPick);
    return [...actions, at(next, { kind: isPick ? 'trigger' : 'item', index: branches.length })];
  };

  const boxOf = (spot: Spot): ActivityOutline => {
    const { address, activity } = spot;
    const title = titleOf(draft, spot, context);
    titles[address] = title;
    items[address] = itemOf('activity', spot);
    if (!activity) return outline(address, 'code', []);
    if (activity.method === 'sequence') {
      const inside = entriesOf(spot);
      return outline(address, 'group', inside.length > 0 ? between(inside) : [gap('into', spot, `Add to ${title}`)]);
    }

    const lanes = childSpots(spot).map((child) => laneOf(child, title));
    const places = ownSpots(spot).filter((own) => isPlace(own) && keyOf(own.item) !== undefined);
    for (const place of places) items[placeIdOf(address, keyOf(place.item) ?? '')] = itemOf('place', place);
    return {
      ...outline(address, activity.description.kind ?? activity.method, [...lanes, ...openEnds(spot, title)]),
      caption: captionOf(draft, spot),
      graph: activity.description.linksProperty ? graphOf(spot, places) : undefined,
    };
  };

  const body = draft.at('service/body');
  return { tree: outline('/', 'workflow', [laneOf(body, 'the service')]), titles, items };
}

function outline(name: string, kind: string, children: ActivityOutline[], slot = ANYWHERE): ActivityOutline {
  return { name, kind, children, slot, role: roleOf(slot), isNamed: true };
}

function at(activity: ActivityOutline, slot: Slot): ActivityOutline {
  return { ...activity, slot, role: roleOf(slot) };
}

function itemOf(is: 'activity' | 'place', spot: Spot): Item {
  const { start = 0, end = 0 } = (is === 'place' ? spot.item : spot.node) ?? {};
  // A pick's trigger moves with its branch.
  const entry = spot.parent && isBranch(spot.parent) && spot.step === 0 ? spot.parent : spot;
  return {
    is,
    at: spot.address,
    span: [start, end],
    entry: is === 'activity' && isEntry(entry) ? entry.address : undefined,
  };
}

function graphOf(graph: Spot, places: readonly Spot[]): Graph {
  const links = places.flatMap((place) => {
    const written = linksOf(place);
    return (written?.list ? entriesOf(written) : written?.node ? [written] : []).map((link) => {
      const trigger = stepTo(link, 'on');
      return {
        from: keyOf(place.item) ?? '',
        to: stringOf((stepTo(link, 'to') ?? link).node) ?? '',
        label: stringOf(stepTo(link, 'label')?.node) ?? (stepTo(link, 'when')?.node && 'if…'),
        trigger: trigger && roleOf(slotOf(trigger)),
      };
    });
  });
  const start = stringOf(ownSpots(graph).find((own) => isOfType(own, 'place'))?.node) ?? '';
  return { start, places: places.map(({ item }) => keyOf(item) ?? ''), links };
}

function wordsFor(slot: Slot): string {
  const { kind, index, ...names } = { index: undefined, ...slot };
  const what = WORDS[kind] ?? (kind === 'item' ? 'branch' : kindLabel(kind).toLowerCase());
  return [what, index === undefined ? [] : index + 1, Object.values(names)].flat().join(' ');
}
