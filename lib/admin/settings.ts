import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Inheritance } from '../settings/inheritance.ts';
import { duration, SETTING_NAMES, type SettingName } from '../settings/schema.ts';
import { contains, kindOf, type Scope, serverOf } from '../settings/scope.ts';
import { scopeSchema } from '../settings/scope-schema.ts';
import { readSettings } from '../settings/table.ts';
import { notFound } from './errors.ts';
import type { Session } from './session.ts';
import { apply, type SettingChange, wishesAt } from './setting-changes.ts';
import { defineUseCase, reason, wholeNumber } from './use-case.ts';

export interface SettingView {
  readonly value: unknown;
  readonly from: Scope | 'default';
  /** When a temporary value ends. */
  readonly until?: string;
  /** What it would be without this scope's own value. */
  readonly inherited: unknown;
  readonly overriddenAt: readonly { scope: Scope; value: unknown }[];
  readonly differsOn: readonly { server: string; value: unknown }[];
}

export const getSettings = defineUseCase(
  {
    route: 'GET /settings',
    summary: "Show a scope's settings, and where each value comes from",
    role: 'observer',
    input: z.strictObject({ scope: scopeSchema.default('farm') }),
  },
  (session, { scope }) => viewOf(session, scope),
);

export const changeSettings = defineUseCase(
  {
    route: 'PATCH /settings',
    summary: 'Set values at a scope. Null inherits again. With "for", they revert by themselves after that long',
    role: 'administrator',
    input: z
      .object({ scope: scopeSchema.default('farm'), reason, for: duration({ least: '1s' }).optional() })
      .catchall(z.unknown()),
  },
  async (session, { scope, reason, for: length, ...values }) => {
    await session.requireKnown('administrator', scope);
    await apply(session, () => wishesAt(scope, values), { reason, length });
    return viewOf(session, scope);
  },
);

export const previewSettings = defineUseCase(
  {
    route: 'POST /settings/preview',
    summary: 'See what setting these values would change, and where',
    role: 'administrator',
    input: z.strictObject({ scope: scopeSchema, values: z.record(z.string(), z.unknown()) }),
  },
  async (session, { scope, values }): Promise<{ changes: SettingChange[] }> => {
    await session.requireKnown('administrator', scope);
    return { changes: await apply(session, () => wishesAt(scope, values), { dryRun: true }) };
  },
);

export const revertSettings = defineUseCase(
  {
    route: 'POST /settings/revert',
    summary: 'Put back the values from before a change in the audit log',
    role: 'administrator',
    input: z.strictObject({ entry: wholeNumber, reason }),
  },
  async (session, { entry: id, reason }): Promise<{ changes: SettingChange[] }> => {
    const entry = await session.farm.prisma.auditEntry.findFirst({
      where: { id, action: 'settings.change', ...session.within('farm', 'administrator') },
    });
    if (!entry) throw notFound('change of settings');
    return {
      changes: await apply(session, () => wishesAt(entry.scope as Scope, entry.before as object), {
        reason: reason || `Reverts change ${id}`,
      }),
    };
  },
);

async function viewOf(session: Session, scope: Scope): Promise<Partial<Record<SettingName, SettingView>>> {
  await session.requireKnown('observer', scope);
  const settings = await readSettings(session.sql);
  const inheritedOnly = new Inheritance(settings.assignments.filter((set) => set.scope !== scope));
  const servers =
    kindOf(scope) === 'server' ? [] : [...new Set(settings.assignments.flatMap((set) => serverOf(set.scope) ?? []))];

  const view = (name: SettingName): SettingView => {
    const { value, from, until } = settings.resolve(name, scope);
    const below = settings.assignments.filter(
      (set) => set.name === name && set.scope !== scope && !serverOf(set.scope),
    );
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
