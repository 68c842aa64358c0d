import type { Execution } from './execution.ts';
import type { Frame } from './frame.ts';
import type { HeldMessage, Message, Wait } from './snapshot.ts';
import type { Zone } from './zone.ts';

export interface Timer {
  readonly frame: Frame;
  readonly due: number;
}

/** In tree order. */
export function framesWaitingFor(execution: Execution, wait: Wait): Frame[] {
  const frames: Frame[] = [];
  for (const frame of execution.frames.values()) if (frame.data.wait === wait) frames.push(frame);
  return frames.sort((a, b) => a.node.order - b.node.order);
}

/** Earliest first. */
export function timersOf(execution: Execution): Timer[] {
  const timers: Timer[] = [];
  for (const frame of execution.frames.values()) {
    if (typeof frame.data.wait === 'number') timers.push({ frame, due: frame.data.wait });
  }
  return timers.sort((a, b) => a.due - b.due);
}

/** Fires those that are due, in time order. */
export function fireTimers(execution: Execution, now: number): void {
  for (const { frame, due } of timersOf(execution)) {
    if (due > now || due > heldHorizon(execution) || execution.ending || execution.stalls.length > 0) return;
    if (frame.data.wait !== due) continue;
    execution.wake(frame);
    execution.advance();
  }
}

/** When `fireTimers` will next have something to do. */
export function nextTimer(execution: Execution): number | undefined {
  const due = timersOf(execution)[0]?.due;
  return due !== undefined && due <= heldHorizon(execution) ? due : undefined;
}

/** A held message goes before any later timer, even if a step must end before it can be received. */
function heldHorizon(execution: Execution): number {
  const [oldest] = execution.held;
  if (!oldest) return Number.POSITIVE_INFINITY;
  return isRunnable(execution) ? oldest.at : (nextHeldMessage(execution)?.message.at ?? Number.POSITIVE_INFINITY);
}

/** The names of the activities that it waits at, runs or has failed at, each once. */
export function standingActivities(execution: Execution): string[] {
  const names = new Set<string>();
  for (const { fault } of execution.stalls) names.add(fault.activity);
  for (const { data } of execution.frames.values()) if (data.wait !== undefined) names.add(data.activity);
  return [...names];
}

export function awaitedOperations(execution: Execution): string[] {
  const receives = framesWaitingFor(execution, 'message');
  return [...new Set(receives.flatMap(({ node }) => node.activity.inbox?.operation ?? []))];
}

/** The receive that takes this message. Ties go to tree order. */
export function receiverOf(execution: Execution, message: Message, isNew = false): Frame | undefined {
  return framesWaitingFor(execution, 'message').find((frame) => {
    const { inbox } = frame.node.activity;
    if (inbox?.operation !== message.operation) return false;
    if (isNew) return inbox.createsInstance;
    return inbox.keysOf(message.request, execution.definition).some((key) => frame.holdsKey(key));
  });
}

/** The oldest held message that a receive now waits for. */
export function nextHeldMessage(execution: Execution): { message: HeldMessage; frame: Frame } | undefined {
  for (const message of execution.held) {
    const frame = receiverOf(execution, message);
    if (frame) return { message, frame };
  }
  return undefined;
}

export function deliver(frame: Frame, { request, seed, caller }: Message): Zone {
  const { execution } = frame;
  const zone = execution.openZone(frame, seed);
  execution.attempt(frame, { frame: frame.data.id, hook: 'start' }, () =>
    frame.node.activity.inbox?.accept(frame, request, caller),
  );
  return zone;
}

/** Whether anything can go on without a message or a timer. */
export function hasWork(execution: Execution): boolean {
  return !execution.ending && (isRunnable(execution) || nextHeldMessage(execution) !== undefined);
}

function isRunnable(execution: Execution): boolean {
  if (!execution.agenda.isEmpty || execution.stalls.length > 0) return true;
  for (const { data } of execution.frames.values()) {
    if (data.wait === 'step' || data.wait === 'save' || data.wait === 'zone') return true;
  }
  return false;
}
