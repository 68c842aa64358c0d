import { setTimeout as sleep } from 'node:timers/promises';
import { derivedId } from '../../db/ids.ts';
import type { Log } from '../../log.ts';
import type { AnswerOutcome, TaskAnswer } from '../../persistence/contract/host-requests.ts';
import { StoreError } from '../../persistence/contract/store.ts';
import type { TrackingRecord } from '../../tracking/record.ts';
import { CallError } from '../../wire/call-error.ts';
import type { Definition } from '../../workflow/definition/definition.ts';
import { parseOwn } from '../../workflow/values/defaults.ts';
import { type FaultInfo, isMeant } from '../../workflow/values/fault.ts';
import type { Json } from '../../workflow/values/masking.ts';
import { scrub, scrubAll } from '../../workflow/values/scrub.ts';
import type { Lifecycle } from '../lifecycle.ts';
import type { Scheduler } from '../scheduling/scheduler.ts';
import type { HostedService } from '../services/hosted-service.ts';
import type { HostedServices } from '../services/hosted-services.ts';
import type { MemoryHold } from '../services/memory.ts';
import type { StoreRouter } from '../store-router.ts';
import type { Tracker } from '../telemetry/tracker.ts';
import type { ClaimedInstance } from '../turns/claimed-instance.ts';
import type { Claims } from '../turns/claims.ts';
import { logFault } from '../turns/turn-errors.ts';
import type { Turns } from '../turns/turns.ts';

/** How long an answer waits for an instance that is at work. A person is watching. */
const ANSWER_TIMEOUT_MS = 15_000;
const LONGEST_PAUSE = 100;

interface AnswerParts {
  readonly log: Log;
  readonly lifecycle: Lifecycle;
  readonly stores: StoreRouter;
  readonly services: HostedServices;
  readonly claims: Claims;
  readonly turns: Turns;
  readonly tracker: Tracker;
  readonly scheduler: Pick<Scheduler, 'wakeNow'>;
}

const OUTCOME_IF_UNCLAIMED = {
  missing: 'closed',
  finished: 'closed',
  busy: 'busy',
  'no-room': 'busy',
  broken: 'suspended',
  'version-unavailable': 'unavailable',
  'other-shape': 'unavailable',
} as const;

/** Hands people's answers to their tasks. An answer is served like a request, so of two at once the claim lets one through. */
export class TaskAnswers {
  private readonly parts: AnswerParts;

  constructor(parts: AnswerParts) {
    this.parts = parts;
  }

  /** Whoever calls this has made sure that the person may answer. It rejects only if the outcome is unknown. */
  async answer(given: TaskAnswer): Promise<AnswerOutcome> {
    const { services, lifecycle, log } = this.parts;
    const service = services.get(given.service);
    if (!service?.settings.running) return { kind: 'unavailable' };

    const began = performance.now();
    const deadline = began + ANSWER_TIMEOUT_MS;
    try {
      for (let pause = 5; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
        const outcome = await service.admission.inSlot(began, deadline, () => this.attempt(service, given));
        if (outcome.kind !== 'busy' || performance.now() > deadline || lifecycle.phase !== 'serving') return outcome;
        await sleep(pause);
      }
    } catch (error) {
      if (error instanceof CallError) return { kind: 'busy' };
      log.error({ service: service.name, instance: given.instanceId, err: error }, 'An answer has failed.');
      if (error instanceof StoreError) return { kind: 'failed' };
      throw new Error('The store did not answer.');
    }
  }

  private async attempt(service: HostedService, given: TaskAnswer): Promise<AnswerOutcome> {
    const { stores, claims, scheduler } = this.parts;
    const { instanceId: id } = given;
    const store = await stores.forId(id);
    const memory = service.admission.holdMemory();
    try {
      const instance = await claims.claim({ service, store, recorder: service.recorder() }, { id }, memory);
      if (instance.kind !== 'claimed') return { kind: OUTCOME_IF_UNCLAIMED[instance.kind] };

      const { hindrance, answer } = checkAnswer(instance, given);
      if (!hindrance) return await this.serve(instance, given, answer, memory);
      await instance.release();
      if (hindrance.kind === 'busy') scheduler.wakeNow(store, { id, service: service.name });
      return hindrance;
    } finally {
      memory.release();
    }
  }

  private async serve(
    instance: ClaimedInstance,
    given: TaskAnswer,
    answer: unknown,
    memory: MemoryHold,
  ): Promise<AnswerOutcome> {
    const { turns, tracker, log } = this.parts;
    const { taskId: id, by, sentBy } = given;
    const { execution, context } = instance;
    const { definition, variables } = execution;
    instance.tasks.answered = {
      id,
      answeredBy: by,
      ...scrubAll({ answer: answer as Json }, variables, definition.sensitive),
    };

    // The same answer, sent again after a crash, gives its steps the same idempotency keys.
    const { zone, activity } = execution.answerTask(
      id,
      { answer, by },
      derivedId(id, by, JSON.stringify(given.answer)),
    );
    const recordsOf = (): TrackingRecord[] => context.recorder.make('task.answered', activity, { by, sentBy });
    const served = await turns.begin(instance, {}).serve({ zone, reservation: undefined, memory, recordsOf });
    if (served.kind === 'saved') return { kind: 'saved' };
    if (served.kind === 'lost') return { kind: 'busy' };

    tracker.post(context.recorder.take());
    if (served.kind === 'duplicate-key') return { kind: 'failed' };
    if (isRefusal(served.fault, definition))
      return { kind: 'refused', code: served.fault.code, message: served.fault.message };
    logFault(log, context, served.fault, 'A fault has failed an answer.');
    return { kind: 'failed' };
  }
}

/** Either the answer as the task's schema reads it, or why the instance does not take it now. */
function checkAnswer(instance: ClaimedInstance, given: TaskAnswer): { hindrance?: AnswerOutcome; answer?: unknown } {
  const { execution, suspendRequested, hasWorkDue } = instance;
  const schema = execution.openTasks().get(given.taskId);
  if (!schema) return { hindrance: { kind: 'closed' } };
  if (suspendRequested) return { hindrance: { kind: 'suspended' } };
  // What fell due before the answer goes first, so that a late one never beats its deadline.
  if (hasWorkDue) return { hindrance: { kind: 'busy' } };

  try {
    const { data, error } = parseOwn(schema, given.answer);
    const [issue] = error?.issues ?? [];
    if (!issue) return { answer: data };
    const message = scrub(issue.message, [given, execution.variables], execution.definition.sensitive);
    return { hindrance: { kind: 'invalid', path: issue.path.map(String), message } };
  } catch {
    return { hindrance: { kind: 'invalid', path: [], message: 'The workflow cannot read this answer' } };
  }
}

/** What another service or Perdure itself has said is not for the person. */
function isRefusal(fault: FaultInfo, definition: Definition): boolean {
  return isMeant(fault) && !definition.find(fault.activity)?.activity.calls;
}
