import { readId, readShortId } from '../../db/ids.ts';
import { doneTargets } from '../../persistence/postgres/bulk-targets.ts';
import type { InstanceFilter, Selection, TextSearch } from '../../persistence/query/filter.ts';
import { type Scope, serverOf } from '../../settings/scope.ts';
import { typedKey } from '../../workflow/values/key.ts';
import type { Role } from '../core/roles.ts';
import type { Session } from '../core/session.ts';
import type { Storage } from '../sources/instance-source.ts';
import { typedComparisons } from './comparisons.ts';
import { idsMatching, wholeId, wholeIds } from './lookup.ts';

/** A filter within the actor's reach. */
export interface Search {
  readonly selection: Selection;
  readonly storage: Storage | undefined;
}

export async function searchFor(session: Session, filter: InstanceFilter, role: Role = 'observer'): Promise<Search> {
  const { scope, service, server, storage, key, text, bulk, ...rest } = filter;
  // Filtering by a variable would tell its value to someone who may not see it.
  const needed = role === 'observer' && rest.where?.length ? 'operator' : role;
  const narrowed = await servicesAndServerOf(session, { scope, service, server }, needed);
  const { services } = narrowed;

  const named = rest.ids && (await wholeIds(session, services, rest.ids));
  const done = bulk === undefined ? undefined : new Set(await doneTargets(session.sql, bulk));
  const selection: Selection = {
    ...{ ...rest, ...narrowed, key: key && typedKey(key) },
    ids: done ? (named?.filter((id) => done.has(id)) ?? [...done]) : named,
    hasDerivedIds: done && !named,
    parent: rest.parent && (await wholeId(session, rest.parent)),
    search: text === undefined ? undefined : await textSearch(session, services, text),
    comparisons: await typedComparisons(session.sql, services, 'promoted', rest.where),
  };
  return { selection, storage };
}

/** The services and the server that a scope and a filter leave. A service's name may be typed in any case. */
export async function servicesAndServerOf(
  session: Session,
  { scope, service, server }: { scope: Scope; service?: readonly string[] | undefined; server?: string | undefined },
  role: Role,
): Promise<{ services: string[]; server: string | undefined }> {
  if (server !== undefined) session.requireServers();
  const inScope = await session.serviceNames(scope, role);
  const spellingsOf = (typed: string): string[] =>
    inScope.includes(typed) ? [typed] : inScope.filter((name) => name.toLowerCase() === typed.toLowerCase());
  const wanted = new Set(service?.flatMap(spellingsOf) ?? inScope);

  const own = serverOf(scope) ?? server;
  return { services: (server ?? own) === own ? inScope.filter((name) => wanted.has(name)) : [], server: own };
}

async function textSearch(session: Session, services: readonly string[], text: string): Promise<TextSearch> {
  const id = readId(text);
  return {
    text,
    ids: [...(id ? [id] : []), ...(await idsMatching(session, { services, key: typedKey(id ?? text) }))],
    shortIds: [readShortId(text) ?? []].flat(),
    services: services.filter(await session.dataAccess()),
  };
}
