import { z } from 'zod';
import { readId, readShortId } from '../../db/ids.ts';
import { storableText } from '../../db/sql.ts';
import { HostSilent } from '../../persistence/contract/host-requests.ts';
import { promotedVariables } from '../../persistence/postgres/catalogue.ts';
import {
  GROUP_FIELDS,
  idSchema,
  instanceFilterSchema,
  type Order,
  type Selection,
  SORT_FIELDS,
  wordOf,
} from '../../persistence/query/filter.ts';
import { positionOf } from '../../persistence/query/matching.ts';
import { typedKey } from '../../workflow/values/key.ts';
import { AdminError } from '../core/errors.ts';
import { download, exportFormat, fieldColumns, pagesFrom } from '../core/export.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, limit, type Page } from '../core/use-case.ts';
import type { InstanceSource, Located, Survey } from '../sources/instance-source.ts';
import { sourceOf } from '../sources/merged-source.ts';
import { spellingsOf, variableOrder } from './comparisons.ts';
import { type InstanceRow, rowOf } from './row.ts';
import { type Search, searchFor } from './selection.ts';

const NEWEST_FIRST: Order = { field: 'created', descending: true };

const EXPORT_PAGE = 5000;
const MOST_FOUND = 12;

/** A field, with a minus in front for falling order. */
const sort = z
  .string()
  .regex(
    new RegExp(`^-?(${SORT_FIELDS.join('|')}|var\\.[\\p{L}\\p{N}_$]+)$`, 'u'),
    `Sort by ${SORT_FIELDS.join(', ')} or var.NAME, with - in front to reverse`,
  )
  .default('-created');

const position = z.tuple([z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]), idSchema]);

/** A list leaves out the instances of a host that takes longer than this, and says so. */
const HOST_TIMEOUT_MS = 2000;

export interface InstanceList extends Page<InstanceRow>, Omit<Survey, 'items'> {
  /** Hosts that may keep matching instances, and did not answer. */
  readonly silentServers: readonly string[];
}

export const listInstances = defineUseCase(
  {
    route: 'GET /instances',
    summary: 'List and count the instances that match a filter',
    role: 'observer',
    input: instanceFilterSchema.extend({
      sort,
      limit,
      cursor: z.string().optional(),
      group: wordOf(GROUP_FIELDS).optional(),
    }),
  },
  async (session, { sort, limit, cursor, group, ...filter }): Promise<InstanceList> => {
    const search = await searchFor(session, filter, sort.includes('var.') ? 'operator' : 'observer');
    if (group === 'server') session.requireServers();
    const order = continuedFrom(cursor, await orderOf(session, search, sort));
    const silentServers: string[] = [];
    const source = await readerOf(session, search, (name) => silentServers.push(session.seesServers ? name : 'A host'));
    const { items, ...tally } = await source.survey({ selection: search.selection, order, limit: limit + 1 }, group);
    return { ...(await pageOf(session, items, order, limit)), silentServers, ...tally };
  },
);

export const exportInstances = defineUseCase(
  {
    route: 'GET /instances/export',
    summary: 'Download every instance that matches a filter',
    role: 'observer',
    input: instanceFilterSchema.extend({ sort, format: exportFormat }),
  },
  async (session, { sort, format, ...filter }) => {
    const search = await searchFor(session, filter, sort.includes('var.') ? 'operator' : 'observer');
    const promoted = await promotedVariables(session.sql, search.selection.services.filter(await session.dataAccess()));
    const columns = {
      ...fieldColumns<InstanceRow>(
        'id',
        'service',
        'version',
        'status',
        'server',
        'createdAt',
        'updatedAt',
        'dueAt',
        'cause',
        'fault',
        'reason',
      ),
      activities: (row: InstanceRow) => row.activities.join(', '),
      ...fieldColumns<InstanceRow>('parentId', 'title'),
      ...Object.fromEntries(promoted.map((name) => [`var.${name}`, (row: InstanceRow) => row.promoted[name]])),
    };
    const order = await orderOf(session, search, sort);
    const source = await readerOf(session, search, (server) => {
      throw new HostSilent(server, 'A host did not answer, so the export would be incomplete.');
    });
    const pages = pagesFrom(async (cursor) => {
      const query = { selection: search.selection, order: continuedFrom(cursor, order), limit: EXPORT_PAGE + 1 };
      return pageOf(session, await source.search(query), order, EXPORT_PAGE);
    });
    return download('instances', format, columns, pages);
  },
);

type Found = InstanceRow & { readonly foundBy: string };

export const findInstances = defineUseCase(
  {
    route: 'GET /search',
    summary:
      'Find the first few instances that have an id, a key or a promoted value, or else a short id or a part of a title',
    role: 'observer',
    input: z.strictObject({ text: z.string().trim().min(1).max(500) }),
  },
  async (session, { text }): Promise<{ items: Found[] }> => {
    const withData = (await session.serviceNames('farm')).filter(await session.dataAccess());
    const id = readId(text);
    const everywhere = await searchFor(session, { scope: 'farm' });
    const ways: [foundBy: string, narrowing: Partial<Selection>][] = [
      ['id', { ids: id ? [id] : [] }],
      ...[id ?? [], text].flat().map((key): (typeof ways)[number] => ['key', { key: typedKey(key) }]),
      ...(await promotedVariables(session.sql, withData)).map((name): (typeof ways)[number] => [
        name,
        { services: withData, comparisons: [{ name, operator: '=', operands: spellingsOf(text) }] },
      ]),
    ];

    const source = await readerOf(session, everywhere, () => {});
    const look = async ([foundBy, narrowing]: (typeof ways)[number]): Promise<Found[]> => {
      const selection = { ...everywhere.selection, ...narrowing };
      const rows = await rowsOf(session, await source.search({ selection, order: NEWEST_FIRST, limit: MOST_FOUND }));
      return rows.map((row) => ({ ...row, foundBy }));
    };
    const found = (await Promise.all(ways.map(look))).flat();
    // These two may read every instance, so they are tried only when the others have found nothing.
    const search = { text: storableText(text), shortIds: [readShortId(text) ?? []].flat(), ids: [], services: [] };
    if (found.length === 0 && search.shortIds.length > 0) found.push(...(await look(['id', { search }])));
    if (found.length === 0 && !id && text.length >= 3)
      found.push(...(await look(['title', { search: { ...search, shortIds: [], services: withData } }])));
    return {
      items: found.filter((row, index) => found.findIndex(({ id }) => id === row.id) === index).slice(0, MOST_FOUND),
    };
  },
);

function readerOf(
  session: Session,
  { selection, storage }: Search,
  onSilence: (server: string) => void,
): Promise<InstanceSource> {
  return sourceOf(session, selection.services, { storage, readMs: HOST_TIMEOUT_MS, onSilence });
}

async function rowsOf(session: Session, instances: readonly Located[]): Promise<InstanceRow[]> {
  const seesData = await session.dataAccess();
  return instances.map((instance) =>
    rowOf(instance, { seesData: seesData(instance.service), seesServers: session.seesServers }),
  );
}

/** `found` is one longer than the page if another page follows. */
async function pageOf(
  session: Session,
  found: readonly Located[],
  order: Order,
  limit: number,
): Promise<Page<InstanceRow>> {
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    items: await rowsOf(session, found.slice(0, limit)),
    nextCursor: last
      ? Buffer.from(JSON.stringify([order.field, positionOf(last, order).value, last.id])).toString('base64url')
      : null,
  };
}

async function orderOf(session: Session, { selection }: Search, sort: string): Promise<Order> {
  const [field, descending] = [sort.replace(/^-/, ''), sort.startsWith('-')];
  if (field === 'server') session.requireServers();
  if (!field.startsWith('var.')) return { field, descending };
  return { descending, ...(await variableOrder(session.sql, selection.services, field.slice(4))) };
}

function continuedFrom(cursor: string | undefined, order: Order): Order {
  if (cursor === undefined) return order;
  try {
    const [field, value, id] = position.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
    if (field === order.field) return { ...order, after: { value, id } };
  } catch {
    // Refused below, like a cursor from another order.
  }
  throw new AdminError('invalid-input', 'cursor: It is not from a list in this order. Start again without it.');
}
