// The few ways in which a spot is changed. Every gesture is made of these.
import type { Node } from 'oxc-parser';
import { EMPTY, type Part } from '../../workflow/description.ts';
import type { Draft } from '../model/draft.ts';
import {
  entriesOf,
  isActivity,
  isBranch,
  isEntry,
  isPlainSequence,
  isRuledOut,
  NAMING,
  type Spot,
} from '../model/spots.ts';
import { Refusal } from '../refusal.ts';
import { extentOf } from '../text/comments.ts';
import { insertItem, type List, removeItem } from '../text/lists.ts';
import { codeOf, type Snippet } from '../text/snippet.ts';
import { inserting, replacing, type Splice } from '../text/source.ts';
import type { Piece } from '../text/typesetter.ts';
import { fromTemplate } from './adapting.ts';

/** Puts code in a spot, in place of what is there. The objects around a spot that is not written yet come with it. */
export function write(draft: Draft, spot: Spot, snippet: Snippet, needsOwnLine = false): Draft {
  return draft.changed(splicesToWrite(draft, spot, draft.typesetter.pieceOf(snippet, needsOwnLine)));
}

export function splicesToWrite(draft: Draft, spot: Spot, piece: Piece): Splice[] {
  const { node, item, anchor, parent, step } = spot;
  const { before, code, after } = piece;
  const asFunction = `(${builderAt(spot)}) => ${before}${code}${after}`;
  if (node && anchor && spot.isFunction)
    return replacingValue(draft, item, node, { before: '', code: asFunction, after: '' });
  if (node && anchor) return replacingValue(draft, anchor, node, piece);
  if (!parent) return [];
  if (step === NAMING) return naming(draft, parent, code);
  if (isRuledOut(spot)) throw new Refusal(`It has ${spot.part.unless} already, and cannot have both.`);

  const key = typeof step === 'string' ? `${step}: ` : '';
  const entry = isActivity(spot) && spot.part.takesBuilder ? key + asFunction : before + key + code + after;
  if (parent.list) return insertItem(draft.source, draft.style, parent.list, indexFor(draft, spot, parent.list), entry);

  const entries = parent.inner.flatMap((own) => {
    const isNeeded = !own.part.isOptional && own.part.is === 'value';
    return own === spot ? entry : isNeeded ? `${own.step}: ${fromTemplate(draft, parent, own.part.example).code}` : [];
  });
  return splicesToWrite(draft, parent, { before: '', code: enclosed(parent.part, entries.join(', ')), after: '' });
}

/** Adds an entry to a list or a map, at its end unless told. `entry` may hold pieces. */
export function addEntry(draft: Draft, holder: Spot, entry: string, index = entriesOf(holder).length): Draft {
  if (holder.list) return draft.changed(insertItem(draft.source, draft.style, holder.list, index, entry));
  // What is defined elsewhere is kept by spreading it.
  if (holder.node && holder.part.is === 'schema') throw new Refusal('This schema is code. Change it as such.');
  const kept = holder.node ? `...${draft.typesetter.inline({ code: codeOf(draft.source, holder.node) })}, ` : '';
  return draft.changed(
    splicesToWrite(draft, holder, { before: '', code: enclosed(holder.part, kept + entry), after: '' }),
  );
}

/** Takes a spot's code out, and with it what that leaves empty. An activity that must be there becomes an empty sequence. */
export function clear(draft: Draft, spot: Spot): Draft {
  const { parent, node, part } = spot;
  if (!node || !parent) return draft;
  if (spot.step === NAMING) return unnamed(draft, parent);

  const gone = outermostRemovable(draft, spot);
  const list = gone?.parent?.list;
  if (list && gone.item) return draft.changed(removeItem(draft.source, list, list.items.indexOf(gone.item)));
  if (isActivity(spot)) return write(draft, spot, fromTemplate(draft, spot, EMPTY));
  if (parent.part.is === 'group' && parent.part.isOptional) return clear(draft, parent);
  throw new Refusal(`${'label' in part ? part.label : 'This'} cannot be left empty.`);
}

/** What to remove to remove this spot: itself, or the outermost spot that it would leave empty. Nothing, if it must stay. */
export function outermostRemovable(draft: Draft, spot: Spot, content = spot.node): Spot | undefined {
  const { parent } = spot;
  const isAlone = parent?.list?.items.length === 1;
  const mayGo = content !== undefined && canGo(draft, spot, content);
  // A branch is nothing without its trigger.
  const takesParent = isAlone && (mayGo ? isDispensable(parent) : isBranch(parent));
  return (takesParent && outermostRemovable(draft, parent, content)) || (mayGo ? spot : undefined);
}

export function builderAt({ builders }: Spot): string {
  return builders.at(-1) ?? 'w';
}

/** Nothing may go along with `content` but its own comments: no statement beside it, and no comment around it. */
function canGo({ source }: Draft, spot: Spot, content: Node): boolean {
  const { item, node, anchor, parent, part } = spot;
  const isLast = typeof spot.step === 'string' || parent?.list?.items.at(-1) === item;
  if (!item || !(isEntry(spot) || (part.isOptional && isLast))) return false;
  if (node === content && anchor === item) return true;
  const commentsOf = (own: Node): number => source.commentsIn(extentOf(source, own)).length;
  return anchor?.type !== 'ReturnStatement' && commentsOf(item) === commentsOf(content);
}

/** Whether leaving it out means the same as leaving it empty. */
function isDispensable(spot: Spot): boolean {
  return !isEntry(spot) && (isActivity(spot) ? isPlainSequence(spot) : spot.part.is !== 'schema');
}

function replacingValue({ source }: Draft, holder: Node | undefined, node: Node, piece: Piece): Splice[] {
  const { before, code, after } = piece;
  if (holder?.type === 'Property' && (holder.shorthand || holder.method))
    return [replacing(holder, `${before}${source.slice(holder.key)}: ${code}${after}`)];
  return [inserting((holder ?? node).start, before), replacing(node, code + after)];
}

/** After the last of the properties that its description puts before it, and after any spread. */
function indexFor({ source }: Draft, spot: Spot, { items }: List): number {
  if (typeof spot.step === 'number') return items.length;
  const spread = items.findLast(({ type }) => type === 'SpreadElement');
  if (spread && 'item' in spot.part)
    throw new Refusal(`Its ${spot.step} may come from ${source.slice(spread).slice(0, 40)}. Change them there.`);
  const siblings = spot.parent?.inner ?? [];
  const earlier = [spread, ...siblings.slice(0, siblings.indexOf(spot)).map(({ item }) => item)];
  return Math.max(-1, ...earlier.map((item) => (item ? items.indexOf(item) : -1))) + 1;
}

function enclosed({ is }: Part, entries: string): string {
  if (is === 'list') return `[${entries}]`;
  return is === 'schema' ? `z.object({ ${entries} })` : `{ ${entries} }`;
}

function naming(draft: Draft, activity: Spot, name: string): Splice[] {
  const { node } = activity;
  const inner = node && draft.typesetter.inline({ code: codeOf(draft.source, node) });
  return node ? [replacing(node, `${builderAt(activity)}.named(${name}, ${inner})`)] : [];
}

function unnamed(draft: Draft, activity: Spot): Draft {
  const { source } = draft;
  const [call, inner] = [activity.activity?.naming, activity.activity?.naming?.arguments[1]];
  if (!call || !inner) return draft;
  const around = source.commentsIn(call).filter(({ start }) => start < inner.start || start >= inner.end);
  const leading = around.map((comment) => source.slice(comment)).join('\n');
  return write(draft, activity, { code: codeOf(source, inner), leading });
}
