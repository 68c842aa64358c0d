import type { Log } from '../../log.ts';
import { isFinished } from '../../persistence/contract/instance.ts';
import type { InstanceStore, LastSave } from '../../persistence/contract/store.ts';
import { encodeReply } from '../../workflow/definition/reply.ts';
import { variablesOf } from '../../workflow/interpreter/snapshot.ts';
import { readIfPossible } from '../../workflow/interpreter/state-format.ts';
import { describeFault } from '../../workflow/values/fault.ts';
import { scrubAll } from '../../workflow/values/scrub.ts';
import type { Clock } from '../clock.ts';
import type { MemoryHold } from '../services/memory.ts';
import type { StoreRouter } from '../store-router.ts';
import { LARGEST_INLINE_STATE, readStateIfRoom } from '../turns/stored-state.ts';
import type { Answer, Call } from './call.ts';
import type { IncomingMessage } from './incoming-message.ts';
import {
  assertIntendedInstance,
  callFailed,
  declaredFault,
  notFound,
  otherShape,
  outOfMemory,
  versionUnavailable,
} from './refusals.ts';

export interface QueryParts {
  readonly clock: Clock;
  readonly log: Log;
  readonly stores: StoreRouter;
}

interface Found {
  readonly store: InstanceStore;
  readonly save: LastSave;
  readonly cachedState: string | undefined;
}

/**
 * Answers from the instance's last save, with no claim and no write. A name may be a query in one version and an
 * operation in another, so it resolves to nothing if the call is to be delivered after all.
 */
export async function answerQuery(
  { clock, log, stores }: QueryParts,
  call: Call,
  message: IncomingMessage,
  memory: MemoryHold,
): Promise<Answer | undefined> {
  const { service, operation, caller } = call;
  const found = await find(stores, call, message);
  if (!found && service.isStartedBy(operation)) return undefined;
  if (!found) throw notFound(service.name, service.settings.persistence);

  const { store, save, cachedState } = found;
  const { id: instanceId, version, status } = save;
  const definition = service.version(version);
  if (!definition) throw versionUnavailable(service.name, version, instanceId);
  assertIntendedInstance(call, instanceId);
  const { request } = message.for(definition);
  const query = definition.queries.get(operation);
  if (!query) return undefined;

  const state = await readStateIfRoom({ service, store }, save, cachedState, memory);
  if (state === undefined) throw outOfMemory();
  const snapshot = readIfPossible(state);
  if (!snapshot) throw callFailed();
  if (!isFinished(status) && !service.shapes.knows(snapshot, definition)) throw otherShape(service.name, instanceId);

  let vars: object = {};
  try {
    const { variables } = definition;
    vars = variables.guarded(Object.freeze({ ...variables.initial(), ...variablesOf(snapshot) }));
    const reply = query.answer({ vars, status, request, instanceId, caller, now: new Date(clock.now()) });
    return { instanceId, reply: JSON.stringify(encodeReply(definition, operation, reply) ?? null) };
  } catch (error) {
    const fault = describeFault(error, operation);
    const [code, detail] = scrubAll(
      [fault.code, fault.message] as const,
      { vars, request, data: fault.data },
      definition.sensitive,
    );
    const declared = declaredFault(query, { ...fault, message: detail });
    if (!declared)
      log.warn({ service: service.name, instance: instanceId, operation, code }, `A query has failed. ${detail}`);
    throw Object.assign(declared ?? callFailed(), { instanceId });
  }
}

/** An unfinished instance goes before one that has ended, as for any call. Of those, the latest has the highest id. */
async function find(stores: StoreRouter, { service }: Call, { keys }: IncomingMessage): Promise<Found | undefined> {
  let finished: Found | undefined;
  for (const store of stores.forKeys(service.name, keys)) {
    for (const key of keys) {
      const target = { service: service.name, key };
      const cached = service.idleInstances.find(target);
      const save = await store.read({ ...target, cached, largest: LARGEST_INLINE_STATE });
      const found = save && { store, save, cachedState: cached?.state };
      if (found && !isFinished(found.save.status)) return found;
      if (found && found.save.id > (finished?.save.id ?? '')) finished = found;
    }
  }
  return finished;
}
