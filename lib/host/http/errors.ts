import type { FastifyReply } from 'fastify';
import { UnreadableBody } from '../../wire/body.ts';
import { CallError, refusal } from '../../wire/call-error.ts';
import type { Call } from '../calls/call.ts';
import type { Dispatcher } from '../calls/dispatcher.ts';

/** Puts on record a call that did not get as far as the dispatcher, and returns the error to answer with. */
export function recordRefusal(
  dispatcher: Dispatcher,
  call: Pick<Call, 'service' | 'operation'>,
  thrown: unknown,
): unknown {
  const error = thrown instanceof UnreadableBody ? refusal(thrown.code, thrown.message) : thrown;
  return error instanceof CallError ? dispatcher.reject(call, error) : error;
}

export function errorHeaders(reply: FastifyReply, { status, instanceId }: CallError): FastifyReply {
  if (instanceId) reply.header('perdure-instance', instanceId);
  if (status === 429 || status === 503) reply.header('retry-after', '1');
  if (status === 401) reply.header('www-authenticate', ['Bearer', 'Basic realm="Perdure"']);
  return reply;
}

export function sendProblem(reply: FastifyReply, error: CallError): FastifyReply {
  return errorHeaders(reply, error)
    .code(error.status)
    .type('application/problem+json')
    .send(JSON.stringify(error.toProblem()));
}
