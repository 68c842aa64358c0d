// Adds and renames the entries of lists and maps: fields, keys, cases, catches and states.
import type { Draft } from '../model/draft.ts';
import { entriesOf, isEntry, type Spot } from '../model/spots.ts';
import { Refusal } from '../refusal.ts';
import { typedSnippet } from '../text/snippet.ts';
import { replacing } from '../text/source.ts';
import { keyOf } from '../text/syntax.ts';
import { TakenNames } from '../text/taken-names.ts';
import { fromTemplate } from './adapting.ts';
import type { Outcome } from './placing.ts';
import { addEntry } from './writing.ts';

/** An entry that is given no name or code gets those of its description. */
export function addNamed(draft: Draft, holder: Spot, name?: string, code?: string): Outcome {
  const { part } = holder;
  if (!('item' in part) || part.template === undefined) throw new Refusal('Nothing can be added here.');
  const snippet = code === undefined ? fromTemplate(draft, holder, part.template) : typedSnippet(code);
  const { before, code: value, after } = draft.typesetter.pieceOf(snippet, part.key?.isPlace);

  const siblings = entriesOf(holder).flatMap(({ item }) => keyOf(item) ?? []);
  const free = part.key && new TakenNames(siblings).claim(name?.trim() || part.key.stem, part.key.isPlace ? ' ' : '');
  const key = free === undefined ? '' : `${draft.style.key(checked(free))}: `;
  return {
    draft: addEntry(draft, holder, before + key + value + after),
    focus: `${holder.address}/${holder.node && !holder.list ? 1 : entriesOf(holder).length}`,
  };
}

export function renameEntry(draft: Draft, spot: Spot, name: string): Draft {
  const { item, parent } = spot;
  if (!isEntry(spot) || item?.type !== 'Property' || keyOf(item) === undefined) throw new Refusal('That has no name.');
  if (entriesOf(parent).some((other) => other !== spot && keyOf(other.item) === name))
    throw new Refusal(`The name "${name}" is taken.`);
  const key = draft.style.key(checked(name));
  return draft.changed([replacing(item.key, item.shorthand ? `${key}: ${draft.source.slice(item.value)}` : key)]);
}

function checked(name: string): string {
  if (name === '') throw new Refusal('It needs a name.');
  // Written as a property, it would set the object's prototype.
  if (name === '__proto__') throw new Refusal('Nothing can be named __proto__.');
  return name;
}
