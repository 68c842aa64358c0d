import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../db/grouping.ts';
import { type Assignment, Inheritance } from './inheritance.ts';
import { SETTINGS, type Setting, type SettingName } from './schema.ts';
import { lineageOf, type Place, type Scope, scopeOf, serverOf } from './scope.ts';

/** All that is set for one setting at one scope. Null inherits. */
export interface Slot {
  readonly lasting: unknown;
  readonly temporary?: { readonly value: unknown; readonly until: string };
}

export interface SlotName {
  readonly scope: Scope;
  readonly name: SettingName;
}

export interface SlotChange extends SlotName {
  readonly from: Slot;
  readonly to: Slot;
}

/** A change as an operator is told of it. */
export interface SettingChange extends SlotName {
  /** What counts at the scope itself. Null inherits. */
  readonly before: unknown;
  readonly after: unknown;
  /** The same two, with what they inherit. */
  readonly was: unknown;
  readonly becomes: unknown;
  /** When a temporary `before` would have ended, and when a temporary `after` will. */
  readonly beforeUntil?: string;
  readonly afterUntil?: string;
  /** The services whose value it changes. */
  readonly affects: readonly string[];
  readonly warnings: readonly string[];
}

export function keyOf({ scope, name }: SlotName): string {
  return `${scope} ${name}`;
}

export function slotOf(own: readonly Assignment[] = []): Slot {
  const lasting = own.find(({ until }) => !until)?.value ?? null;
  const { value, until } = own.find((set) => set.until) ?? {};
  return until ? { lasting, temporary: { value, until: until.toISOString() } } : { lasting };
}

export function assignmentsOf({ scope, name }: SlotName, { lasting, temporary }: Slot): Assignment[] {
  return [
    ...(lasting === null ? [] : [{ scope, name, value: lasting }]),
    ...(temporary ? [{ scope, name, value: temporary.value, until: new Date(temporary.until) }] : []),
  ];
}

export function describeChanges(
  changes: readonly SlotChange[],
  settings: Inheritance,
  services: readonly Place[],
): SettingChange[] {
  // Where a temporary value stays as it is, what changes is the lasting one behind it.
  const visible = changes.map((change) =>
    isDeepStrictEqual(change.from.temporary, change.to.temporary)
      ? { ...change, from: { lasting: change.from.lasting }, to: { lasting: change.to.lasting } }
      : change,
  );
  const changed = new Set(changes.map(keyOf));
  const others = settings.assignments.filter((set) => !changed.has(keyOf(set)));
  const [before, after] = (['from', 'to'] as const).map((side) => {
    const assignments = [...others, ...visible.flatMap((change) => assignmentsOf(change, change[side]))];
    return { now: new Inheritance(assignments), later: new Inheritance(assignments.filter(({ until }) => !until)) };
  }) as [NowAndLater, NowAndLater];
  const under = groupBy(
    services.flatMap((service) => lineageOf(scopeOf(service)).map((scope) => ({ service, scope }))),
    ({ scope }) => scope,
  );

  return visible.map(({ scope, name, from, to }: SlotChange) => {
    const server = serverOf(scope);
    const valueIn = (all: Inheritance, at: Scope = scope): unknown => all.resolve(name, at, server).value;
    const differs = (when: keyof NowAndLater, at?: Scope): boolean =>
      !isDeepStrictEqual(valueIn(before[when], at), valueIn(after[when], at));
    const setting: Setting = SETTINGS[name];
    const warnings = (['now', 'later'] as const).flatMap(
      (when) => (differs(when) && setting.warning?.(valueIn(after[when]))) || [],
    );

    return {
      ...{ scope, name, before: valueInForce(from), after: valueInForce(to) },
      ...{ was: valueIn(before.now), becomes: valueIn(after.now) },
      ...{ beforeUntil: from.temporary?.until, afterUntil: to.temporary?.until },
      affects: (under.get(server === undefined ? scope : 'farm') ?? []).flatMap(({ service }) =>
        differs('now', scopeOf(service)) ? service.name : [],
      ),
      warnings: [...new Set(warnings)],
    };
  });
}

/** The settings as they count now, and once every temporary value has ended. */
interface NowAndLater {
  readonly now: Inheritance;
  readonly later: Inheritance;
}

function valueInForce({ lasting, temporary }: Slot): unknown {
  return temporary ? temporary.value : lasting;
}
