// Puts activities on the canvas, and moves them about on it.
import { randomBytes } from 'node:crypto';
import type { Draft } from '../model/draft.ts';
import {
  ancestorsOf,
  childSpots,
  codeIn,
  entriesOf,
  holdsActivities,
  isActivity,
  isBranch,
  isEntry,
  isVacant,
  type Spot,
} from '../model/spots.ts';
import { Refusal } from '../refusal.ts';
import { extentOf, removeComments } from '../text/comments.ts';
import { removeItem } from '../text/lists.ts';
import { codeOf, commentsOf, type Snippet } from '../text/snippet.ts';
import type { Splice } from '../text/source.ts';
import { nameOf } from '../text/syntax.ts';
import { builderRenames, freshNames } from './adapting.ts';
import type { Place } from './gesture.ts';
import { addEntry, builderAt, clear, outermostRemovable, splicesToWrite, write } from './writing.ts';

/** A draft after a gesture, with the address of what the gesture was about. */
export interface Outcome {
  readonly draft: Draft;
  readonly focus?: string | undefined;
}

export function put(draft: Draft, { at, where }: Place, snippet: Snippet): Required<Outcome> {
  const spot = draft.at(at);
  const { source, typesetter } = draft;
  const inList = (holder: Spot, index: number): Required<Outcome> => ({
    draft: addEntry(draft, holder, typesetter.inline(snippet, true), index),
    focus: `${holder.address}/${index}`,
  });

  if (where === 'into') {
    // The body keeps its sequence, and a sequence with a comment in it must stay for that.
    const staysList = spot.parent === draft.service || (spot.node && source.commentsIn(spot.node).length > 0);
    if (isActivity(spot) && isVacant(spot) && !(staysList && spot.list))
      return { draft: write(draft, spot, alone(spot, snippet), true), focus: at };
    if (!holdsActivities(spot)) throw new Refusal('An activity cannot go there.');
    return inList(spot, entriesOf(spot).length);
  }

  const { parent } = written(spot);
  const offset = where === 'after' ? 1 : 0;
  if (parent?.activity?.method === 'sequence') return inList(parent, Number(spot.step) + offset);

  // A pick's trigger gets its branch, and any other activity a sequence to share.
  const method = spot.alternative && where === 'after' ? 'branch' : 'sequence';
  const pair = [snippetAt(draft, spot), method === 'branch' ? alone(spot, snippet) : snippet];
  const items = (offset === 1 ? pair : pair.reverse()).map((own) => typesetter.inline(own, true));
  const piece = {
    ...typesetter.pieceOf({ code: '' }, true),
    code: `${builderAt(spot)}.${method}(${items.join(', ')})`,
  };
  return {
    draft: draft.changed([...commentRemovals(draft, spot), ...splicesToWrite(draft, spot, piece)]),
    focus: `${at}/${offset}`,
  };
}

export function copy(draft: Draft, at: string, to: Place): Outcome {
  const spot = written(draft.at(at));
  const changes = [
    ...builderRenames(spot.node, spot.builders, draft.at(to.at)),
    ...freshNames(draft.source, spot.node, spot.builders, draft),
  ];
  return put(draft, to, snippetAt(draft, spot, changes));
}

/** A stand-in keeps the activity's place, and so every address, until the activity has arrived. */
export function move(draft: Draft, at: string, to: Place): Outcome {
  const [spot, target] = [written(draft.at(at)), draft.at(to.at)];
  if (ancestorsOf(target).includes(spot) || (target === spot && to.where === 'into'))
    throw new Refusal('An activity cannot go inside itself.');
  const isNeighbour =
    to.where !== 'into' && spot.parent?.activity?.method === 'sequence' && target.parent === spot.parent;
  if (target === spot || (isNeighbour && Number(target.step) === Number(spot.step) + (to.where === 'after' ? -1 : 1)))
    return { draft, focus: at };

  const standIn = `_${randomBytes(4).toString('hex')}`;
  const snippet = snippetAt(draft, spot, builderRenames(spot.node, spot.builders, target));
  const leaving = [
    ...commentRemovals(draft, spot),
    ...splicesToWrite(draft, spot, { before: '', code: standIn, after: '' }),
  ];
  const left = draft.of(draft.source.with(leaving));
  const arrived = put(left, to, snippet);
  const origin = arrived.draft.spots.find(({ node }) => nameOf(node) === standIn) as Spot;
  return {
    draft: clear(arrived.draft, origin),
    focus: afterRemoving(outermostRemovable(arrived.draft, origin), arrived.focus),
  };
}

/** The activity goes into the first place that the new one has for any. */
export function wrap(draft: Draft, at: string, container: Snippet): Outcome {
  const spot = written(draft.at(at));
  const snippet = snippetAt(draft, spot);
  const piece = draft.typesetter.pieceOf(container, true);
  const around = draft.changed([...commentRemovals(draft, spot), ...splicesToWrite(draft, spot, piece)]);

  const outer = around.at(at);
  const [first] = childSpots(outer);
  if (first && isVacant(first)) return { ...put(around, { at: first.address, where: 'into' }, snippet), focus: at };
  if (!holdsActivities(outer)) throw new Refusal('That activity cannot hold another.');
  return { draft: addEntry(around, outer, around.typesetter.inline(snippet, true), 0), focus: at };
}

export function shift(draft: Draft, at: string, by: -1 | 1): Outcome {
  const spot = draft.at(at);
  const { parent, item, step } = spot;
  const index = Number(step) + by;
  if (!isEntry(spot) || !parent?.list?.items[index] || !item)
    throw new Refusal(`It is the ${by < 0 ? 'first' : 'last'} already.`);

  const snippet = { ...commentsOf(draft.source, item), code: codeOf(draft.source, item) };
  const without = draft.of(draft.source.with(removeItem(draft.source, parent.list, Number(step))));
  const entry = without.typesetter.inline(snippet, draft.source.startsLine(extentOf(draft.source, item).start));
  // Of a pick's branch, the canvas shows the trigger.
  const shown = isActivity(spot) ? '' : isBranch(spot) ? '/0' : undefined;
  return {
    draft: addEntry(without, without.at(parent.address), entry, index),
    focus: shown === undefined ? undefined : `${parent.address}/${index}${shown}`,
  };
}

/** Removes the comments that belong to an activity. */
export function commentRemovals({ source }: Draft, { anchor, node }: Spot): Splice[] {
  return anchor && node ? removeComments(source, { start: anchor.start, end: node.end }) : [];
}

type Written = Spot & { readonly [Key in 'node' | 'anchor']: NonNullable<Spot[Key]> };

function written(spot: Spot): Written {
  if (!isActivity(spot) || !spot.node || !spot.anchor) throw new Refusal('There is no activity there.');
  return spot as Written;
}

function snippetAt({ source }: Draft, spot: Spot, changes: readonly Splice[] = []): Snippet {
  const { node, anchor, isFunction } = written(spot);
  const code = codeIn(source, spot, changes);
  const callee = node.type === 'Identifier' ? code : `(${code})`;
  return {
    ...commentsOf(source, { start: anchor.start, end: node.end }),
    code: isFunction ? `${callee}(${builderAt(spot)})` : code,
  };
}

/** A spread stands for several activities, and so needs a sequence where only one can stand. */
function alone(spot: Spot, snippet: Snippet): Snippet {
  return snippet.code.startsWith('...')
    ? { ...snippet, code: `${builderAt(spot)}.sequence(${snippet.code})` }
    : snippet;
}

/** The entries after one that is removed move up. */
function afterRemoving(removed: Spot | undefined, address: string | undefined): string | undefined {
  const prefix = `${removed?.parent?.address}/`;
  if (!removed || !isEntry(removed) || !address?.startsWith(prefix)) return address;
  const [index = '', ...rest] = address.slice(prefix.length).split('/');
  return Number(index) > Number(removed.step) ? prefix + [Number(index) - 1, ...rest].join('/') : address;
}
