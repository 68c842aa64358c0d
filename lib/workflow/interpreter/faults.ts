import { describeFault, type FaultInfo } from '../values/fault.ts';
import { scrub } from '../values/sensitive.ts';
import { assertStorable } from '../values/storable.ts';
import type { Frame } from './frame.ts';
import type { Task } from './snapshot.ts';

const LONGEST_TEXT = 4000;

/** Carries a fault that was caught before, so that it keeps its origin. */
export class Rethrown {
  readonly fault: FaultInfo;

  constructor(fault: FaultInfo) {
    this.fault = fault;
  }
}

/**
 * Looks for a handler before anything unwinds. So when there is none the instance still stands at
 * the failed activity, and can go on from there.
 */
export function raise(origin: Frame, thrown: unknown, retry: Task): void {
  const { execution } = origin;
  const { zone, surroundings } = execution;
  const fault = faultOf(origin, thrown);
  surroundings.observe('activity.faulted', origin.node.name, withoutData(fault));

  const stop = origin.closest(
    (frame) =>
      frame === zone?.frame ||
      frame.data.cancelling !== undefined ||
      (frame !== origin && frame.node.activity.catches?.(frame, fault) === true),
  );

  if (stop && !stop.data.cancelling) {
    if (zone && stop === zone.frame) zone.leaving = fault;
    unshield(origin, stop);
    execution.cancelChildren(stop);
    return;
  }

  if (zone) {
    execution.failZone(fault);
    return;
  }

  // A fault that met a cancelling frame came from a handler. Going on would leave the clean-up half done.
  const policy = stop ? 'suspend' : surroundings.faultPolicy();
  surroundings.observe('instance.faulted', fault.activity, { ...withoutData(fault), policy });
  if (policy === 'suspend') {
    execution.stalls.push({ task: retry, fault });
  } else if (policy === 'terminate') {
    execution.finish('terminated', fault.message);
  } else {
    unshield(origin, execution.root);
    execution.cancel(execution.root);
  }
}

export function faultOf(origin: Frame, thrown: unknown): FaultInfo {
  if (thrown instanceof Rethrown) return thrown.fault;

  const fault = describeFault(thrown, origin.node.name);
  try {
    assertStorable(`The data of the fault ${fault.code}`, fault.data);
  } catch (unstorable) {
    return describeFault(unstorable, origin.node.name);
  }

  return { ...fault, message: cleanText(origin, fault.message), stack: fault.stack && cleanText(origin, fault.stack) };
}

/** An author's text as it may be saved and shown: of bounded size, and quoting no sensitive value. */
export function cleanText(frame: Frame, text: string): string {
  const { variables, definition } = frame.execution;
  return scrub(text, [frame.context(), variables, frame.data.state], definition.sensitive).slice(0, LONGEST_TEXT);
}

export function withoutData({ code, message, stack }: FaultInfo): Omit<FaultInfo, 'activity' | 'data'> {
  return { code, message, stack };
}

/** A handler that a fault leaves cannot run to its end, so it is cancelled like anything else. */
function unshield(origin: Frame, handler: Frame): void {
  for (let frame: Frame | undefined = origin; frame && frame !== handler; frame = frame.parent) {
    frame.data.shielded = undefined;
  }
}
