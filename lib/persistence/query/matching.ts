import { compareBytes, folded, holds, VALUE_TYPES } from '../../db/comparison.ts';
import type { InstanceSummary } from '../contract/instance.ts';
import { type GroupField, type Order, type Selection, type SortValue, sortValueOf, type TextSearch } from './filter.ts';

/** The filter for instances that no database holds. Services, statuses, ids, the key and the queue are left to the store. */
export function matcherOf(selection: Selection): (instance: InstanceSummary) => boolean {
  const { comparisons = [] } = selection;
  const is = <Value>(wanted: Value | undefined, actual: Value | undefined): boolean =>
    wanted === undefined || wanted === actual;

  return (instance) => {
    const { service, version, server, suspension, waiting, promoted, parentId, setAside } = instance;
    const { createdAt, updatedAt, wakeAt } = instance;
    return (
      (selection.search === undefined || isFound(instance, selection.search)) &&
      is(selection.version, version) &&
      is(selection.server, server) &&
      is(selection.parent, parentId) &&
      is(selection.roots, parentId === undefined) &&
      is(selection.setAside, setAside > 0) &&
      is(selection.cause, suspension?.cause) &&
      is(selection.fault, suspension?.cause === 'fault' ? suspension.code : undefined) &&
      (selection.activity === undefined || waiting.includes(selection.activity)) &&
      isWithin(createdAt, selection.createdFrom, selection.createdTo) &&
      isWithin(updatedAt, selection.updatedFrom, selection.updatedTo) &&
      isWithin(wakeAt, selection.dueFrom, selection.dueTo) &&
      comparisons.every((comparison) => holds(comparison, service, promoted?.[comparison.name]))
    );
  };
}

function isFound({ id, service, title, promoted }: InstanceSummary, search: TextSearch): boolean {
  if (search.ids.includes(id) || search.shortIds.some((ending) => id.endsWith(ending))) return true;
  const wanted = folded(search.text);
  const isValue = Object.values(promoted ?? {}).some((value) => value !== null && folded(String(value)) === wanted);
  return search.services.includes(service) && (isValue || folded(title ?? '').includes(wanted));
}

/** The order of a list, in which rows from the database and from hosts are merged. Empty values come last. */
export function comparePositions(order: Order, a: NonNullable<Order['after']>, b: NonNullable<Order['after']>): number {
  if ((a.value === null) !== (b.value === null)) return a.value === null ? 1 : -1;
  const byValue = order.type
    ? VALUE_TYPES[order.type].compare(a.value, String(b.value))
    : compareValues(a.value, b.value);
  return (byValue || compareValues(a.id, b.id)) * (order.descending ? -1 : 1);
}

export function positionOf(instance: InstanceSummary, order: Order): NonNullable<Order['after']> {
  return { value: sortValueOf(instance, order), id: instance.id };
}

export function inOrder<Row extends InstanceSummary>(rows: readonly Row[], order: Order): Row[] {
  const { after } = order;
  return rows
    .map((row) => ({ row, position: positionOf(row, order) }))
    .filter(({ position }) => !after || comparePositions(order, position, after) > 0)
    .sort((a, b) => comparePositions(order, a.position, b.position))
    .map(({ row }) => row);
}

/** An instance that stands at several activities is in several groups. */
export function groupsOf(instance: InstanceSummary, field: GroupField): string[] {
  const { suspension, waiting } = instance;
  if (field === 'activity') return [...waiting];
  if (field === 'cause') return suspension ? [suspension.cause] : [];
  if (field === 'fault') return suspension?.cause === 'fault' ? [suspension.code] : [];
  return [String(instance[field])];
}

function isWithin(time: number | undefined, from: string | undefined, to: string | undefined): boolean {
  if (time === undefined) return from === undefined && to === undefined;
  return (from === undefined || time >= Date.parse(from)) && (to === undefined || time < Date.parse(to));
}

/** As PostgreSQL orders JSON values: text, then numbers, then booleans. */
function compareValues(a: SortValue, b: SortValue): number {
  const types = ['string', 'number', 'boolean'];
  if (a === b || a === null || b === null) return 0;
  if (typeof a === 'string' && typeof b === 'string') return compareBytes(a, b);
  return types.indexOf(typeof a) - types.indexOf(typeof b) || (a < b ? -1 : 1);
}
