import type { Snapshot } from '../../workflow/interpreter/snapshot.ts';
import { type Json, MASK, present, scrub } from '../../workflow/values/sensitive.ts';

const MOST_LOCALS = 20;

/** What an activity that is under way has of its own: a scope's variables, or a loop's `item`. */
export interface Locals {
  readonly frame: number;
  readonly activity: string;
  readonly values: Readonly<Record<string, Json>>;
}

export function maskedLocals({ frames }: Snapshot, hidden: ReadonlySet<string>): Locals[] {
  const owned = frames.slice(1).flatMap(({ id, activity, given = {}, locals }) => {
    const values = { ...('item' in given && { item: given.item }), ...locals };
    return Object.keys(values).length > 0 ? { frame: id, activity, values } : [];
  });

  // No schema covers these, so none can be marked. One that quotes a sensitive field is masked under any name.
  const masked = (value: Json): Json => {
    const text = textIn(value);
    return scrub(text, frames, hidden) === text ? value : MASK;
  };
  return owned.slice(0, MOST_LOCALS).map(({ values, ...place }) => {
    const fields = Object.entries(present(values, hidden) as Record<string, Json>);
    return { ...place, values: Object.fromEntries(fields.map(([name, value]) => [name, masked(value)])) };
  });
}

function textIn(value: Json): string {
  return typeof value === 'object' && value !== null ? Object.values(value).map(textIn).join('\n') : String(value);
}
