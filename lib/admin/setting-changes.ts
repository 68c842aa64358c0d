import { isDeepStrictEqual } from 'node:util';
import type { Prisma } from '../db/generated/client.ts';
import { sqlIn } from '../db/prisma.ts';
import { type Assignment, Inheritance } from '../settings/inheritance.ts';
import { isSettingName, SETTING_NAMES, SETTINGS, type Setting, type SettingName } from '../settings/schema.ts';
import { kindOf, lineageOf, type Scope, scopeOf, serverOf } from '../settings/scope.ts';
import { announceChange, readSettings } from '../settings/table.ts';
import { parseDuration } from '../workflow/values/duration.ts';
import { describeIssue } from '../workflow/values/fields.ts';
import { AdminError } from './errors.ts';
import { databaseTime } from './farm.ts';
import type { Session } from './session.ts';

export interface SettingChange {
  readonly scope: Scope;
  readonly name: SettingName;
  /** What is set at the scope itself. Null inherits. */
  readonly before: unknown;
  readonly after: unknown;
  /** The services whose value it changes. */
  readonly affects: readonly string[];
}

/** A value to set. Null inherits again. */
export type Wish = Pick<Assignment, 'scope' | 'name' | 'value'>;

export function wishesAt(scope: Scope, values: object): Wish[] {
  return Object.entries(values).map(([typed, value]) => {
    const name = SETTING_NAMES.find((known) => known.toLowerCase() === typed.trim().toLowerCase()) ?? typed;
    if (!isSettingName(name))
      throw new AdminError('invalid-input', `There is no setting "${typed}". There are: ${SETTING_NAMES.join(', ')}.`);
    const { scopes, schema }: Setting = SETTINGS[name];
    if (!scopes.includes(kindOf(scope)))
      throw new AdminError('invalid-input', `${name} cannot be set at ${scope}, only for: ${scopes.join(', ')}.`);

    const { data, error } = schema.nullable().safeParse(value);
    if (error) throw new AdminError('invalid-input', `${describeIssue(error, name).replace(/\.$/, '')}.`);
    return { scope, name, value: data };
  });
}

/** Resolves to what differs from before. Changes are made one at a time, each against what the last one left. */
export async function apply(
  session: Session,
  wishesFor: (settings: Inheritance) => Wish[],
  { reason, length, dryRun }: { reason?: string; length?: string | undefined; dryRun?: boolean },
): Promise<SettingChange[]> {
  const services = await session.catalogue();
  return session.change(async (transaction, audit) => {
    const sql = sqlIn(transaction);
    await sql('select 1 from perdure.farm for update');
    const before = await readSettings(sql);
    const isAt =
      (wish: Wish) =>
      (set: Assignment): boolean =>
        set.scope === wish.scope && set.name === wish.name;
    const wishes = wishesFor(before).filter((wish) => {
      const sets = before.assignments.filter(isAt(wish));
      return (
        length !== undefined ||
        sets.some(({ until }) => until) ||
        !isDeepStrictEqual(sets[0]?.value ?? null, wish.value)
      );
    });
    await assertVersionsExist(transaction, wishes);

    const after = new Inheritance([
      ...before.assignments.filter((set) => !wishes.some((wish) => isAt(wish)(set))),
      ...wishes.filter(({ value }) => value !== null),
    ]);
    const changes = wishes.map((wish): SettingChange => {
      const { scope, name, value } = wish;
      const valueIn = (settings: Inheritance, place: Scope): unknown =>
        settings.resolve(name, place, serverOf(scope)).value;
      const reached = services.filter((service) => lineageOf(scopeOf(service), serverOf(scope)).includes(scope));
      const affects = reached.filter(
        (service) => !isDeepStrictEqual(valueIn(before, scopeOf(service)), valueIn(after, scopeOf(service))),
      );
      return {
        scope,
        name,
        before: before.assignments.filter(isAt(wish)).find(({ until }) => !until)?.value ?? null,
        after: value,
        affects: affects.map((service) => service.name),
      };
    });
    if (dryRun || changes.length === 0) return changes;

    const until = length === undefined ? undefined : new Date((await databaseTime(sql)) + parseDuration(length));
    for (const { scope, name, value } of wishes) {
      // A lasting value ends a temporary one. A temporary one only stands in front of the lasting one.
      await transaction.setting.deleteMany({ where: { scope, name, temporary: until ? true : undefined } });
      if (value !== null)
        await transaction.setting.create({
          data: { scope, name, until, temporary: until !== undefined, value: value as Prisma.InputJsonValue },
        });
    }
    for (const scope of new Set(changes.map((change) => change.scope))) {
      const side = (which: 'before' | 'after'): object =>
        Object.fromEntries(
          changes.filter((change) => change.scope === scope).map((change) => [change.name, change[which]]),
        );
      await audit({
        action: 'settings.change',
        scope,
        target: length && `for ${length}`,
        reason,
        before: side('before'),
        after: side('after'),
      });
    }
    await announceChange(sql);
    return changes;
  });
}

async function assertVersionsExist(transaction: Prisma.TransactionClient, wishes: readonly Wish[]): Promise<void> {
  for (const { scope, name, value: version } of wishes) {
    if (name !== 'currentVersion' || typeof version !== 'number') continue;
    const serviceName = scope.slice(scope.lastIndexOf('/') + 1);
    if ((await transaction.serviceVersion.count({ where: { serviceName, version } })) === 0) {
      throw new AdminError(
        'invalid-input',
        `currentVersion: No host has published version ${version} of ${serviceName}.`,
      );
    }
  }
}
