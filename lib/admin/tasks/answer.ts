import { z } from 'zod';
import { type AnswerOutcome, HostRefused, HostSilent } from '../../persistence/contract/host-requests.ts';
import { idSchema } from '../../persistence/query/filter.ts';
import type { JsonSchema } from '../../workflow/definition/outline.ts';
import { auditedRequest } from '../core/audited-request.ts';
import { AdminError } from '../core/errors.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, reason, timeZoneSchema } from '../core/use-case.ts';
import { actingFields, type FoundTask, findTask, personActing } from './find.ts';
import { labelAt, problemAt } from './form.ts';
import { formOf } from './tasks.ts';
import { readTypedAnswer } from './typed-answer.ts';

/** A little longer than a host lets an answer wait. */
const TIMEOUT_MS = 20_000;

const SUSPENDED = 'This work is suspended, and takes no answer until an operator resumes it.';
const UNAVAILABLE = 'Answers cannot be taken at the moment. Nothing has changed; try again later.';

/** Its message goes to the audit log, and so holds nothing of the answer. */
class NotSaved extends Error {
  readonly outcome: AnswerOutcome;

  constructor(outcome: AnswerOutcome) {
    super(outcome.kind);
    this.outcome = outcome;
  }
}

export const answerTask = defineUseCase(
  {
    route: 'POST /tasks/{id}/answer',
    summary: "Answer a task. With `as`, an administrator answers for one of the task's people",
    role: 'none',
    input: z.strictObject({
      id: idSchema,
      answer: z.record(z.string(), z.json()),
      /** The answer's fields are texts as a person has typed them, in this time zone. */
      typedIn: timeZoneSchema.optional(),
      ...actingFields,
      reason,
    }),
  },
  async (session, { id, typedIn, reason, ...input }): Promise<{ id: string; answeredBy: string }> => {
    const task = await findTask(session, id);
    const by = await personActing(session, task, input);
    assertAnswerable(task, by);
    const form = (await formOf(session, task)) ?? {};
    assertKnownFields(form, input.answer);
    const answer = typedIn === undefined ? input.answer : readTypedAnswer(form, input.answer, typedIn, Date.now());

    const { service, version, instanceId, activity, scope } = task;
    const ask = await task.source.hostFor(service, [version], TIMEOUT_MS).catch(() => {
      throw new AdminError('host-unavailable', UNAVAILABLE);
    });
    const send = async (): Promise<void> => {
      const sentBy = by === session.actor.name ? undefined : session.actor.name;
      const outcome = await ask('answerTask', { service, instanceId, taskId: id, answer, by, sentBy });
      if (outcome.kind !== 'saved') throw new NotSaved(outcome);
    };

    const note = { action: 'task.answer', scope, target: instanceId, reason, after: { task: id, activity, by } };
    await auditedRequest(session, note, send).catch(async (error: unknown) => {
      if (error instanceof NotSaved) throw await explain(session, error.outcome, { id, by, form });
      if (!(error instanceof HostSilent || error instanceof HostRefused)) throw error;
      throw new AdminError(
        'host-unavailable',
        'It is not known whether the answer was saved. Send it again: it cannot count twice.',
      );
    });
    return { id, answeredBy: by };
  },
);

function assertAnswerable({ closedAt, answeredBy, takenBy, isSuspended }: FoundTask, by: string): void {
  const refuse = (message: string): never => {
    throw new AdminError('refused', message);
  };
  if (answeredBy === by) refuse('You have answered this task already.');
  if (answeredBy !== undefined) refuse(`${answeredBy} has answered this task first. Your answer does not count.`);
  if (closedAt !== undefined) refuse('This task has been withdrawn, and needs no answer.');
  if ((takenBy ?? by) !== by) refuse(`${takenBy} has taken this task. They can give it back, and so can an operator.`);
  if (isSuspended) refuse(SUSPENDED);
}

/** A schema would drop a misspelt field, with whatever it says. */
function assertKnownFields({ properties, additionalProperties }: JsonSchema, answer: object): void {
  const unknown = Object.keys(answer).find((name) => properties && !Object.hasOwn(properties, name));
  if (unknown !== undefined && !additionalProperties)
    throw new AdminError(
      'invalid-input',
      `The answer has no field "${unknown}". It has ${Object.keys(properties ?? {}).join(', ')}.`,
    );
}

async function explain(
  session: Session,
  outcome: AnswerOutcome,
  { id, by, form }: { id: string; by: string; form: JsonSchema },
): Promise<AdminError> {
  switch (outcome.kind) {
    case 'invalid':
      return new AdminError(
        'invalid-input',
        problemAt(labelAt(form, outcome.path), outcome.message.replace(/\.?$/, '.')),
      );
    case 'refused':
      return new AdminError('answer-refused', outcome.message);
    case 'closed':
      assertAnswerable(await findTask(session, id), by);
      return new AdminError('refused', 'This task is no longer open.');
    case 'suspended':
      return new AdminError('refused', SUSPENDED);
    case 'failed':
      return new AdminError(
        'failed',
        'Something has gone wrong with this answer, and nothing has changed. The operators can see why.',
      );
    case 'busy':
      return new AdminError(
        'throttled',
        'Other work on this is still under way. Nothing has changed; try again shortly.',
      );
    default:
      return new AdminError('host-unavailable', UNAVAILABLE);
  }
}
