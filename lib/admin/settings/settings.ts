import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Inheritance } from '../../settings/inheritance.ts';
import { duration, LEVELS, type Level, SETTING_NAMES, type SettingName } from '../../settings/schema.ts';
import { contains, kindOf, type Scope, serverOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema, scopeSchema } from '../../settings/scope-schema.ts';
import type { SettingChange, Slot } from '../../settings/slots.ts';
import { readSettings } from '../../settings/table.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import { AdminError, notFound } from '../core/errors.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, flag, reason, wholeNumber } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';
import { apply, type SettingUpdate, valuesAt } from './changes.ts';

const howLong = duration({ least: '1s' }).optional();

export interface SettingView {
  readonly value: unknown;
  readonly from: Scope | 'default';
  /** When a temporary value ends. */
  readonly until?: string;
  /** What it would be without this scope's own value. */
  readonly inherited: unknown;
  readonly overriddenAt: readonly { scope: Scope; value: unknown }[];
  /** Empty for someone with no role on the farm. */
  readonly differsOn: readonly { server: string; value: unknown }[];
}

export const getSettings = defineUseCase(
  {
    route: 'GET /settings',
    summary: "Show a scope's settings, and where each value comes from",
    role: 'observer',
    input: z.strictObject({ scope: scopeOrFarmSchema }),
  },
  (session, { scope }) => viewOf(session, scope),
);

export const changeSettings = defineUseCase(
  {
    route: 'PATCH /settings',
    summary:
      'Set values at a scope. Null inherits again. With "for", they revert by themselves after that long. An operator may set running, and raise monitoring for a time',
    role: 'operator',
    input: z.object({ scope: scopeOrFarmSchema, reason, for: howLong }).catchall(z.unknown()),
  },
  async (session, { scope, reason, for: length, ...values }) => {
    await requireRoleToSet(session, scope, values, length);
    await apply(session, () => updatesAt(scope, values, length), { reason, length });
    return viewOf(session, scope);
  },
);

export const previewSettings = defineUseCase(
  {
    route: 'POST /settings/preview',
    summary: 'See what setting these values would change, and where',
    role: 'operator',
    input: z.strictObject({ scope: scopeSchema, values: z.record(z.string(), z.unknown()), for: howLong }),
  },
  async (session, { scope, values, for: length }): Promise<{ changes: SettingChange[] }> => {
    await requireRoleToSet(session, scope, values, length);
    return { changes: await apply(session, () => updatesAt(scope, values, length), { dryRun: true }) };
  },
);

export const switchApplication = defineUseCase(
  {
    route: 'PUT /settings/running',
    summary:
      'Stop or start a scope. A start inherits again if it can, so that a later stop further up still reaches it',
    role: 'operator',
    input: z.strictObject({ scope: scopeSchema, running: z.boolean(), reason }),
  },
  async (session, { scope, running, reason }): Promise<{ changes: SettingChange[] }> => {
    await session.requireKnown('operator', scope);
    const updatesFor = ({ assignments }: Inheritance): SettingUpdate[] => {
      const inherited = new Inheritance(assignments.filter((set) => set.scope !== scope)).resolve('running', scope);
      return updatesAt(scope, { running: running && inherited.value ? null : running }, undefined);
    };
    return { changes: await apply(session, updatesFor, { reason }) };
  },
);

export const revertSettings = defineUseCase(
  {
    route: 'POST /settings/revert',
    summary: 'Put back the values from before a change in the audit log, or with dryRun see what that would change',
    role: 'administrator',
    input: z.strictObject({ entry: wholeNumber, reason, dryRun: flag }),
  },
  async (session, { entry: id, reason, dryRun }): Promise<{ changes: SettingChange[] }> => {
    const entry = await session.farm.prisma.auditEntry.findFirst({
      where: { id, action: 'settings.change', ...session.within('farm', 'administrator') },
    });
    if (!entry) throw notFound('change of settings');
    const updates = Object.entries(entry.before as object).map(([name, before]): SettingUpdate => {
      const { lasting, temporary } = (entry.undo as Record<string, Slot> | null)?.[name] ?? { lasting: before };
      return {
        scope: entry.scope as Scope,
        name: name as SettingName,
        to: (_from, now) => (temporary && Date.parse(temporary.until) > now ? { lasting, temporary } : { lasting }),
      };
    });
    return { changes: await apply(session, () => updates, { reason: reason || `Reverts change ${id}`, dryRun }) };
  },
);

/** An operator may stop and start, and look more closely for a while. All else takes an administrator. */
async function requireRoleToSet(
  session: Session,
  scope: Scope,
  values: object,
  length: string | undefined,
): Promise<void> {
  if (session.may('administrator', scope)) return session.requireKnown('administrator', scope);
  const refusal = new AdminError(
    'not-allowed',
    'This needs the role administrator. An operator may set running, and raise monitoring with "for", of up to 7 days.',
  );
  const isBrief = length !== undefined && parseDuration(length) <= parseDuration('7 days');
  const isOpen = (name: string): boolean => name === 'running' || (name === 'monitoring' && isBrief);
  if (!Object.keys(values).every(isOpen) && !session.mayAnywhere('administrator', 'farm')) throw refusal;
  await session.requireKnown('operator', scope);

  const lasting = new Inheritance((await session.settings()).assignments.filter(({ until }) => !until));
  const usual = LEVELS.indexOf(lasting.resolve('monitoring', scope).value);
  for (const { name, value } of valuesAt(scope, values))
    if (!isOpen(name) || (name === 'monitoring' && LEVELS.indexOf(value as Level) < usual)) throw refusal;
}

/** A lasting value ends a temporary one. A temporary one only stands in front of the lasting one. */
function updatesAt(scope: Scope, values: object, length: string | undefined): SettingUpdate[] {
  return valuesAt(scope, values).map(({ name, value }) => ({
    scope,
    name,
    to: ({ lasting }, now) =>
      length === undefined
        ? { lasting: value }
        : { lasting, temporary: { value, until: isoTime(now + parseDuration(length)) } },
  }));
}

async function viewOf(session: Session, scope: Scope): Promise<Partial<Record<SettingName, SettingView>>> {
  await session.requireKnown('observer', scope);
  const settings = await readSettings(session.sql);
  const inheritedOnly = new Inheritance(settings.assignments.filter((set) => set.scope !== scope));
  const inForce = settings.valuesInForce();
  const servers =
    kindOf(scope) === 'server' || !session.seesServers
      ? []
      : [...new Set(settings.assignments.flatMap((set) => serverOf(set.scope) ?? []))];

  const view = (name: SettingName): SettingView => {
    const { value, from, until } = settings.resolve(name, scope);
    const below = inForce.filter((set) => set.name === name && set.scope !== scope && !serverOf(set.scope));
    return {
      value,
      from,
      until: until?.toISOString(),
      inherited: inheritedOnly.resolve(name, scope).value,
      overriddenAt: below
        .filter((set) => kindOf(scope) === 'server' || contains(scope, set.scope))
        .map((set) => ({ scope: set.scope, value: set.value })),
      differsOn: servers
        .map((server) => ({ server, value: settings.resolve(name, scope, server).value }))
        .filter((there) => !isDeepStrictEqual(there.value, value)),
    };
  };
  return Object.fromEntries(SETTING_NAMES.map((name) => [name, view(name)]));
}
