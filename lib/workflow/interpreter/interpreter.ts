import type { Definition } from '../definition/definition.ts';
import type { Slot } from '../definition/slot.ts';
import type { Node } from '../definition/tree.ts';
import { Fault, type FaultInfo } from '../values/fault.ts';
import type { Key } from '../values/key.ts';
import { Agenda } from './agenda.ts';
import { ChildRequests, unfinishedChildOf } from './children.ts';
import type { Ending, ExecutionEnvironment } from './environment.ts';
import { raise } from './faults.ts';
import { Frame } from './frame.ts';
import { goTowards } from './jump.ts';
import { tidyLedgers } from './ledgers.ts';
import {
  type FrameOptions,
  frameData,
  type Message,
  type ScopeRun,
  type Snapshot,
  type Task,
  type UnhandledFault,
  type Variables,
} from './snapshot.ts';
import type { OpenedTask } from './tasks.ts';
import { NEEDS_HOST } from './wait.ts';
import { Zone } from './zone.ts';

/** How many hooks run before the host gets the thread back. */
const SLICE = 5000;

/** A tree of frames, and the agenda that moves them. Activities work on it; hosts go through `Execution`. It does no I/O. */
export class Interpreter {
  readonly definition: Definition;
  readonly environment: ExecutionEnvironment;
  readonly frames = new Map<number, Frame>();
  readonly root: Frame;
  readonly agenda: Agenda;
  unsavedChildRequests: ChildRequests | undefined;
  /** The keys given since the last save, each with the frame that gave it. */
  unsavedKeys: (Key & { frame: number })[] = [];
  /** The tasks opened since the last save. Some may have been withdrawn again. */
  readonly unsavedTasks: OpenedTask[] = [];
  /** Whether a step or a `noPersist` has ended since the last save. A message's handler does not count. */
  hasUnsavedStep = false;
  unhandledFaults: UnhandledFault[];
  zone: Zone | undefined;
  ending: Ending | undefined;
  /** The reason given, if it was terminated. */
  reason: string | undefined;
  nextFrame: number;
  private readonly endedScopes: Map<number, ScopeRun>;

  /** Without a snapshot, a new instance. */
  constructor(definition: Definition, environment: ExecutionEnvironment, snapshot?: Snapshot) {
    this.definition = definition;
    this.environment = environment;
    this.agenda = new Agenda(snapshot?.agenda);
    this.unhandledFaults = snapshot?.unhandledFaults ?? [];
    this.endedScopes = new Map(snapshot?.endedScopes);
    this.nextFrame = snapshot?.nextFrame ?? 0;

    for (const data of snapshot?.frames ?? []) {
      const parent = data.parent === undefined ? undefined : this.frames.get(data.parent);
      this.frames.set(data.id, new Frame(this, definition.node(data.activity), parent, data));
    }
    this.root = this.frames.get(0) ?? this.spawn(undefined, definition.root, { keys: {} });
    // A variable that a later version added starts at its default, as in a new instance.
    this.root.data.locals = Object.freeze(Object.assign(definition.variables.initial(), this.root.data.locals));
  }

  get variables(): Variables {
    return this.root.data.locals ?? {};
  }

  get childRequests(): ChildRequests {
    this.unsavedChildRequests ??= new ChildRequests();
    return this.unsavedChildRequests;
  }

  snapshot(shape: string): Snapshot {
    const { nextFrame, agenda, unhandledFaults, root } = this;
    if (this.ending) {
      const { id, activity, kind, locals } = root.data;
      return { shape, nextFrame, frames: [frameData(id, undefined, { activity, kind }, { locals })] };
    }
    const frames = [...this.frames.values()].map(({ data }) => data);
    if (this.endedScopes.size > 0) tidyLedgers(frames, this.endedScopes);
    const endedScopes = [...this.endedScopes];
    return { shape, nextFrame, frames, agenda: agenda.tasks(), unhandledFaults, endedScopes };
  }

  /** The run of a scope, by the id of its frame, which may have ended. */
  scopeRun(id: number): ScopeRun {
    return this.frames.get(id)?.data ?? this.endedScopes.get(id) ?? {};
  }

  /** Runs until every frame waits, or for one slice. After a slice the agenda is not empty. */
  advance(): void {
    for (let count = 0; !this.ending && this.zone?.outcome?.kind !== 'failed'; count++) {
      if (count >= SLICE && this.isStartNext()) {
        if (this.zone) this.zone.slices++;
        this.agenda.rotate();
        return;
      }
      const task = this.agenda.take();
      if (!task) return;
      const frame = this.frames.get(task.frame);
      if (frame) this.attempt(frame, task, () => this.perform(frame, task));
    }
  }

  /** Runs `action`. If it throws and nothing catches the fault, resuming performs `retry`. */
  attempt(frame: Frame, retry: Task, action: () => void): void {
    try {
      action();
    } catch (error) {
      raise(frame, error, retry);
    }
  }

  /** Ends the frame's wait. One that was waiting to finish its cancellation goes on with that. */
  wake(frame: Frame): void {
    frame.data.wait = undefined;
    this.agenda.add({ frame: frame.data.id, hook: frame.data.cancelling ? 'drain' : 'wake' });
  }

  spawn(parent: Frame | undefined, node: Node, options?: FrameOptions): Frame {
    const id = this.nextFrame++;
    const data = frameData(id, parent?.data.id, { activity: node.name, kind: node.activity.kind }, options);
    const frame = new Frame(this, node, parent, data);
    this.frames.set(id, frame);
    this.agenda.add({ frame: id, hook: 'start' });
    return frame;
  }

  end(frame: Frame, outcome: 'completed' | 'cancelled'): void {
    const { parent, node, data } = frame;
    if (!parent) {
      this.finish(data.ranToEnd ? 'completed' : outcome);
      return;
    }

    if (outcome === 'completed') this.noteRecovery(frame);
    if (data.since !== undefined) {
      const duration = this.environment.now() - data.since;
      const type = outcome === 'completed' ? 'activity.completed' : 'activity.cancelled';
      this.environment.observe(type, node.name, undefined, duration);
    }
    this.frames.delete(data.id);
    parent.children.delete(frame);
    this.forgetFaults(frame);
    if (data.locals) this.endedScopes.set(data.id, { locals: data.locals });
    if (parent.data.cancelling === 'self') {
      const isDone = outcome === 'completed' || data.ranToEnd === true;
      const isLast = parent.node.activity.endsWith?.(parent, node.slot) === true;
      parent.data.ranToEnd = parent.data.ranToEnd !== false && isDone && isLast;
    }

    if (!parent.data.cancelling) this.agenda.add({ frame: parent.data.id, hook: 'child', role: node.role });
    else if (parent.children.size === 0) this.agenda.add({ frame: parent.data.id, hook: 'drain' });
  }

  /** Ends the instance where it stands, and its children with it. No handler runs. */
  finish(ending: Ending, reason?: string): void {
    this.ending = ending;
    this.reason = reason;
    this.unhandledFaults = [];
    for (const { data } of this.frames.values()) {
      const child = unfinishedChildOf(data);
      if (child) this.childRequests.end(child.id, 'terminate');
    }
    this.frames.clear();
    this.environment.observe(`instance.${ending}`, undefined, reason === undefined ? undefined : { reason });
  }

  cancel(frame: Frame): void {
    if (frame.data.cancelling === 'self') return;
    if (frame.children.size === 0 || frame.data.cancelling) frame.data.ranToEnd = false;
    frame.data.cancelling = 'self';
    this.cancelChildren(frame);
  }

  cancelChildren(frame: Frame): void {
    frame.data.cancelling ??= 'children';
    frame.data.wait = undefined;
    this.forgetFaults(frame);

    if (frame.children.size === 0) this.agenda.add({ frame: frame.data.id, hook: 'drain' });
    for (const child of frame.children)
      if (!child.data.shielded || (isCatch(child) && isWaiting(child))) this.cancel(child);
  }

  /** A catch that a cancel has been waiting for is cancelled now that something in it waits. */
  noteWait(frame: Frame): void {
    const isReached = (outer: Frame): boolean => isCatch(outer) && outer.parent?.data.cancelling === 'self';
    const handler = frame.closest((outer) => isReached(outer) || (outer.data.shielded === true && !isCatch(outer)));
    if (handler && isReached(handler)) this.cancel(handler);
  }

  /** Tries again what failed, and nothing else. */
  retryFaulted(): void {
    for (const { task } of this.unhandledFaults.splice(0)) {
      const frame = this.frames.get(task.frame);
      if (frame) frame.data.recovering = true;
      this.agenda.add(task);
    }
  }

  /** Hands a message to the receive that waits for it, and opens that receive's zone. */
  accept(frame: Frame, { request, seed, caller }: Message): Zone {
    const zone = this.openZone(frame, seed);
    this.attempt(frame, { frame: frame.data.id, hook: 'start' }, () =>
      frame.node.activity.receiver?.accept(frame, request, caller),
    );
    return zone;
  }

  openZone(frame: Frame, seed: string): Zone {
    frame.data.wait = undefined;
    this.zone = new Zone(frame, seed, this.nextFrame);
    return this.zone;
  }

  closeZone(reply?: unknown): void {
    if (this.zone) this.zone.outcome = { kind: 'closed', reply };
    this.zone = undefined;
  }

  failZone(fault: FaultInfo): void {
    if (this.zone) this.zone.outcome = { kind: 'failed', fault };
  }

  /** The store has refused a key. Returns false if the activity that gave it has already ended. */
  refuseKey({ name, value }: Key): boolean {
    const refused = this.unsavedKeys.find((key) => key.name === name && key.value === value);
    const frame = refused && this.frames.get(refused.frame);
    if (!frame?.data.wait) return false;

    this.unsavedKeys = this.unsavedKeys.filter((key) => key !== refused);
    delete frame.closest(({ data }) => data.keys?.[name] === value)?.data.keys?.[name];
    frame.data.wait = undefined;
    const fault = new Fault('duplicate-key', `Another instance has the key ${name} = ${value}.`);
    raise(frame, fault, { frame: frame.data.id, hook: 'start' });
    return true;
  }

  /** Only here may a slice end. Running an empty slot counts too, or a loop of those would never let go. */
  private isStartNext(): boolean {
    const task = this.agenda.peek();
    if (task?.hook !== 'child') return task?.hook === 'start';
    return this.frames.get(task.frame)?.node.children.has(task.role) === false;
  }

  private forgetFaults(frame: Frame): void {
    if (this.unhandledFaults.length > 0)
      this.unhandledFaults = this.unhandledFaults.filter(({ task }) => task.frame !== frame.data.id);
  }

  private perform(frame: Frame, task: Task): void {
    const { activity, name } = frame.node;
    // Whatever else was still to come for a frame is void once it cancels.
    if (frame.data.cancelling && task.hook !== 'drain') return;

    if (task.hook === 'drain') this.drain(frame);
    else if (task.hook === 'start') {
      frame.data.since = this.environment.now();
      if (frame.parent) this.environment.observe('activity.started', name);
      if (frame.data.movingTo) goTowards(frame, frame.data.movingTo);
      else activity.start(frame);
    } else if (task.hook === 'child' && activity.childCompleted)
      activity.childCompleted(frame, slotOf(frame, task.role));
    else if (task.hook === 'wake' && activity.wake) activity.wake(frame);
    else frame.complete();

    // A step has only become ready. It recovers when it completes.
    if (!activity.work) this.noteRecovery(frame);
  }

  private noteRecovery({ data }: Frame): void {
    if (!data.recovering) return;
    data.recovering = undefined;
    this.environment.observe('instance.recovered', data.activity);
  }

  private drain(frame: Frame): void {
    const { activity } = frame.node;
    if (frame.children.size > 0 || frame.data.wait || !frame.data.cancelling) return;

    if (frame.data.cancelling === 'self') {
      if (frame.data.since !== undefined) activity.unwind?.(frame);
      if (frame.children.size === 0 && !frame.data.wait) this.end(frame, 'cancelled');
    } else if (this.zone?.leaving && frame === this.zone.frame) {
      this.failZone(this.zone.leaving);
    } else {
      frame.data.cancelling = undefined;
      if (frame.data.movingTo) goTowards(frame, frame.data.movingTo);
      else if (activity.childrenCancelled) activity.childrenCancelled(frame);
      else frame.complete();
    }
  }
}

function isCatch({ node }: Frame): boolean {
  return node.slot.kind === 'catch';
}

/** Whether it waits for a message, a timer or a child, outside the handlers that run to their end. */
function isWaiting({ data: { wait }, children }: Frame): boolean {
  if (wait) return !NEEDS_HOST[wait.kind];
  return [...children].some((child) => (!child.data.shielded || isCatch(child)) && isWaiting(child));
}

/** The role may be none of the frame's own: a settlement runs under whatever asked for it, and an edit may have removed a slot. */
function slotOf({ node }: Frame, role: string): Slot {
  return node.slots.get(role) ?? { kind: 'handler' };
}
