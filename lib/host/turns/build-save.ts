// A save is built here, from its inputs alone. Nothing in this file changes anything.
import type { Command } from '../../persistence/contract/commands.ts';
import type { Effect } from '../../persistence/contract/effects.ts';
import type { InstanceSummary, Suspension } from '../../persistence/contract/instance.ts';
import type { Save } from '../../persistence/contract/store.ts';
import type { Execution } from '../../workflow/interpreter/execution.ts';
import type { Variables } from '../../workflow/interpreter/snapshot.ts';
import { type FaultInfo, reportOf } from '../../workflow/values/fault.ts';
import { readableKey } from '../../workflow/values/key.ts';
import { toMaskedJson } from '../../workflow/values/masking.ts';
import { scrub } from '../../workflow/values/scrub.ts';

const LONGEST_TITLE = 200;

/** What a turn asks of a save, besides storing the instance as it stands. */
export interface SaveIntent extends Pick<Save, 'keepsClaim' | 'answer'> {
  /** Suspends the instance for this fault. */
  readonly fault?: FaultInfo | undefined;
  /** Writes the state whole, so that no earlier value stays in the store. */
  readonly isWhole?: boolean;
  /** Resumes the instance in the same commit. */
  readonly resume?: Omit<Command, 'name' | 'at'> | undefined;
}

export function buildSave(
  claim: Pick<Save, 'id' | 'token' | 'revision' | 'crashes' | 'inboxReadTo'> & {
    readonly inbox: { readonly canRead: boolean };
  },
  execution: Execution,
  { keepsClaim, answer, fault }: SaveIntent,
  { state, change, dropsChanges }: Pick<Save, 'state' | 'change' | 'dropsChanges'>,
  effects: readonly Effect[],
  now: number,
): Save {
  const { definition } = execution;
  const status = statusOf(execution, keepsClaim);
  const isDue = keepsClaim || status === 'active' || (claim.inbox.canRead && !execution.ending);
  const promoted = pickVariables(execution.variables, definition.promoted);
  return {
    id: claim.id,
    service: definition.name,
    version: definition.version,
    token: claim.token,
    revision: claim.revision,
    status,
    state,
    change,
    dropsChanges,
    // An active instance is due at once, so that another host takes it over should this one die.
    wakeAt: isDue ? now : execution.earliestTimer,
    keepsClaim,
    answer,
    suspension: fault && suspensionOf(fault, now),
    cancelling: execution.isCancelling,
    waiting: execution.standingActivities(),
    inboxReadTo: claim.inboxReadTo,
    // A step that crashes its hosts must not lose its count by waiting for a limit in between.
    crashes: keepsClaim || (claim.crashes > 0 && execution.isQueued) ? claim.crashes : 0,
    promoted: promoted && (toMaskedJson(promoted, definition.sensitive) as InstanceSummary['promoted']),
    title: titleOf(execution),
    newKeys: execution.unsavedKeys(),
    reason: execution.reason,
    effects: effects.length > 0 ? effects : undefined,
  };
}

export function statusOf(execution: Execution, keepsClaim: boolean): Save['status'] {
  return execution.ending ?? (keepsClaim || execution.hasWork ? 'active' : 'idle');
}

export function pickVariables(variables: Variables, names: readonly string[]): Variables | undefined {
  return names.length === 0 ? undefined : Object.fromEntries(names.map((name) => [name, variables[name]]));
}

/** A title is no reason to fail a save. Its function may well throw while its variables are still unset. */
function titleOf({ definition, variables, firstKey }: Execution): string | undefined {
  let written: unknown;
  try {
    written = definition.title?.({ vars: variables });
  } catch {
    written = undefined;
  }
  const title = typeof written === 'string' && scrub(written, variables, definition.sensitive).trim();
  return (title || (firstKey && readableKey(firstKey)))?.slice(0, LONGEST_TITLE).toWellFormed();
}

function suspensionOf(fault: FaultInfo, at: number): Suspension {
  const { code, message } = reportOf(fault);
  return { cause: 'fault', code, reason: message, activity: fault.activity, at };
}
