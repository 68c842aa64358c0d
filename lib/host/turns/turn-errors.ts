// What can go wrong with a turn that no activity is to blame for.
import type { Log } from '../../log.ts';
import type { Suspension } from '../../persistence/contract/instance.ts';
import { StoreError } from '../../persistence/contract/store.ts';
import type { Recorder } from '../../tracking/recorder.ts';
import { type FaultInfo, reportOf } from '../../workflow/values/fault.ts';
import type { TurnContext } from './turn-context.ts';

/** The store has gone away in a save, which may or may not have been committed, or in a transaction step. Nothing is wrong with the instance. */
export class SaveInDoubt extends Error {
  override readonly name: string = 'SaveInDoubt';
}

/** An instance that was running in so many crashes, and has finished no step in between, is a suspect. */
export const CRASHES_TO_SUSPECT = 3;

/** An instance that so many hosts have died with is suspended. `scheduling/crash-quarantine.ts` finds most far sooner. */
export const CRASHES_TO_SUSPEND = 32;

/** The same for an instance that was only ever serving a call, since those are never held back for a trial. */
export const CRASHES_IN_CALLS_TO_SUSPEND = 4;

export class HostCrash extends Error {
  override readonly name: string = 'host-crash';
  override readonly message: string = 'Its host died each time that it ran, also when it ran alone.';
}

export class StateTooLarge extends StoreError {
  override readonly name: string = 'state-too-large';
  override readonly message: string =
    'The state needs more memory than this host has. Give hosts a larger heap, or keep large data outside the instance.';
}

export class UnreadableState extends Error {
  override readonly name: string = 'unreadable-state';

  constructor(cause: unknown) {
    super(`Its stored state cannot be loaded. ${cause instanceof Error ? cause.message : cause}`);
  }
}

/** The suspension of an instance that is released as it was last saved. It is put on record too. */
export function suspensionFor(recorder: Recorder, { name: code, message }: Error): Suspension {
  recorder.add('instance.faulted', undefined, { code, message });
  recorder.add('instance.suspended', undefined, { cause: 'fault' });
  return { cause: 'fault', code, reason: message };
}

export function logFault(log: Log, { service, recorder }: TurnContext, fault: FaultInfo, consequence: string): void {
  const { code, message } = reportOf(fault);
  log.warn(
    { service: service.name, instance: recorder.instanceId, activity: fault.activity, code },
    `${consequence} ${message}`,
  );
}
