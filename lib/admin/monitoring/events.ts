import { z } from 'zod';
import {
  comparisonSchema,
  idOrShortSchema,
  idSchema,
  nameSchema,
  several,
  timeBounds,
  wordOf,
} from '../../persistence/query/filter.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import type { TrackedEvent } from '../../tracking/entry.ts';
import { allEvents, countEvents, type EventSelection, findEvents, trackedIdsEnding } from '../../tracking/events.ts';
import { spanOver } from '../../tracking/period.ts';
import { type Detail, RECORD_TYPES, severityOf } from '../../tracking/record.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import { databaseTime } from '../core/database-time.ts';
import { download, exportFormat, fieldColumns } from '../core/export.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, limit, type Page } from '../core/use-case.ts';
import { typedComparisons } from '../instances/comparisons.ts';
import { wholeIds } from '../instances/lookup.ts';
import { isoTime } from '../instances/row.ts';
import { servicesAndServerOf } from '../instances/selection.ts';
import { periodLength } from './period.ts';

/** What an observer sees of a record's detail: nothing that a message, a variable or an error could have put there. */
const OPEN_DETAILS = new Set([
  'code',
  'status',
  'cause',
  'policy',
  'attempt',
  'span',
  'parent',
  'outcome',
  'caller',
  'by',
  'change',
  'from',
  'to',
]);

export const eventFilterSchema = z.strictObject({
  scope: scopeOrFarmSchema,
  service: several(nameSchema).optional().describe('one service, or several with commas between'),
  server: nameSchema.optional().describe('the server that recorded it'),
  period: periodLength
    .optional()
    .describe('a length such as "2 hours", which ends now or at "to". It is ignored if "from" is given'),
  ...timeBounds,
  type: several(wordOf(RECORD_TYPES)).optional().describe('one or more types of record, such as instance.faulted'),
  severity: several(wordOf(['info', 'warning', 'error']))
    .optional()
    .describe('one or more of info, warning, error'),
  instance: idOrShortSchema.optional().describe("an instance's id or short id"),
  trace: idSchema.optional().describe('the id of a trace'),
  name: nameSchema.optional().describe('the activity or the operation'),
  code: nameSchema.optional().describe('the code of a fault'),
  where: several(comparisonSchema, null)
    .optional()
    .describe('a test on a tracked variable, such as "amount > 5000". It can be repeated'),
});

export const eventPaging = {
  limit,
  cursor: z
    .string()
    .regex(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.\d+$/, 'It is not from this list')
    .optional(),
};

const order = z._default(wordOf(['newest', 'oldest']), 'newest');

export interface EventView extends Omit<TrackedEvent, 'at' | 'server'> {
  /** Null for someone with no role on the farm. */
  readonly server: string | null;
  readonly at: string;
}

export const listEvents = defineUseCase(
  {
    route: 'GET /events',
    summary: 'List tracked events',
    role: 'observer',
    input: eventFilterSchema.extend({ ...eventPaging, order }),
  },
  async (session, { limit, cursor, order, ...filter }): Promise<Page<EventView> & { total: number | null }> => {
    const { sql } = session.farm.tracking;
    const selection = await selectEvents(session, filter);
    const [page, total] = await Promise.all([
      findEvents(sql, selection, { limit, after: cursor, descending: order === 'newest' }),
      countEvents(sql, selection),
    ]);
    const isWhole = cursor === undefined && page.nextCursor === null;
    return {
      items: page.items.map(await eventViewer(session)),
      nextCursor: page.nextCursor,
      total: total ?? (isWhole ? page.items.length : null),
    };
  },
);

export const exportEvents = defineUseCase(
  {
    route: 'GET /events/export',
    summary: 'Download every event that matches a filter',
    role: 'observer',
    input: eventFilterSchema.extend({ format: exportFormat, order }),
  },
  async (session, { format, order, ...filter }) => {
    const [selection, view] = [await selectEvents(session, filter), await eventViewer(session)];
    async function* pages(): AsyncGenerator<EventView[]> {
      for await (const page of allEvents(session.farm.tracking.sql, selection, order === 'newest'))
        yield page.map(view);
    }
    const columns = fieldColumns<EventView>(
      'at',
      'type',
      'severity',
      'service',
      'server',
      'instanceId',
      'name',
      'duration',
      'traceId',
      'detail',
      'variables',
    );
    return download('events', format, columns, pages());
  },
);

export async function selectEvents(
  session: Session,
  filter: z.output<typeof eventFilterSchema>,
): Promise<EventSelection> {
  const { type = RECORD_TYPES, severity, period, from, to, instance, trace, name, code, where } = filter;
  const { services, server } = await servicesAndServerOf(session, filter, where?.length ? 'operator' : 'observer');
  const end = to === undefined ? undefined : Date.parse(to);
  return {
    ...{ services, server, trace, name, code },
    isWholeFarm: session.may('operator', 'farm') && services.length === (await session.catalogue()).length,
    types: type.filter((candidate) => severity?.includes(severityOf(candidate)) ?? true),
    from: from ? Date.parse(from) : period ? await startOf(period, end, session) : undefined,
    to: end,
    instances: instance === undefined ? undefined : await trackedIds(session, services, instance),
    variables: await typedComparisons(session.sql, services, 'all', where),
  };
}

async function startOf(period: string, end: number | undefined, session: Session): Promise<number> {
  const to = end ?? (await databaseTime(session.sql));
  return spanOver(to - parseDuration(period), to).from;
}

/** A short id is looked for among the instances, which are fewer, before the records. */
async function trackedIds(session: Session, services: readonly string[], id: string): Promise<string[]> {
  const ids = await wholeIds(session, services, [id]);
  return ids.length > 0 ? ids : trackedIdsEnding(session.farm.tracking.sql, id, services);
}

async function eventViewer(session: Session): Promise<(event: TrackedEvent) => EventView> {
  const seesData = await session.dataAccess();
  return (event) => {
    const view = { ...event, at: isoTime(event.at), server: session.seesServers ? event.server : null };
    return seesData(event.service) ? view : { ...view, variables: undefined, detail: openDetail(event) };
  };
}

function openDetail({ type, detail }: TrackedEvent): Detail | undefined {
  if (!detail || type === 'variables.changed' || type === 'message.body' || type.startsWith('custom.'))
    return undefined;
  // A reason is open if an operator gave it.
  return Object.fromEntries(
    Object.entries(detail).filter(([name]) => OPEN_DETAILS.has(name) || (name === 'reason' && 'by' in detail)),
  );
}
