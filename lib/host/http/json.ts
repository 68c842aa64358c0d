import type { FastifyInstance } from 'fastify';
import { assertJsonWithinLimits, parseCheckedJson } from '../../wire/body.ts';
import type { Call } from '../calls/call.ts';
import { recordRefusal } from './errors.ts';
import { readMessage } from './message-body.ts';
import { openApiOf } from './openapi.ts';
import { addressOf, callFieldsOf, describedVersion, type RouteParts, type ServicePath, serviceAt } from './routing.ts';

export function routeJson(app: FastifyInstance, { services, dispatcher, callers }: RouteParts): void {
  app.post<{ Params: ServicePath & { operation: string } }>(
    '/:site/:application/:service/:operation',
    async (request, reply) => {
      const { operation } = request.params;
      const service = serviceAt(services, request.params);
      let call: Call;
      try {
        const caller = callers.verify(service, operation, request.headers);
        const fields = callFieldsOf(request);
        const { parsed: body, memory } = await readMessage(request, service, parseCheckedJson, assertJsonWithinLimits);
        call = { service, operation, body, caller, memory, ...fields };
      } catch (error) {
        throw recordRefusal(dispatcher, { service, operation }, error);
      }

      const answer = await dispatcher.dispatch(call);
      reply.header('perdure-instance', answer.instanceId);
      return answer.reply === undefined
        ? reply.code(202).send()
        : reply.type('application/json; charset=utf-8').send(answer.reply);
    },
  );

  app.get<{ Params: ServicePath }>('/:site/:application/:service/openapi.json', (request) => {
    const service = serviceAt(services, request.params);
    callers.verify(service, undefined, request.headers);
    return openApiOf(
      describedVersion(service),
      addressOf(request).replace(/\/openapi\.json$/, ''),
      service.deployment.isOpen,
    );
  });
}
