// Finds an instance's id from what people paste: a short id or a key.
import { readId, readShortId } from '../../db/ids.ts';
import type { Selection } from '../../persistence/query/filter.ts';
import { typedKey } from '../../workflow/values/key.ts';
import { AdminError, notFound } from '../core/errors.ts';
import type { Session } from '../core/session.ts';
import { OLDEST_FIRST } from '../sources/instance-source.ts';
import { sourceOf } from '../sources/merged-source.ts';

export const LOOKUP_TIMEOUT_MS = 2000;

const MOST_FOUND = 1000;

/** No instance has it. */
const NO_ID = '00000000-0000-0000-0000-000000000000';

/** Short ids become whole ones. One that no instance has is left out. */
export async function wholeIds(
  session: Session,
  services: readonly string[],
  ids: readonly string[],
): Promise<string[]> {
  const shortIds = ids.filter((id) => readShortId(id));
  if (shortIds.length === 0) return [...ids];
  if (shortIds.length > 50) throw new AdminError('invalid-input', 'ids: Give up to 50 short ids, or whole ones.');
  const found = await idsMatching(session, { services, search: { shortIds, ids: [], text: '', services: [] } });
  return [...ids.filter((id) => !shortIds.includes(id)), ...found];
}

/** For a filter. A short id that no visible instance has becomes an id that matches nothing. */
export async function wholeId(session: Session, id: string): Promise<string> {
  const [found = NO_ID] = await wholeIds(session, await session.serviceNames('farm'), [id]);
  return found;
}

/** The one instance that has this id, short id or key. */
export async function idOf(session: Session, typed: string): Promise<string> {
  const [id, shortId] = [readId(typed), readShortId(typed)];
  if (id) return id;
  const services = await session.serviceNames('farm');
  const byKey = await idsMatching(session, { services, key: typedKey(typed) });
  const [found, ...others] = byKey.length > 0 || !shortId ? byKey : await wholeIds(session, services, [shortId]);
  if (others.length > 0)
    throw new AdminError('refused', `Several instances have that key: ${[found, ...others.slice(0, 4)].join(', ')}.`);
  if (!found) throw notFound('instance');
  return found;
}

export async function idsMatching(session: Session, selection: Selection): Promise<string[]> {
  const source = await sourceOf(session, selection.services, { readMs: LOOKUP_TIMEOUT_MS });
  return (await source.search({ selection, order: OLDEST_FIRST, limit: MOST_FOUND })).map(({ id }) => id);
}
