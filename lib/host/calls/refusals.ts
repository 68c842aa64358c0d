// The refusals that take some wording, or are given in more than one place.
import { CallError, DECLARED_FAULT, refusal } from '../../wire/call-error.ts';
import type { Operation } from '../../workflow/typing.ts';
import type { FaultInfo } from '../../workflow/values/fault.ts';

export function busyTooLong(): CallError {
  return refusal('throttled', 'The instance has been busy for too long. The call has changed nothing; try again.');
}

export function outOfMemory(): CallError {
  return refusal('throttled', 'The service is using all the memory that it may on this host. Try again shortly.');
}

export function callFailed(): CallError {
  return refusal('workflow-fault', 'The call has failed, and has changed nothing. Its operators can see why.');
}

export function suspended(id: string): CallError {
  return refusal(
    'instance-suspended',
    'The instance is suspended. It takes calls again once an operator resumes it.',
    id,
  );
}

export function versionUnavailable(name: string, version: number | string, id?: string): CallError {
  return refusal('version-unavailable', `This host does not have version ${version} of ${name}. Another may.`, id);
}

export function otherShape(name: string, id?: string): CallError {
  return refusal(
    'version-unavailable',
    `This host does not have the edit of ${name} that this needs. Another may.`,
    id,
  );
}

export function notFound(name: string, isPersistent: boolean): CallError {
  const hint = isPersistent
    ? ''
    : ' Persistence is off for this service, so an instance lives only in the host that started it, and ends with that process.';
  return refusal('instance-not-found', `No instance of ${name} has this key.${hint}`);
}

export function notAwaited(operation: string, awaited: readonly string[]): CallError {
  const otherKey = awaited.includes(operation) ? ', with another key' : '';
  return refusal(
    'operation-not-available',
    `The instance does not wait for this ${operation}. It waits for ${awaited.join(' or ') || 'a timer, a task or a child'}${otherKey}.`,
  );
}

export function notAtRest(operation: string): CallError {
  return refusal(
    'throttled',
    `The instance is still at work, and does not wait for ${operation} yet. Try again shortly.`,
  );
}

export function inboxFull(isSuspended: boolean): CallError {
  const detail =
    "The instance's inbox is full. It has room again once the instance takes a message, or an operator discards one.";
  return refusal(isSuspended ? 'instance-suspended' : 'throttled', detail);
}

/** An operator who sends a message in a caller's place names the instance, and the message's key must lead to that one. */
export function assertIntendedInstance({ instanceId }: { instanceId?: string }, foundId: string): void {
  if (instanceId !== undefined && instanceId !== foundId)
    throw refusal('invalid-message', "The message's key leads to another instance.", foundId);
}

/** What the caller is told of a fault that the operation declares. Of any other it is told nothing. */
export function declaredFault(
  operation: Operation | undefined,
  { code, message, data }: FaultInfo,
): CallError | undefined {
  const declared = operation?.faults?.[code]?.safeEncode(data ?? {});
  return declared?.success
    ? new CallError({ status: DECLARED_FAULT, code, detail: message, data: declared.data })
    : undefined;
}
