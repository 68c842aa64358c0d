import { timeOfId } from '../../db/ids.ts';
import type { Entry } from '../../tracking/entry.ts';
import type { TrackingRecord } from '../../tracking/record.ts';
import type { Execution } from '../../workflow/interpreter/execution.ts';
import { pickVariables, type SaveIntent, statusOf } from './build-save.ts';
import type { TurnContext } from './turn-context.ts';

interface Saving {
  readonly id: string;
  readonly context: TurnContext;
  readonly execution: Execution;
  readonly isUnstarted: boolean;
  readonly suspendRequested: boolean;
}

/** The records of the work since the last save, between those that tell of this save itself. */
export function entriesOfSave(
  { id, context: { service, recorder }, execution, isUnstarted, suspendRequested }: Saving,
  { keepsClaim, fault }: SaveIntent,
  records: readonly TrackingRecord[],
): Entry[] {
  const isIdle = recorder.wants('instance.idle') && !suspendRequested && statusOf(execution, keepsClaim) === 'idle';
  return recorder.entries(pickVariables(execution.variables, service.settings.trackedVariables), {
    opening: isUnstarted && recorder.wants('instance.started') ? [{ type: 'instance.started', at: timeOfId(id) }] : [],
    closing: records.concat(
      fault ? recorder.make('instance.suspended', fault.activity, { cause: 'fault' }) : [],
      isIdle ? recorder.make('instance.idle') : [],
    ),
  });
}
