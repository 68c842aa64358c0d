import { groupBy } from '../../db/grouping.ts';
import { timeOfId } from '../../db/ids.ts';
import { wordOf } from '../../persistence/query/filter.ts';
import type { TrackedEvent } from '../../tracking/entry.ts';
import { allEvents, findEvents } from '../../tracking/events.ts';
import { ENDINGS, type RecordType } from '../../tracking/record.ts';
import { download, exportFormat, fieldColumns, pagesFrom } from '../core/export.ts';
import { defineUseCase, type Page } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';
import { eventFilterSchema, eventPaging, selectEvents } from './events.ts';

export const OUTCOMES = ['unfinished', 'faulted', 'completed', 'cancelled', 'terminated'] as const;

/** An instance as its records tell of it. It may be deleted, or never have been stored. */
export interface TrackedInstance {
  readonly id: string;
  readonly service: string;
  /** Null for someone with no role on the farm. */
  readonly server: string | null;
  readonly outcome: Exclude<(typeof OUTCOMES)[number], 'faulted'>;
  readonly startedAt: string;
  readonly endedAt: string | null;
  readonly faults: number;
  readonly isDeleted: boolean;
}

export const trackedFilterSchema = eventFilterSchema
  .omit({ type: true, severity: true, name: true, code: true })
  .extend({
    outcome: wordOf(OUTCOMES)
      .optional()
      .describe(`one of ${OUTCOMES.join(', ')}`),
  });

export const listTrackedInstances = defineUseCase(
  {
    route: 'GET /tracked-instances',
    summary: 'List instances from their records. Filters test the record of their start or, with an outcome, of that',
    role: 'observer',
    input: trackedFilterSchema.extend(eventPaging),
  },
  async (session, { outcome, limit, cursor, ...filter }): Promise<Page<TrackedInstance>> => {
    const { sql } = session.farm.tracking;
    const type: RecordType =
      outcome === undefined || outcome === 'unfinished' ? 'instance.started' : `instance.${outcome}`;
    const selection = {
      ...(await selectEvents(session, { ...filter, type: [type] })),
      isUnfinished: outcome === 'unfinished',
    };
    const { items, nextCursor } = await findEvents(sql, selection, { limit, after: cursor, descending: true });

    const found = new Map(items.map((event) => [event.instanceId ?? '', event]));
    const milestones: TrackedEvent[] = [];
    const { services, isWholeFarm } = selection;
    const about = {
      services,
      isWholeFarm,
      instances: [...found.keys()],
      types: [...ENDINGS, 'instance.faulted', 'instance.deleted'] as const,
    };
    if (found.size > 0) for await (const page of allEvents(sql, about)) milestones.push(...page);

    const histories = groupBy(milestones, ({ instanceId }) => instanceId);
    const rows = Array.from(found, ([id, { service, server }]) =>
      summarize({ id, service, server: session.seesServers ? server : null }, histories.get(id) ?? []),
    );
    return { items: rows.filter((row) => outcome !== 'unfinished' || row.outcome === 'unfinished'), nextCursor };
  },
);

export const exportTrackedInstances = defineUseCase(
  {
    route: 'GET /tracked-instances/export',
    summary: 'Download every tracked instance that matches a filter',
    role: 'observer',
    input: trackedFilterSchema.extend({ format: exportFormat }),
  },
  (session, { format, ...filter }) =>
    download(
      'tracked-instances',
      format,
      fieldColumns<TrackedInstance>(
        'id',
        'service',
        'server',
        'outcome',
        'startedAt',
        'endedAt',
        'faults',
        'isDeleted',
      ),
      pagesFrom((cursor) => listTrackedInstances(session, { ...filter, cursor, limit: 1000 })),
    ),
);

function summarize(
  { id, service, server }: Pick<TrackedInstance, 'id' | 'service' | 'server'>,
  history: readonly TrackedEvent[],
): TrackedInstance {
  const end = history.find(({ type }) => ENDINGS.includes(type));
  return {
    ...{ id, service, server },
    outcome: (end?.type.replace('instance.', '') ?? 'unfinished') as TrackedInstance['outcome'],
    startedAt: isoTime(timeOfId(id)),
    endedAt: end ? isoTime(end.at) : null,
    faults: history.filter(({ type }) => type === 'instance.faulted').length,
    isDeleted: history.some(({ type }) => type === 'instance.deleted'),
  };
}
