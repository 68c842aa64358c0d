import type { z } from 'zod';
import { move } from '../change/move.ts';
import type { MovePlan } from '../change/move-plan.ts';
import { skip } from '../change/skip.ts';
import type { Definition } from '../definition/definition.ts';
import type { FaultInfo } from '../values/fault.ts';
import type { Key } from '../values/key.ts';
import type { ChildRequests } from './children.ts';
import type { Ending, ExecutionEnvironment } from './environment.ts';
import { Rethrown, raise } from './faults.ts';
import { Inbox } from './inbox.ts';
import { Interpreter } from './interpreter.ts';
import { type LimitWait, limitWaitsOf, placeOf, savedPlaceOf } from './limit-waits.ts';
import { ReadyStep, type StepOutcome } from './ready-step.ts';
import { type Message, type Snapshot, standingActivitiesOf, type Variables } from './snapshot.ts';
import { type OpenedTask, openTaskOf } from './tasks.ts';
import type { Wait } from './wait.ts';
import { framesWaitingFor, isAtRest, isRunnable, receiverAmong, timersOf } from './waiting.ts';
import type { OpenZone } from './zone.ts';

/** A zone is never saved, so nothing else could stop one that loops. */
const MOST_ACTIVITIES_IN_ZONE = 100_000;

/** The same for a loop that starts no activity. It takes far more slices than those activities would. */
const MOST_SLICES_IN_ZONE = 200;

/** One instance in memory, as its host sees it. The host says what has happened, and asks what is to be done. */
export class Execution {
  readonly definition: Definition;
  readonly inbox: Inbox;
  private readonly interpreter: Interpreter;

  /** Without a snapshot, a new instance. */
  constructor(definition: Definition, environment: ExecutionEnvironment, snapshot?: Snapshot) {
    this.definition = definition;
    this.interpreter = new Interpreter(definition, environment, snapshot);
    this.inbox = new Inbox(this.interpreter, snapshot?.held);
  }

  // Where it stands

  get variables(): Variables {
    return this.interpreter.variables;
  }

  get ending(): Ending | undefined {
    return this.interpreter.ending;
  }

  /** The reason given, if it was terminated. */
  get reason(): string | undefined {
    return this.interpreter.reason;
  }

  get isCancelling(): boolean {
    return this.interpreter.root.data.cancelling === 'self';
  }

  /** The first fault that nothing has caught. */
  get unhandledFault(): FaultInfo | undefined {
    return this.interpreter.unhandledFaults[0]?.fault;
  }

  /** Whether `advance` has more to do. It stops after a slice, so that other work gets the thread. */
  get canAdvance(): boolean {
    return !this.interpreter.agenda.isEmpty;
  }

  /** Whether anything can go on without a new message, a timer or a permit. */
  get hasWork(): boolean {
    const { interpreter } = this;
    return !interpreter.ending && (isRunnable(interpreter) || this.inbox.hasWork);
  }

  /** Whether it waits only for what comes from outside: messages, answers, delays and children at work. */
  get isAtRest(): boolean {
    return isAtRest(this.interpreter);
  }

  isWaitingFor(kind: Wait['kind']): boolean {
    for (const { data } of this.interpreter.frames.values()) if (data.wait?.kind === kind) return true;
    return false;
  }

  standingActivities(): string[] {
    const { frames, unhandledFaults } = this.interpreter;
    return standingActivitiesOf({ frames: Array.from(frames.values(), ({ data }) => data), unhandledFaults });
  }

  // Going on

  /** Runs until every activity waits, or for one slice. */
  advance(): void {
    const { interpreter } = this;
    interpreter.advance();
    const { zone } = interpreter;
    if (!zone || zone.outcome) return;
    if (interpreter.nextFrame - zone.firstFrame <= MOST_ACTIVITIES_IN_ZONE && zone.slices <= MOST_SLICES_IN_ZONE)
      return;
    const message = 'A no-persist zone has run 100,000 activities without ending.';
    interpreter.failZone({ code: 'endless-zone', message, activity: zone.frame.node.name });
  }

  /** For a zone with no step running and nothing to advance. It has come to a wait, which only a save could outlast. */
  failStalledZone(): void {
    const { zone } = this.interpreter;
    if (!zone || zone.outcome) return;
    const waiting = [...this.interpreter.frames.values()].find((frame) => frame.data.wait && zone.contains(frame));
    const activity = (waiting ?? zone.frame).node.name;
    const message = `"${activity}" has to wait, but runs in the no-persist zone of "${zone.frame.node.name}".`;
    this.interpreter.failZone({ code: 'wait-in-zone', message, activity });
  }

  get isInZone(): boolean {
    return this.interpreter.zone !== undefined;
  }

  /** Ends the open zone with a fault that no activity inside it can catch. */
  failZone(fault: FaultInfo): void {
    this.interpreter.failZone(fault);
  }

  cancel(): void {
    this.interpreter.cancel(this.interpreter.root);
  }

  /** Tries again what has failed, and nothing else. */
  retryFaulted(): void {
    this.interpreter.retryFaulted();
  }

  assign(changes: Variables): void {
    this.interpreter.root.assign(changes);
  }

  // Steps

  /** In tree order, without those that are running. While a zone is open, only its own. */
  readySteps(running: { has(id: number): boolean }): ReadyStep[] {
    const { zone } = this.interpreter;
    const steps: ReadyStep[] = [];
    for (const frame of framesWaitingFor(this.interpreter, 'step')) {
      const { work } = frame.node.activity;
      if (work && !running.has(frame.data.id) && (zone?.contains(frame) ?? true))
        steps.push(new ReadyStep(frame, work));
    }
    return steps;
  }

  /** False once the step has been cancelled. */
  awaitsStep(id: number): boolean {
    return this.interpreter.frames.get(id)?.data.wait?.kind === 'step';
  }

  /** Returns whether the step has completed. One that has returned may still fault, over what it returned. */
  endStep(id: number, outcome: StepOutcome): boolean {
    const frame = this.interpreter.frames.get(id);
    const work = frame?.node.activity.work;
    if (!work || !this.awaitsStep(id)) return false;
    frame.data.wait = undefined;
    this.interpreter.hasUnsavedStep ||= !this.isInZone;
    let hasCompleted = false;
    this.interpreter.attempt(frame, { frame: id, hook: 'wake' }, () => {
      if (outcome.kind === 'threw') return work.failed(frame, outcome.error);
      work.succeeded(frame, outcome.result, outcome.reads);
      hasCompleted = true;
    });
    this.advance();
    return hasCompleted;
  }

  /** The ids of the steps that were marked at the last save. */
  begunSteps(): number[] {
    if (!this.definition.hasCompensables) return [];
    return framesWaitingFor(this.interpreter, 'step').flatMap(({ data }) => (data.begun ? data.id : []));
  }

  /** Marks the steps whose effect a cancel would have to undo. A transaction step has none until it is saved. */
  markBegunSteps(mayBegin: (id: number) => boolean): void {
    if (!this.definition.hasCompensables) return;
    for (const { data, node } of this.interpreter.frames.values()) {
      const isUndoable = node.isInCompensable && data.wait?.kind === 'step' && !node.activity.work?.isTransaction;
      data.begun = (isUndoable && mayBegin(data.id)) || undefined;
    }
  }

  limitWaits(): LimitWait[] {
    if (this.definition.limits.length === 0) return [];
    return limitWaitsOf(Array.from(this.interpreter.frames.values(), placeOf));
  }

  /** Whether any step is in a limit's queue, or was when it was saved. */
  get isQueued(): boolean {
    for (const frame of this.interpreter.frames.values()) if (placeOf(frame) ?? savedPlaceOf(frame.data)) return true;
    return false;
  }

  // Timers

  get earliestTimer(): number | undefined {
    return timersOf(this.interpreter)[0]?.due;
  }

  /** When `fireTimers` will next have something to do. */
  get nextTimer(): number | undefined {
    const due = this.earliestTimer;
    return due !== undefined && due <= this.inbox.timerHorizon ? due : undefined;
  }

  /** Lets the children's reports and the timers that are due by `now` take effect, as far as no message comes first. */
  catchUp(now: number): void {
    this.inbox.settle();
    this.inbox.takeReports();
    this.fireTimers(now);
  }

  /** Fires those that are due, in time order. */
  fireTimers(now: number): void {
    const { interpreter } = this;
    for (const { frame, due } of timersOf(interpreter)) {
      if (due > now || due > this.inbox.timerHorizon || interpreter.ending || this.unhandledFault) return;
      // An earlier timer may have withdrawn this one.
      if (frame.data.wait?.kind !== 'timer' || frame.data.wait.due !== due) continue;
      interpreter.wake(frame);
      interpreter.advance();
    }
  }

  /** Makes a frame's timer due by `now`. Returns its activity's name, or nothing if there is no such timer. */
  bringTimerForward(frameId: number, now: number): string | undefined {
    const data = this.interpreter.frames.get(frameId)?.data;
    if (data?.wait?.kind !== 'timer') return undefined;
    data.wait = { kind: 'timer', due: Math.min(data.wait.due, now) };
    return data.activity;
  }

  // Messages

  awaitedOperations(): string[] {
    const receives = framesWaitingFor(this.interpreter, 'message');
    return [...new Set(receives.flatMap(({ node }) => node.activity.receiver?.operation ?? []))];
  }

  /** Hands the message to the receive that waits for it, if there is one, and opens that receive's zone. */
  deliver(message: Message, isNew: boolean): OpenZone | undefined {
    const frame = receiverAmong(framesWaitingFor(this.interpreter, 'message'), message, isNew);
    return frame && this.interpreter.accept(frame, message);
  }

  // Tasks

  /** By id, the schema of each open task's answer. */
  openTasks(): Map<string, z.ZodType> {
    const tasks = new Map<string, z.ZodType>();
    for (const { data, node } of this.interpreter.frames.values()) {
      const id = openTaskOf(data);
      if (id !== undefined && node.activity.answer) tasks.set(id, node.activity.answer);
    }
    return tasks;
  }

  /** Those that have been opened since the last save, also if they are no longer open. */
  unsavedTasks(): readonly OpenedTask[] {
    return this.interpreter.unsavedTasks;
  }

  /** Hands an answer to an open task, and opens that task's zone. */
  answerTask(id: string, given: { answer: unknown; by: string }, seed: string): { zone: OpenZone; activity: string } {
    const frame = framesWaitingFor(this.interpreter, 'task').find(({ data }) => openTaskOf(data) === id);
    if (!frame) throw new Error(`The task ${id} is not open.`);
    const zone = this.interpreter.openZone(frame, seed);
    frame.data.given = { ...frame.data.given, ...given };
    frame.run('handle');
    return { zone, activity: frame.node.name };
  }

  // No-persist scopes

  /** Opens the zone of the first `noPersist` that waits for one. */
  enterScope(): { zone: OpenZone; scopeId: number } | undefined {
    const { interpreter } = this;
    const [scope] = framesWaitingFor(interpreter, 'zone');
    if (!scope) return undefined;
    const zone = interpreter.openZone(scope, `${interpreter.environment.instanceId}:${scope.data.id}`);
    interpreter.wake(scope);
    return { zone, scopeId: scope.data.id };
  }

  /** For an instance that has gone back to before the scope: raises there the fault that ended its zone. */
  failScope(scopeId: number, fault: FaultInfo): void {
    const frame = this.interpreter.frames.get(scopeId);
    if (!frame) return;
    frame.data.wait = undefined;
    raise(frame, new Rethrown(fault), { frame: scopeId, hook: 'start' });
  }

  // Repairs. Each throws an `Incompatibility` if it cannot be done safely.

  skip(activity: string, changes: Variables): number {
    return skip(this.interpreter, activity, changes);
  }

  move(to: string): MovePlan {
    return move(this.interpreter, to);
  }

  // Saving

  /** `shape` is the id of its definition's. The result is no copy, so it must be stored at once. */
  snapshot(shape: string): Snapshot {
    return this.interpreter.snapshot(shape);
  }

  /** The value of the first key that the whole instance has been given. */
  get firstKey(): string | undefined {
    return Object.values(this.interpreter.root.data.keys ?? {})[0];
  }

  /** The keys that lead to its receives now. */
  keys(): Key[] {
    const keys: Key[] = [];
    for (const { data } of this.interpreter.frames.values()) {
      if (data.keys) for (const [name, value] of Object.entries(data.keys)) keys.push({ name, value });
    }
    return keys;
  }

  /** The keys given since the last save, each once. */
  unsavedKeys(): Key[] {
    const keys = this.interpreter.unsavedKeys.map(({ name, value }) => ({ name, value }));
    return keys.length < 2 ? keys : [...new Map(keys.map((key) => [`${key.name}\n${key.value}`, key])).values()];
  }

  unsavedChildRequests(): ChildRequests | undefined {
    return this.interpreter.unsavedChildRequests;
  }

  markSaved(): void {
    this.interpreter.hasUnsavedStep = false;
    this.interpreter.unsavedKeys = [];
    this.interpreter.unsavedTasks.length = 0;
    this.interpreter.unsavedChildRequests = undefined;
    this.inbox.changes = undefined;
  }

  /** The store has refused a key, which faults the activity that gave it. Returns false if that has already ended. */
  refuseKey(key: Key): boolean {
    return this.interpreter.refuseKey(key);
  }

  /** Lets go on what was waiting for a save. */
  endSaveWaits(): void {
    for (const frame of framesWaitingFor(this.interpreter, 'save')) this.interpreter.wake(frame);
  }
}
