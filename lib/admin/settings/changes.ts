import { isDeepStrictEqual } from 'node:util';
import { Prisma } from '../../db/generated/client.ts';
import { groupBy } from '../../db/grouping.ts';
import { sqlIn, type Transaction } from '../../db/prisma.ts';
import type { Assignment, Inheritance } from '../../settings/inheritance.ts';
import { isSettingName, SETTING_NAMES, SETTINGS, type Setting } from '../../settings/schema.ts';
import { kindOf, namesOf, type Scope } from '../../settings/scope.ts';
import {
  assignmentsOf,
  describeChanges,
  keyOf,
  type SettingChange,
  type Slot,
  type SlotChange,
  type SlotName,
  slotOf,
} from '../../settings/slots.ts';
import { announceChange, readSettings } from '../../settings/table.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError, checked } from '../core/errors.ts';
import type { Session } from '../core/session.ts';

/** A change that is wanted for one setting at one scope. `to` gets what is set there once the lock is held. */
export interface SettingUpdate extends SlotName {
  to(from: Slot, now: number): Slot;
}

/** Values as someone typed them, in the spellings that are stored. Null inherits again. */
export function valuesAt(scope: Scope, values: object): Assignment[] {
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

interface ApplyOptions {
  readonly reason?: string;
  /** How long temporary values last, as it was given. */
  readonly length?: string | undefined;
  readonly dryRun?: boolean;
  /** Sees the changes before they are made, and may refuse them. */
  readonly approve?: (changes: readonly SettingChange[]) => void;
}

/** Resolves to what differs from before. Changes are made one at a time, each against what the last one left. */
export async function apply(
  session: Session,
  updatesFor: (settings: Inheritance) => SettingUpdate[],
  { reason, length, dryRun, approve }: ApplyOptions,
): Promise<SettingChange[]> {
  const services = await session.catalogue();
  return session.change(async (transaction, audit) => {
    const sql = sqlIn(transaction);
    await sql('select 1 from perdure.farm for update');
    const [settings, now] = [await readSettings(sql), await databaseTime(sql)];
    const setAt = groupBy(settings.assignments, keyOf);
    // One setting may have been typed in two spellings. The last counts.
    const updates = new Map(updatesFor(settings).map((update) => [keyOf(update), update]));
    const slots = Array.from(updates, ([key, { scope, name, to }]): SlotChange => {
      const from = slotOf(setAt.get(key));
      return { scope, name, from, to: to(from, now) };
    }).filter(({ from, to }) => !isDeepStrictEqual(from, to));
    await assertVersionsExist(transaction, slots);

    const changes = describeChanges(slots, settings, services);
    approve?.(changes);
    if (dryRun || changes.length === 0) return changes;

    await store(transaction, slots);
    const slotsAt = groupBy(slots, ({ scope }) => scope);
    for (const [scope, own] of groupBy(changes, (change) => change.scope)) {
      const side = (which: 'before' | 'after'): object =>
        Object.fromEntries(own.map((change) => [change.name, change[which]]));
      const undo = Object.fromEntries(slotsAt.get(scope)?.map(({ name, from }) => [name, from]) ?? []);
      const until = own.find(({ afterUntil }) => afterUntil)?.afterUntil;
      const target = length ? `for ${length}` : until && `until ${until}`;
      await audit({
        action: 'settings.change',
        scope,
        target,
        reason,
        before: side('before'),
        after: side('after'),
        undo,
      });
    }
    await announceChange(sql);
    return changes;
  });
}

async function store({ setting }: Transaction, changes: readonly SlotChange[]): Promise<void> {
  for (const [name, own] of groupBy(changes, (change) => change.name))
    await setting.deleteMany({ where: { name, scope: { in: own.map(({ scope }) => scope) } } });

  const assignments = changes.flatMap((change) => assignmentsOf(change, change.to));
  await setting.createMany({
    data: assignments.map(({ value, ...set }) => ({
      ...set,
      temporary: Boolean(set.until),
      value: value ?? Prisma.JsonNull,
    })),
  });
}

async function assertVersionsExist(transaction: Transaction, changes: readonly SlotChange[]): Promise<void> {
  for (const { scope, name, value: version } of changes.flatMap((change) => assignmentsOf(change, change.to))) {
    if (name !== 'currentVersion' || typeof version !== 'number') continue;
    const [site, application, service] = namesOf(scope);
    const where = { version, service: { site, application, name: service } };
    if ((await transaction.serviceVersion.count({ where })) === 0)
      throw new AdminError('invalid-input', `currentVersion: No host has published version ${version} of ${service}.`);
  }
}
