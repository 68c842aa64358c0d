import { z } from 'zod';
import { sumOf } from '../../db/grouping.ts';
import { sqlIn } from '../../db/prisma.ts';
import { usageOf } from '../../persistence/contract/limit-ledger.ts';
import { type LimitRules, limitRules, rulesInForce, type StoredLimit } from '../../persistence/contract/limits.ts';
import { COUNT_LIMIT } from '../../persistence/postgres/counts.ts';
import {
  lockLimit,
  type ServiceQueue,
  serviceQueues,
  setOnLimit,
  listLimits as storedLimits,
} from '../../persistence/postgres/limits.ts';
import { nameSchema } from '../../persistence/query/filter.ts';
import { commonScope, type Scope, scopeOf, serverOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError, checked, notFound } from '../core/errors.ts';
import { ROLES, type Role } from '../core/roles.ts';
import { type Session, tooLow } from '../core/session.ts';
import { defineUseCase, reason } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';

export interface LimitView {
  readonly name: string;
  /** What holds now. */
  readonly perSecond: number | null;
  readonly concurrency: number | null;
  /** What the config says. It does not hold while `isChanged`. */
  readonly declared: LimitRules;
  readonly isChanged: boolean;
  readonly isPaused: boolean;
  /** Null also for a reader who may not see every service that has the limit. */
  readonly pause: { readonly by: string; readonly reason: string; readonly at: string } | null;
  /** These three count the steps of all services. */
  readonly running: number;
  readonly startedInLastSecond: number;
  readonly waiting: number;
  /** More wait than were counted. */
  readonly isWaitingCapped: boolean;
  readonly waitingSince: string | null;
  /** Those in the scope that have the limit. */
  readonly services: readonly string[];
  /** The highest role that the reader has on all the services that have it. */
  readonly role: Role | null;
}

export const listLimits = defineUseCase(
  {
    route: 'GET /limits',
    summary: 'List the limits, with their use and their queues',
    role: 'observer',
    input: z.strictObject({ scope: scopeOrFarmSchema }),
  },
  async (session, { scope }): Promise<{ items: LimitView[] }> => {
    const { sql } = session;
    const inScope = new Set(await session.serviceNames(scope));
    const [limits, queues, now] = await Promise.all([storedLimits(sql), serviceQueues(sql), databaseTime(sql)]);
    const showsUnused = session.seesServers && (scope === 'farm' || serverOf(scope) !== undefined);

    const views = limits.map(async ({ name, ...limit }): Promise<LimitView> => {
      const own = queues.filter((queue) => queue.limit === name);
      const scopes = await scopesOf(session, own);
      const role = ROLES.findLast((wanted) => scopes.every((user) => session.may(wanted, user))) ?? null;
      const rules = rulesInForce(limit);
      const { running, startedInLastSecond, keptWaits } = usageOf(limit.ledger, rules, now);
      const waiting = keptWaits + sumOf(own, ({ steps }) => steps);
      const since = Math.min(...own.flatMap((queue) => queue.since?.getTime() ?? []));
      return {
        ...{ name, perSecond: rules.perSecond ?? null, concurrency: rules.concurrency ?? null },
        ...{ declared: limit.declared, isChanged: limit.changed !== null, isPaused: limit.pause !== null },
        pause: role && limit.pause && { ...limit.pause, at: isoTime(limit.pause.at) },
        ...{ running, startedInLastSecond },
        waiting: Math.min(waiting, COUNT_LIMIT),
        isWaitingCapped: waiting > COUNT_LIMIT,
        waitingSince: Number.isFinite(since) ? isoTime(since) : null,
        services: own.flatMap(({ service }) => (inScope.has(service) ? service : [])),
        role,
      };
    });
    return { items: (await Promise.all(views)).filter(({ services }) => showsUnused || services.length > 0) };
  },
);

export const pauseLimit = defineUseCase(
  {
    route: 'POST /limits/{name}/pause',
    summary: 'Let no further step of a limit begin. They wait in its queue',
    role: 'operator',
    input: z.strictObject({ name: nameSchema, reason }),
  },
  async (session, input) => {
    const pause = { by: session.actor.name, reason: input.reason, at: await databaseTime(session.sql) };
    return controlLimit(session, 'operator', 'pause', input, (limit) => ({ pause: limit.pause ?? pause }));
  },
);

export const resumeLimit = defineUseCase(
  {
    route: 'POST /limits/{name}/resume',
    summary: "Let a paused limit's steps go on",
    role: 'operator',
    input: z.strictObject({ name: nameSchema, reason }),
  },
  (session, input) => controlLimit(session, 'operator', 'resume', input, () => ({ pause: null })),
);

/** A number as people type it. With `null` or `none`, the limit has no such rule. */
const rule = z.union([z.number(), z.null(), z.string()]).transform(readRule).optional();

export const changeLimit = defineUseCase(
  {
    route: 'PATCH /limits/{name}',
    summary: "Change a limit's rate or concurrency, in place of what the config says",
    role: 'administrator',
    input: z.strictObject({ name: nameSchema, perSecond: rule, concurrency: rule, reason }),
  },
  (session, { perSecond, concurrency, ...input }) =>
    controlLimit(session, 'administrator', 'change', input, (limit) => {
      if (perSecond === undefined && concurrency === undefined)
        throw new AdminError('invalid-input', 'Give perSecond, concurrency or both.');
      const before = rulesInForce(limit);
      const rules = {
        perSecond: perSecond === undefined ? before.perSecond : (perSecond ?? undefined),
        concurrency: concurrency === undefined ? before.concurrency : (concurrency ?? undefined),
      };
      return { changed: checked(limitRules, rules) };
    }),
);

export const resetLimit = defineUseCase(
  {
    route: 'POST /limits/{name}/reset',
    summary: 'Go back to what the config says of a limit',
    role: 'administrator',
    input: z.strictObject({ name: nameSchema, reason }),
  },
  (session, input) => controlLimit(session, 'administrator', 'reset', input, () => ({ changed: null })),
);

type Controls = Pick<StoredLimit, 'changed' | 'pause'>;

/** It takes the role on every service that has the limit, since it holds them all up. */
async function controlLimit(
  session: Session,
  role: Role,
  action: string,
  { name, reason }: { name: string; reason: string },
  changes: (limit: StoredLimit) => Partial<Controls>,
): Promise<LimitRules & { name: string; isPaused: boolean }> {
  const queues = (await serviceQueues(session.sql)).filter(({ limit }) => limit === name);
  const scopes = await scopesOf(session, queues);
  if (!scopes.some((scope) => session.may('observer', scope))) throw notFound('limit');
  if (!scopes.some((scope) => session.may(role, scope))) throw tooLow(role);
  if (!scopes.every((scope) => session.may(role, scope)))
    throw new AdminError('not-allowed', `Other services share this limit. It takes the role ${role} on all of them.`);

  return session.change(async (transaction, audit) => {
    const sql = sqlIn(transaction);
    const limit = await lockLimit(sql, name);
    if (!limit) throw notFound('limit');
    const changed = { ...limit, ...changes(limit) };
    await setOnLimit(sql, name, changed);

    const [before, after] = [limit, changed].map((own) => ({ ...rulesInForce(own), isPaused: own.pause !== null }));
    await audit({
      action: `limit.${action}`,
      scope: commonScope(scopes) ?? 'farm',
      target: name,
      reason,
      before,
      after,
    });
    return { name, ...rulesInForce(changed), isPaused: changed.pause !== null };
  });
}

/** Of the services that have a limit. One that none has belongs to the farm. */
async function scopesOf(session: Session, queues: readonly ServiceQueue[]): Promise<Scope[]> {
  const users = (await session.catalogue()).filter(({ name }) => queues.some(({ service }) => service === name));
  return users.length > 0 ? users.map(scopeOf) : ['farm'];
}

function readRule(typed: string | number | null, context: z.RefinementCtx): number | null {
  if (typeof typed !== 'string') return typed;
  const text = typed.trim().toLowerCase();
  if (text === 'none') return null;
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(text)) context.addIssue('Its separator could mark thousands or a fraction');
  else if (!/^\d*[.,]?\d+$/.test(text)) context.addIssue('Expected a number, or none');
  return Number(text.replace(',', '.'));
}
