import { z } from 'zod';
import { groupBy } from '../../db/grouping.ts';
import { publishedVersions } from '../../persistence/postgres/catalogue.ts';
import { idSchema } from '../../persistence/query/filter.ts';
import type { TrackedEvent } from '../../tracking/entry.ts';
import { type EventSelection, findEvents } from '../../tracking/events.ts';
import { flattenOutline } from '../../workflow/definition/outline.ts';
import { notFound } from '../core/errors.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase } from '../core/use-case.ts';
import { selectEvents } from './events.ts';

const MOST_EVENTS = 2000;
const MOST_FOLLOWED = 10;

export interface TraceSpan {
  readonly id: string;
  readonly kind: 'call' | 'send' | 'step';
  readonly name: string;
  readonly service: string;
  /** Null for someone with no role on the farm. */
  readonly server: string | null;
  readonly instanceId: string | undefined;
  /** Milliseconds since 1970. */
  readonly start: number;
  readonly duration: number;
  /** The code of what went wrong. */
  readonly failure: string | null;
  /** A later attempt of the same step has succeeded. */
  readonly isOvercome?: boolean;
  /** The trace that a send has begun, after a retry, a timer or a resume. */
  readonly goesOnIn?: string | undefined;
  readonly depth: number;
}

type FlatSpan = Omit<TraceSpan, 'depth'> & { readonly parent: string | undefined };

export const getTrace = defineUseCase(
  {
    route: 'GET /traces/{id}',
    summary: 'A trace as a tree of calls, sends and steps, across services and servers',
    role: 'observer',
    input: z.strictObject({ id: idSchema }),
  },
  async (session, { id }): Promise<{ spans: TraceSpan[]; isCut: boolean }> => {
    const selection = await selectEvents(session, { scope: 'farm', trace: id });
    const { items: own, nextCursor } = await findEvents(session.farm.tracking.sql, selection, {
      limit: MOST_EVENTS,
      descending: false,
    });
    const items = [...own, ...(nextCursor ? [] : await laterEventsOf(session, selection, own))];
    const versions = await publishedVersions(session.sql, [...new Set(items.map(({ service }) => service))]);
    const steps = versions.flatMap(({ service, outline }) =>
      flattenOutline(outline.tree).flatMap(({ kind, name }) => (kind === 'step' ? `${service} ${name}` : [])),
    );
    const spans = withOutcomes(spansOf(items, new Set(steps), own[0]?.traceId));
    if (spans.length === 0) throw notFound('trace');

    const known = new Set(spans.map((span) => span.id));
    const children = groupBy(spans, ({ parent }) => (parent !== undefined && known.has(parent) ? parent : undefined));
    const below = (parent: string | undefined, depth: number): TraceSpan[] =>
      (children.get(parent) ?? [])
        .sort((a, b) => a.start - b.start)
        .flatMap(({ parent: _parent, ...span }) => [
          { ...span, depth, server: session.seesServers ? span.server : null },
          ...below(span.id, depth + 1),
        ]);
    return { spans: below(undefined, 0), isCut: nextCursor !== null };
  },
);

/** A turn that no call began is in no trace. So each instance is followed, until it serves a call of another trace. */
async function laterEventsOf(
  session: Session,
  selection: EventSelection,
  own: readonly TrackedEvent[],
): Promise<TrackedEvent[]> {
  const lastOfEach = new Map(own.flatMap((event) => (event.instanceId ? [[event.instanceId, event]] : [])));
  const histories = [...lastOfEach].slice(0, MOST_FOLLOWED).map(async ([id, last]) => {
    const paging = { limit: MOST_EVENTS / MOST_FOLLOWED, descending: false, after: last.id };
    const { items } = await findEvents(
      session.farm.tracking.sql,
      { ...selection, trace: undefined, instances: [id] },
      paging,
    );
    const calls = new Set(items.flatMap(({ type, traceId }) => (type === 'message.received' ? traceId : [])));
    const served = items.findIndex(({ type }) => type === 'call.completed');
    return items.slice(0, served < 0 ? undefined : served).filter(({ traceId }) => !traceId || !calls.has(traceId));
  });
  return (await Promise.all(histories)).flat();
}

/** A step's record counts from its first attempt. Here each attempt begins after the one before. */
function withOutcomes(spans: readonly FlatSpan[]): FlatSpan[] {
  const attempts = groupBy(spans, ({ id, kind, instanceId, name }) =>
    kind === 'call' ? id : `${kind} ${instanceId} ${name}`,
  );
  return [...attempts.values()].flatMap((own) => {
    const lastSuccess = own.findLastIndex(({ failure }) => !failure);
    return own.map((span, index) => {
      const [before, end] = [own[index - 1], span.start + span.duration];
      const start = before?.failure ? Math.max(span.start, before.start + before.duration) : span.start;
      return { ...span, start, duration: end - start, isOvercome: span.failure !== null && index < lastSuccess };
    });
  });
}

function spansOf(events: readonly TrackedEvent[], steps: ReadonlySet<string>, traceId: string | undefined): FlatSpan[] {
  const latestCall = new Map<string | undefined, TrackedEvent>();
  const resumedAt = new Map<string | undefined, number>();

  return events.flatMap((event, index): FlatSpan[] => {
    const { type, name = '', service, server, instanceId, at, detail } = event;
    if (type === 'instance.resumed') resumedAt.set(instanceId, at);
    const duration = Math.min(event.duration ?? 0, at - (resumedAt.get(instanceId) ?? 0));
    const text = (field: string, source = detail): string | undefined => source?.[field]?.toString();
    const span = {
      id: text('span') ?? event.id,
      parent: text('parent'),
      name,
      service,
      server,
      instanceId,
      start: at - duration,
      duration,
      failure: null,
    };

    if (type === 'message.received') {
      latestCall.set(instanceId, event);
      const end = events
        .slice(index)
        .find((later) => later.instanceId === instanceId && later.type.startsWith('call.'));
      return [{ ...span, kind: 'call', duration: end?.duration ?? 0, failure: text('code', end?.detail) ?? null }];
    }
    const call = latestCall.get(instanceId);
    if (type === 'message.sent') {
      const failure = text('outcome') === 'delivered' ? null : (text('outcome') ?? null);
      const isLater = event.traceId !== traceId;
      return [
        {
          ...span,
          kind: 'send',
          failure,
          ...(isLater && { goesOnIn: event.traceId, parent: text('span', call?.detail) }),
        },
      ];
    }

    // A receive's own handler is the call itself.
    const isOutcome = type === 'activity.completed' || type === 'activity.faulted' || type === 'step.retrying';
    if (!call || !isOutcome || !steps.has(`${service} ${name}`) || name.endsWith('/handle')) return [];
    return [{ ...span, kind: 'step', parent: text('span', call.detail), failure: text('code') ?? null }];
  });
}
