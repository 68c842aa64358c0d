// What stands for a call's body beside its Idempotency-Key. A retry is the same call even if its client writes the fields in another order.
import { derivedId, idOfText } from '../../db/ids.ts';
import { encodeValue } from '../../workflow/values/storable.ts';

export function requestHashOf(body: unknown): string {
  return idOfText(JSON.stringify([sorted(body)]));
}

/** The hash of 0.1.0, which the answers that it has kept still have. It takes several times as long to compute. */
export function legacyRequestHashOf(body: unknown): string {
  return derivedId(encodeValue(asMaps(body)));
}

function sorted(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(sorted);
  const names = Object.keys(value);
  // Sorting takes long even where it has nothing to do.
  if (names.some((name, index) => name < (names[index - 1] ?? ''))) names.sort();
  const copy: Record<string, unknown> = {};
  for (const name of names) copy[name] = sorted((value as Record<string, unknown>)[name]);
  return copy;
}

function asMaps(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(asMaps);
  const fields = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return new Map(fields.map(([name, field]) => [name, asMaps(field)]));
}
