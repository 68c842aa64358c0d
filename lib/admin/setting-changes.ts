import { isDeepStrictEqual } from 'node:util';
import type { Prisma } from '../db/generated/client.ts';
import { groupBy } from '../db/grouping.ts';
import { sqlIn, type Transaction } from '../db/prisma.ts';
import { type Assignment, Inheritance } from '../settings/inheritance.ts';
import { isSettingName, SETTING_NAMES, SETTINGS, type Setting, type SettingName } from '../settings/schema.ts';
import { kindOf, lineageOf, type Scope, scopeOf, serverOf } from '../settings/scope.ts';
import { announceChange, readSettings } from '../settings/table.ts';
import { parseDuration } from '../workflow/values/duration.ts';
import { AdminError, checked } from './errors.ts';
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

    return { scope, name, value: checked(schema.nullable(), value, name) };
  });
}

/** Resolves to what differs from before. Changes are made one at a time, each against what the last one left. */
export async function apply(
  session: Session,
  wishesFor: (settings: Inheritance) => Wish[],
  { reason, length, dryRun }: { reason?: string; length?: string | undefined; dryRun?: boolean },
): Promise<SettingChange[]> {
  const services = (await session.catalogue()).map((service) => ({ name: service.name, place: scopeOf(service) }));
  return session.change(async (transaction, audit) => {
    const sql = sqlIn(transaction);
    await sql('select 1 from perdure.farm for update');
    const before = await readSettings(sql);
    const setAt = groupBy(before.assignments, slotOf);
    // One setting may have been typed in two spellings. The last counts.
    const distinct = new Map(wishesFor(before).map((wish) => [slotOf(wish), wish]));
    const wishes = [...distinct.values()].filter((wish) => {
      const sets = setAt.get(slotOf(wish)) ?? [];
      const isTemporary = length !== undefined || sets.some(({ until }) => until);
      return isTemporary || !isDeepStrictEqual(sets[0]?.value ?? null, wish.value);
    });
    await assertVersionsExist(transaction, wishes);

    const changes = changesBy(wishes, before, services);
    if (dryRun || changes.length === 0) return changes;

    const until = length === undefined ? undefined : new Date((await databaseTime(sql)) + parseDuration(length));
    await store(transaction, wishes, until);
    for (const [scope, own] of groupBy(changes, (change) => change.scope)) {
      const side = (which: 'before' | 'after'): object =>
        Object.fromEntries(own.map((change) => [change.name, change[which]]));
      const target = length && `for ${length}`;
      await audit({ action: 'settings.change', scope, target, reason, before: side('before'), after: side('after') });
    }
    await announceChange(sql);
    return changes;
  });
}

export function slotOf({ scope, name }: Wish): string {
  return `${scope} ${name}`;
}

function changesBy(
  wishes: readonly Wish[],
  before: Inheritance,
  services: readonly { name: string; place: Scope }[],
): SettingChange[] {
  const wished = new Set(wishes.map(slotOf));
  const lasting = new Map(before.assignments.filter(({ until }) => !until).map((set) => [slotOf(set), set.value]));
  const after = new Inheritance([
    ...before.assignments.filter((set) => !wished.has(slotOf(set))),
    ...wishes.filter(({ value }) => value !== null),
  ]);
  const under = groupBy(
    services.flatMap((service) => lineageOf(service.place).map((scope) => ({ ...service, scope }))),
    ({ scope }) => scope,
  );

  return wishes.map((wish) => {
    const { scope, name, value } = wish;
    const server = serverOf(scope);
    const affected = (under.get(server === undefined ? scope : 'farm') ?? []).filter(
      ({ place }) =>
        !isDeepStrictEqual(before.resolve(name, place, server).value, after.resolve(name, place, server).value),
    );
    return {
      scope,
      name,
      before: lasting.get(slotOf(wish)) ?? null,
      after: value,
      affects: affected.map((service) => service.name),
    };
  });
}

/** A lasting value ends a temporary one. A temporary one only stands in front of the lasting one. */
async function store({ setting }: Transaction, wishes: readonly Wish[], until: Date | undefined): Promise<void> {
  const temporary = until !== undefined;
  for (const [name, own] of groupBy(wishes, (wish) => wish.name)) {
    await setting.deleteMany({
      where: { name, scope: { in: own.map(({ scope }) => scope) }, temporary: temporary || undefined },
    });
  }
  await setting.createMany({
    data: wishes.flatMap(({ scope, name, value }) =>
      value === null ? [] : { scope, name, until, temporary, value: value as Prisma.InputJsonValue },
    ),
  });
}

async function assertVersionsExist(transaction: Transaction, wishes: readonly Wish[]): Promise<void> {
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
