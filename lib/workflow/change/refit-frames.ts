import type { ActivityOutline } from '../definition/outline.ts';
import type { Slot } from '../definition/slot.ts';
import { type Commitment, type FrameData, frameData, type Snapshot, type Task } from '../interpreter/snapshot.ts';
import { Incompatibility } from './incompatibility.ts';
import { type Position, positionAfter } from './positions.ts';
import { itemsOf, type Regions, type TreeEdit } from './tree-edit.ts';

/** What a parent gives the frame that it starts. It belongs to the outermost frame in a slot, whichever that is. */
const OF_THE_SLOT = ['given', 'keys', 'shielded', 'verdicts'] as const;

export interface Refitted {
  readonly fitted: Snapshot;
  /** By the names that they have now: of the activities under way, and those around a commitment's. */
  readonly formerNames: ReadonlyMap<string, string>;
}

/**
 * The snapshot as it would be had the instance been saved under the later tree. Throws an `Incompatibility` unless each activity
 * under way has one counterpart there, and nothing has crossed from what lies behind it to what lies ahead, or back.
 * `rearms` lets triggers come and go, which only a migration can, since it runs the instance at once.
 */
export function refitFrames(snapshot: Snapshot, edit: TreeEdit, rearms = false): Refitted {
  const { renaming } = edit;
  if (!renaming) return new Refit(snapshot, edit, rearms).result();

  const renamed = (name: string): string => renaming.get(name) ?? name;
  const fitted = {
    ...snapshot,
    frames: snapshot.frames.map((frame) => ({
      ...frame,
      activity: renamed(frame.activity),
      movingTo: frame.movingTo && renamed(frame.movingTo),
    })),
    unhandledFaults: snapshot.unhandledFaults?.map(({ task, fault }) => ({
      task,
      fault: { ...fault, activity: renamed(fault.activity) },
    })),
  };
  return { fitted, formerNames: inverted(renaming) };
}

class Refit {
  private readonly snapshot: Snapshot;
  private readonly edit: TreeEdit;
  private readonly rearms: boolean;
  private readonly children = new Map<number | undefined, FrameData[]>();
  private readonly tasks = new Map<number, Task[]>();
  private readonly frames: FrameData[] = [];
  private readonly starts: Task[] = [];
  private readonly roles = new Map<number, Position['roles']>();
  private readonly names = new Map<string, string>();
  private readonly settleable = new Set<string>();
  private nextFrame: number;

  constructor(snapshot: Snapshot, edit: TreeEdit, rearms: boolean) {
    const { frames, agenda = [], unhandledFaults = [] } = snapshot;
    this.snapshot = snapshot;
    this.edit = edit;
    this.rearms = rearms;
    this.nextFrame = snapshot.nextFrame;
    for (const frame of frames) append(this.children, frame.parent, frame);
    for (const task of [...agenda, ...unhandledFaults.map(({ task }) => task)]) append(this.tasks, task.frame, task);
  }

  result(): Refitted {
    const { snapshot, edit, frames } = this;
    const { movingTo } = snapshot.frames.find((frame) => frame.movingTo) ?? {};
    if (movingTo) throw new Incompatibility(`It is being moved to "${movingTo}". Let that end first.`);
    for (const root of this.children.get(undefined) ?? []) this.carry(root, edit.after);
    const kept = new Set(frames.map(({ id }) => id));
    const unhandledFaults = snapshot.unhandledFaults?.flatMap(({ task, fault }) =>
      kept.has(task.frame)
        ? {
            task: this.taskAfter(task),
            fault: { ...fault, activity: this.names.get(fault.activity) ?? fault.activity },
          }
        : [],
    );
    const agenda = [...(snapshot.agenda ?? []).map((task) => this.taskAfter(task)), ...this.starts];
    const fitted = { ...snapshot, nextFrame: this.nextFrame, frames, agenda, unhandledFaults };
    return { fitted, formerNames: inverted(this.names) };
  }

  /** Carries over a frame that is no sequence, and all below it. */
  private carry(frame: FrameData, is: ActivityOutline): void {
    const { edit } = this;
    const was = this.activityOf(frame);
    const children = this.children.get(frame.id) ?? [];
    const tasks = this.tasks.get(frame.id) ?? [];
    for (const commitment of frame.ledger ?? []) this.assertSettleable(commitment);

    const active = [
      ...children.map((child) => this.activityOf(child).role),
      ...tasks.flatMap((task) => (task.hook === 'child' ? task.role : [])),
    ];
    const hasBegun = frame.state !== undefined || active.length > 0;
    const activeFrame = { edit, was, is, state: frame.state, active, isLeaving: frame.cancelling !== undefined };
    const position = hasBegun ? positionAfter(activeFrame) : undefined;
    const { roles = new Map<string, string>(), state = frame.state, dropped = [] } = position ?? {};
    this.frames.push({ ...frame, activity: is.name, state });
    this.names.set(was.name, is.name);
    this.roles.set(frame.id, roles);
    const isLost = ({ slot, role }: ActivityOutline): boolean => slot.kind === 'trigger' && !roles.has(role);
    const fired = was.children.find(
      (child) => isLost(child) && tasks.some((task) => 'role' in task && task.role === child.role),
    );
    if (fired) throw new Incompatibility(`"${fired.name}" has come, but is gone.`);

    if (hasBegun && children.length === 0) this.assertNothingHasMoved(was, is, roles);
    for (const child of children) {
      if (child.kind === 'settlement') this.carry(child, this.settlementOf(child));
      else if (!dropped.includes(this.activityOf(child))) this.carrySlot(child, was, is, roles);
    }
    // Last, since of two timers that are due together the earlier frame's wins.
    if (position) this.rearm(frame, was, position);
  }

  /** `outermost` is the frame in a slot of `was`. Sequences may lead from it to the one that matters. */
  private carrySlot(outermost: FrameData, was: ActivityOutline, is: ActivityOutline, roles: Position['roles']): void {
    const wrappers: FrameData[] = [];
    let frame = outermost;
    while (frame.kind === 'sequence') {
      const [inner] = this.children.get(frame.id) ?? [];
      if (!inner) throw new Incompatibility('It is in the midst of a long run with no wait. Try again when it waits.');
      wrappers.push(frame);
      frame = inner;
    }

    const counterpart = this.counterpartOf(this.activityOf(frame), this.activityOf(outermost), was, is, roles);
    const around = this.edit.ancestorsOf(counterpart);
    const ofTheSlot = Object.fromEntries(OF_THE_SLOT.map((field) => [field, outermost[field]]));
    const none = Object.fromEntries(OF_THE_SLOT.map((field) => [field, undefined]));
    const cancelling = outermost.cancelling === 'self' ? 'self' : undefined;
    let { parent } = outermost;
    for (const { name: activity, kind } of around.slice(0, around.indexOf(is)).reverse()) {
      const id = wrappers.shift()?.id ?? this.nextFrame++;
      const content = { cancelling, ...(parent === outermost.parent && ofTheSlot) } as const;
      this.frames.push(frameData(id, parent, { activity, kind, since: outermost.since ?? 0 }, content));
      parent = id;
    }
    this.carry({ ...frame, parent, ...(parent === outermost.parent ? ofTheSlot : none) }, counterpart);
  }

  private counterpartOf(
    old: ActivityOutline,
    slot: ActivityOutline,
    was: ActivityOutline,
    is: ActivityOutline,
    roles: Position['roles'],
  ): ActivityOutline {
    const isNumbered = slot.slot.kind === 'trigger' || slot.slot.kind === 'action';
    const role = isNumbered ? roles.get(slot.role) : slot.role;
    const next = is.children.find((child) => child.role === role);
    const find = (): ActivityOutline | undefined => this.edit.counterpart(old, itemsOf(slot), itemsOf(next));
    const counterpart =
      slot.slot.kind === 'trigger' ? next : this.edit.cached(['counterpart', old.name, next?.name], find);
    if (!counterpart) throw new Incompatibility(this.whyLost(old));
    this.assertNothingHasMoved(was, is, roles, [old, counterpart]);
    return counterpart;
  }

  private whyLost(old: ActivityOutline): string {
    const { name, kind, isNamed, operation } = old;
    const next = this.edit.anchor(name);
    if (next && next.kind !== kind) return `"${name}" is under way as a ${kind}, but is now a ${next.kind}.`;
    if (next) return `"${name}" is under way, but now stands inside something else.`;
    if (isNamed || name === operation) return `"${name}" is under way, but is gone.`;
    return `"${name}" is under way, but is gone or cannot be told from its like. Give it a name in an edit of its own first.`;
  }

  /** `at` is the activity under way inside them, before and after. */
  private assertNothingHasMoved(
    was: ActivityOutline,
    is: ActivityOutline,
    roles: Position['roles'],
    at: readonly ActivityOutline[] = [],
  ): void {
    const kept = new Set(roles.values());
    const moved = this.edit.cached(['moved', ...[was, is, ...at].map(({ name }) => name), ...roles], () =>
      this.edit.movedBetween(
        regionsOf(was, (role) => roles.get(role), at[0]),
        regionsOf(is, (role) => (kept.has(role) ? role : undefined), at[1]),
      ),
    );
    if (moved !== undefined)
      throw new Incompatibility(
        `"${moved}" has moved past where it stands, at "${(at[0] ?? was).name}", and might run twice or not at all.`,
      );
  }

  private rearm(frame: FrameData, was: ActivityOutline, { added, dropped }: Position): void {
    const child = dropped.find(({ kind }) => kind === 'child');
    if (child) throw new Incompatibility(`"${child.name}" is under way, but is gone.`);
    // If the one is the other by a new name, its timer would start over, or its request go out again.
    const renamed = dropped.find(({ kind, operation }) => !operation && added.some((own) => own.kind === kind));
    if (renamed) throw new Incompatibility(`"${renamed.name}" is under way, but is gone or has another name.`);
    const [change] = [...added, ...dropped];
    if (change && !this.rearms)
      throw new Incompatibility(
        `It waits at "${was.name}", which has ${added[0] ? 'gained' : 'lost'} the trigger "${change.name}". A migration can do that.`,
      );

    for (const { name: activity, kind } of added) {
      const id = this.nextFrame++;
      this.frames.push(frameData(id, frame.id, { activity, kind }));
      this.starts.push({ frame: id, hook: 'start' });
    }
  }

  /** A settlement runs under whatever asked for it, and not under its compensable. */
  private settlementOf(frame: FrameData): ActivityOutline {
    const old = this.activityOf(frame);
    const { children } = this.compensableOf(this.edit.ancestorsOf(old)[0]?.name ?? '');
    return children.find(({ role }) => role === old.role) ?? old;
  }

  private assertSettleable({ activity, ledger }: Commitment): void {
    this.compensableOf(activity);
    for (const inner of ledger) this.assertSettleable(inner);
  }

  /** Its handlers lie ahead, wherever it stands, and see what the activities around it gave them. */
  private compensableOf(name: string): ActivityOutline {
    const { edit, settleable } = this;
    const [was, is] = [edit.old(name), edit.anchor(name)];
    if (!was || is?.kind !== 'compensable')
      throw new Incompatibility(`"${name}" can still be compensated, but is gone.`);
    if (settleable.has(name)) return is;

    const [olds = [], news = []] = [was, is].map((own) =>
      edit.ancestorsOf(own).filter(({ kind }) => kind !== 'sequence'),
    );
    const placeOf = (around: ActivityOutline[]): string =>
      around.map(({ kind, name }) => (kind === 'compensable' ? name : kind)).join('\n');
    if (placeOf(olds) !== placeOf(news))
      throw new Incompatibility(`"${name}" can still be compensated, but now stands inside something else.`);
    for (const [index, old] of olds.entries()) this.names.set(old.name, news[index]?.name ?? old.name);
    this.assertNothingHasMoved(was, is, new Map());
    settleable.add(name);
    return is;
  }

  private taskAfter(task: Task): Task {
    if (task.hook !== 'child') return task;
    return { ...task, role: this.roles.get(task.frame)?.get(task.role) ?? task.role };
  }

  private activityOf({ activity }: FrameData): ActivityOutline {
    const found = this.edit.old(activity);
    if (!found) throw new Incompatibility(`"${activity}" is under way, but is gone.`);
    return found;
  }
}

/**
 * Each slot is a region. The slot with `at` in it is three: what comes before `at`, `at` itself, and what follows.
 * The region of a trigger or an action with no counterpart is named after the states that it leads from and to.
 */
function regionsOf(
  { children, graph }: ActivityOutline,
  commonRoleOf: (role: string) => string | undefined,
  at: ActivityOutline | undefined,
): Regions {
  const routeOf = ({ kind, state, index }: Extract<Slot, { kind: 'trigger' | 'action' }>): string =>
    `${kind} from [${state}] to [${kind === 'action' && graph?.links.filter(({ from }) => from === state)[index]?.to}]`;
  const regions = new Map<string, ActivityOutline[]>();
  for (const child of children) {
    const { slot, role } = child;
    const region = slot.kind === 'trigger' || slot.kind === 'action' ? (commonRoleOf(role) ?? routeOf(slot)) : role;
    const items = itemsOf(child);
    const place = at ? items.indexOf(at) : -1;
    for (const [index, item] of items.entries())
      append(regions, place < 0 ? region : `here ${Math.sign(index - place)}`, item);
  }
  return regions;
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}

function inverted(names: ReadonlyMap<string, string>): Map<string, string> {
  return new Map(Array.from(names, ([old, next]) => [next, old]));
}
