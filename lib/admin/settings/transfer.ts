import { z } from 'zod';
import { derivedId } from '../../db/ids.ts';
import type { Inheritance } from '../../settings/inheritance.ts';
import { contains, lineageOf, scopeOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema, scopeSchema } from '../../settings/scope-schema.ts';
import { keyOf, type SettingChange } from '../../settings/slots.ts';
import { describeIssue } from '../../workflow/values/fields.ts';
import { AdminError } from '../core/errors.ts';
import { defineUseCase, flag, reason } from '../core/use-case.ts';
import { apply, type SettingUpdate, valuesAt } from './changes.ts';

export const exportSettings = defineUseCase(
  {
    route: 'GET /settings/export',
    summary: 'All lasting values that are set at or under a scope',
    role: 'observer',
    input: z.strictObject({ scope: scopeOrFarmSchema }),
  },
  async (session, { scope }): Promise<Record<string, Record<string, unknown>>> => {
    await session.requireKnown('observer', scope);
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
    summary: 'Make the lasting settings at and under a scope equal an export, all or nothing',
    role: 'administrator',
    input: z.strictObject({
      scope: scopeOrFarmSchema,
      settings: z.record(z.string(), z.record(z.string(), z.unknown())),
      reason,
      dryRun: flag,
      /** From a dry run. The import is refused if it would now change anything else. */
      confirmed: z.string().optional(),
    }),
  },
  async (
    session,
    { scope: root, settings, reason, dryRun, confirmed },
  ): Promise<{ changes: SettingChange[]; digest: string }> => {
    await session.requireKnown('administrator', root);
    // A scope that no host has published yet is taken as typed, so that a new farm can be set up first.
    const published = new Set((await session.services('farm')).flatMap((service) => lineageOf(scopeOf(service))));
    const spellings = new Map(Array.from(published, (known) => [known.toLowerCase(), known]));
    const wanted = Object.entries(settings).flatMap(([typed, values]) => {
      const { data: parsed, error } = scopeSchema.safeParse(typed);
      if (error) throw new AdminError('invalid-input', `${typed}: ${describeIssue(error)}.`);
      const scope = published.has(parsed) ? parsed : (spellings.get(parsed.toLowerCase()) ?? parsed);
      if (!contains(root, scope)) throw new AdminError('invalid-input', `${scope} does not lie within ${root}.`);
      return valuesAt(scope, values);
    });
    const kept = new Set(wanted.map(keyOf));
    // A file holds no temporary values, so one that is in force, such as a maintenance stop, stays.
    const updates = ({ assignments }: Inheritance): SettingUpdate[] =>
      [
        ...assignments
          .filter((set) => contains(root, set.scope) && !kept.has(keyOf(set)))
          .map((set) => ({ ...set, value: null })),
        ...wanted,
      ].map(({ scope, name, value }) => ({ scope, name, to: (from) => ({ ...from, lasting: value }) }));
    const approve = (changes: readonly SettingChange[]): void => {
      if (confirmed !== undefined && confirmed !== digestOf(changes))
        throw new AdminError('refused', 'The settings have changed since the dry run. Look at the difference again.');
    };
    const changes = await apply(session, updates, { reason, dryRun, approve });
    return { changes, digest: digestOf(changes) };
  },
);

function digestOf(changes: readonly SettingChange[]): string {
  return derivedId(...changes.map((change) => JSON.stringify([keyOf(change), change.before, change.after])).sort());
}
