import { addComparison, foldedIn } from '../../db/comparison.ts';
import { endsWith, firstIdAt } from '../../db/ids.ts';
import { Conditions } from '../../db/sql.ts';
import { type Status, UNFINISHED } from '../contract/instance.ts';
import type { InstanceFilter, Selection, TextSearch } from '../query/filter.ts';

/** How far an id's time, which a host gives, may be ahead of the database's. */
const CLOCK_SLACK = 60_000;

const STATUSES_WITH: Readonly<Partial<Record<keyof InstanceFilter, readonly Status[]>>> = {
  fault: ['suspended'],
  cause: UNFINISHED,
  activity: UNFINISHED,
  queuedFor: ['active', 'idle'],
  dueFrom: UNFINISHED,
  dueTo: UNFINISHED,
};

/** A selection with a further condition, which only PostgreSQL knows. */
export type Narrowed = Selection & {
  narrow?(where: Conditions): void;
  /** That condition leaves so few ids that all can be read. */
  readonly readsFew?: boolean;
};

/** The conditions of a selection, on a table named `i`. */
export function whereOf(selection: Narrowed): Conditions {
  const where = new Conditions();
  where.match(selection.services, (services) => `i.service = any (${services}::text[])`);
  where.match(statusesIn(selection), (statuses) => `i.status = any (${statuses}::perdure.status[])`);
  addDetails(where, selection);
  return where;
}

/** Most instances are finished, and an index can leave them out wherever the other conditions rule them out. */
export function statusesIn(selection: Selection): readonly Status[] | undefined {
  const fields = (Object.keys(STATUSES_WITH) as (keyof InstanceFilter & keyof Selection)[]).filter(
    (field) => selection[field] !== undefined,
  );
  if (selection.cause === 'fault') fields.push('fault');
  return fields.reduce(statusesWith, selection.status);
}

/** Those of the wanted statuses in which an instance can have a value in that field. */
export function statusesWith(wanted: Status[] | undefined, field: keyof InstanceFilter): Status[] | undefined {
  return STATUSES_WITH[field]?.filter((status) => wanted?.includes(status) ?? true) ?? wanted;
}

/** All but the services and the statuses. */
export function addDetails(where: Conditions, selection: Narrowed): void {
  selection.narrow?.(where);
  const idAt = (time: string | undefined): string | undefined => time && firstIdAt(Date.parse(time));
  where.match(selection.ids, (ids) => `i.id = any (${ids}::uuid[])`);
  where.match(selection.key, (key) => `i.id = any (array(select instance_id from perdure.keys where value = ${key}))`);
  where.match(selection.version, (version) => `i.version = ${version}`);
  where.match(selection.server, (server) => `i.server = ${server}`);
  where.match(selection.parent, (id) => `i.parent_id = ${id}::uuid`);
  if (selection.roots !== undefined) where.add(`i.parent_id is ${selection.roots ? '' : 'not'} null`);
  if (selection.setAside !== undefined) where.add(`i.set_aside ${selection.setAside ? '>' : '='} 0`);
  where.match(selection.cause, (cause) => `i.suspension ->> 'cause' = ${cause}`);
  where.match(selection.fault, (code) => `i.suspension ->> 'code' = ${code}`);
  where.match(selection.activity, (activity) => `${activity} = any (i.waiting)`);
  where.match(
    selection.queuedFor,
    (limit) => `i.id in (select instance_id from perdure.limit_waits where limit_name = ${limit} and not is_suspended)`,
  );
  where.match(idAt(selection.createdFrom), (id) => `i.id >= ${id}::uuid`);
  where.match(idAt(selection.createdTo), (id) => `i.id < ${id}::uuid`);
  where.match(selection.updatedFrom, (time) => `i.updated_at >= ${time}::timestamptz`);
  where.match(selection.updatedTo, (time) => `i.updated_at < ${time}::timestamptz`);
  // What was last updated before a time was also created before it, which ends a walk by id.
  where.match(
    selection.updatedTo && firstIdAt(Date.parse(selection.updatedTo) + CLOCK_SLACK),
    (id) => `i.id < ${id}::uuid`,
  );
  where.match(selection.dueFrom, (time) => `i.wake_at >= ${time}::timestamptz`);
  where.match(selection.dueTo, (time) => `i.wake_at < ${time}::timestamptz`);
  if (selection.search) addSearch(where, selection.search);
  for (const comparison of selection.comparisons ?? []) addComparison(where, 'i.promoted', comparison);
}

/** This alone reads every instance. In a large farm, `terms/search-texts.ts` finds the few to try it on. */
function addSearch(where: Conditions, { ids, shortIds, text, services }: TextSearch): void {
  const ways = [`i.id = any (${where.bind(ids)}::uuid[])`, ...shortIds.map((id) => endsWith('i.id', where.bind(id)))];
  if (services.length > 0) {
    const wanted = foldedIn(where.bind(text));
    const isValue = `exists (select from jsonb_each_text(i.promoted) where ${foldedIn('value')} = ${wanted})`;
    ways.push(
      `i.service = any (${where.bind(services)}::text[]) and (strpos(${foldedIn('i.title')}, ${wanted}) > 0 or ${isValue})`,
    );
  }
  where.add(ways.join(' or '));
}
