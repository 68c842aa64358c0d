import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Inheritance } from '../settings/inheritance.ts';
import { duration, SETTING_NAMES, type SettingName } from '../settings/schema.ts';
import { contains, kindOf, lineageOf, type Scope, scopeOf, serverOf } from '../settings/scope.ts';
import { scopeSchema } from '../settings/scope-schema.ts';
import { readSettings } from '../settings/table.ts';
import { describeIssue } from '../workflow/values/fields.ts';
import { AdminError, notFound } from './errors.ts';
import type { Session } from './session.ts';
import { apply, type SettingChange, type Wish, wishesAt } from './setting-changes.ts';
import { defineUseCase, flag, reason, wholeNumber } from './use-case.ts';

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
    await requireScope(session, scope, 'administrator');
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
    await requireScope(session, scope, 'administrator');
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

export const exportSettings = defineUseCase(
  {
    route: 'GET /settings/export',
    summary: 'All lasting values that are set at or under a scope',
    role: 'observer',
    input: z.strictObject({ scope: scopeSchema.default('farm') }),
  },
  async (session, { scope }): Promise<Record<string, Record<string, unknown>>> => {
    await requireScope(session, scope, 'observer');
    const exported: Record<string, Record<string, unknown>> = {};
    const lasting = (await session.settings()).assignments.filter((set) => !set.until && contains(scope, set.scope));
    for (const set of lasting.sort((a, b) => `${a.scope} ${a.name}`.localeCompare(`${b.scope} ${b.name}`, 'en'))) {
      exported[set.scope] = { ...exported[set.scope], [set.name]: set.value };
    }
    return exported;
  },
);

export const importSettings = defineUseCase(
  {
    route: 'POST /settings/import',
    summary: 'Make the settings at and under a scope equal an export, all or nothing',
    role: 'administrator',
    input: z.strictObject({
      scope: scopeSchema.default('farm'),
      settings: z.record(z.string(), z.record(z.string(), z.unknown())),
      reason,
      dryRun: flag,
    }),
  },
  async (session, { scope: root, settings, reason, dryRun }): Promise<{ changes: SettingChange[] }> => {
    await requireScope(session, root, 'administrator');
    // A scope that no host has published yet is taken as typed, so that a new farm can be set up first.
    const published = (await session.catalogue()).flatMap((service) => lineageOf(scopeOf(service)));
    const wanted = Object.entries(settings).flatMap(([typed, values]) => {
      const { data: parsed, error } = scopeSchema.safeParse(typed);
      if (error) throw new AdminError('invalid-input', `${typed}: ${describeIssue(error)}.`);
      const scope = published.includes(parsed)
        ? parsed
        : (published.find((known) => known.toLowerCase() === parsed.toLowerCase()) ?? parsed);
      if (!contains(root, scope)) throw new AdminError('invalid-input', `${scope} does not lie within ${root}.`);
      return wishesAt(scope, values);
    });
    const withRemovals = ({ assignments }: Inheritance): Wish[] => [
      ...assignments
        .filter(
          (set) =>
            !set.until &&
            contains(root, set.scope) &&
            !wanted.some(({ scope, name }) => scope === set.scope && name === set.name),
        )
        .map((set) => ({ ...set, value: null })),
      ...wanted,
    ];
    return { changes: await apply(session, withRemovals, { reason, dryRun }) };
  },
);

async function requireScope(session: Session, scope: Scope, role: 'observer' | 'administrator'): Promise<void> {
  session.require(role, scope);
  await session.services(scope);
}

async function viewOf(session: Session, scope: Scope): Promise<Partial<Record<SettingName, SettingView>>> {
  await requireScope(session, scope, 'observer');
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
