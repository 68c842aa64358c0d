import { z } from 'zod';
import type { Prisma } from '../../db/generated/client.ts';
import { readId, readShortId } from '../../db/ids.ts';
import { nameSchema, timeBounds } from '../../persistence/query/filter.ts';
import { type Scope, serverOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import { download, exportFormat, fieldColumns, pagesFrom } from '../core/export.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, limit, type Page, wholeNumber } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';

/** Entries about access are for administrators. These are for everyone in their scope. */
const OPEN_ACTIONS = ['instance.', 'bulk.', 'settings.', 'purge.', 'schedule.', 'limit.', 'task.'];

const TEXT_FIELDS = ['actor', 'action', 'scope', 'target', 'reason'] as const;

export interface AuditView {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly action: string;
  readonly scope: string;
  readonly target: string | null;
  readonly reason: string | null;
  readonly before: unknown;
  readonly after: unknown;
}

export const auditFilterSchema = z.strictObject({
  scope: scopeOrFarmSchema,
  text: nameSchema
    .optional()
    .describe('looked for in the actor, the action, the scope, the target, the reason and the changed values'),
  actor: nameSchema.optional().describe('who did it'),
  action: nameSchema.optional().describe('its beginning, such as instance or settings.change'),
  target: nameSchema.optional().describe("what it was done to, such as an instance's id or short id"),
  ...timeBounds,
});

export const listAudit = defineUseCase(
  {
    route: 'GET /audit',
    summary: 'Search the audit log, newest first',
    role: 'observer',
    input: auditFilterSchema.extend({ limit, cursor: wholeNumber.optional() }),
  },
  async (session, { scope, text, actor, action, target, from, to, limit, cursor }): Promise<Page<AuditView>> => {
    await session.services(scope);
    const literal = (typed: string): string => typed.replace(/[\\%_]/g, '\\$&');
    const containing = text === undefined ? undefined : ({ contains: literal(text), mode: 'insensitive' } as const);
    const isOpen = { OR: OPEN_ACTIONS.map((prefix) => ({ action: { startsWith: prefix } })) };

    const where: Prisma.AuditEntryWhereInput = {
      actor: actor && { equals: literal(actor), mode: 'insensitive' },
      target: target && targetOf(target),
      id: { lt: cursor },
      at: { gte: from, lt: to },
      action: { startsWith: action && literal(action) },
      AND: [
        { OR: [session.within(scope, 'administrator'), { AND: [session.within(scope, 'observer'), isOpen] }] },
        text === undefined
          ? {}
          : { OR: [...TEXT_FIELDS.map((field) => ({ [field]: containing })), await changing(session, text, cursor)] },
      ],
    };
    const entries = await session.farm.prisma.auditEntry.findMany({
      where,
      omit: { undo: true },
      orderBy: { id: 'desc' },
      take: limit + 1,
    });

    const items = entries.slice(0, limit).map((entry): AuditView => {
      // What a command or an edit changed may quote variables.
      const seesChange = entry.action === 'settings.change' || session.may('operator', entry.scope as Scope);
      const after = entry.action.startsWith('bulk.') && !session.seesServers ? withoutServer(entry.after) : entry.after;
      return {
        ...entry,
        at: isoTime(entry.at),
        before: seesChange ? entry.before : null,
        after: seesChange ? after : null,
      };
    });
    return { items, nextCursor: entries.length > limit ? String(items.at(-1)?.id) : null };
  },
);

export const exportAudit = defineUseCase(
  {
    route: 'GET /audit/export',
    summary: 'Download every audit entry that matches a filter',
    role: 'observer',
    input: auditFilterSchema.extend({ format: exportFormat }),
  },
  (session, { format, ...filter }) =>
    download(
      'audit',
      format,
      fieldColumns<AuditView>('at', 'actor', 'action', 'scope', 'target', 'reason', 'before', 'after'),
      pagesFrom((cursor) => listAudit(session, { ...filter, cursor, limit: 1000 })),
    ),
);

/** The latest entries whose changed values hold the text, where the reader may see those. */
async function changing(session: Session, text: string, cursor?: number): Promise<Prisma.AuditEntryWhereInput> {
  const found = await session.sql<{ id: number }>(
    `select id from perdure.audit, lateral (
       select case when $3 or action not like 'bulk.%' then after else after #- '{filter,server}' #- '{filter,scope}' end
     ) as shown (change)
     where strpos(lower(concat(before, change)), lower($1)) > 0 and id < $2
     order by id desc limit 10000`,
    [JSON.stringify(text).slice(1, -1), cursor ?? 2 ** 31 - 1, session.seesServers],
  );
  return {
    id: { in: found.map(({ id }) => id) },
    OR: [{ action: 'settings.change' }, session.within('farm', 'operator')],
  };
}

/** A bulk command's filter may name a server, in either of two fields. */
function withoutServer(after: unknown): unknown {
  const { filter } = (after ?? {}) as { filter?: { scope: Scope } };
  if (!filter) return after;
  return {
    ...(after as object),
    filter: { ...filter, server: undefined, scope: serverOf(filter.scope) ? 'farm' : filter.scope },
  };
}

/** A short id is not looked up, since its instance may have been deleted. */
function targetOf(typed: string): Prisma.StringFilter {
  const shortId = readShortId(typed);
  return shortId ? { endsWith: shortId, mode: 'insensitive' } : { in: [typed, readId(typed) ?? typed] };
}
