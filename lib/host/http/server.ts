import { type FastifyReply, type FastifyRequest, fastify } from 'fastify';
import { hashSecret } from '../../db/ids.ts';
import type { Accepting } from '../../wire/accepting.ts';
import { CallError, refusal } from '../../wire/call-error.ts';
import { drain } from '../../wire/draining.ts';
import { explainListenError } from '../../wire/listening.ts';
import { isLocalRequest } from '../../wire/local-request.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { sendProblem } from './errors.ts';
import { routeJson } from './json.ts';
import type { RouteParts } from './routing.ts';
import { routeSoap, soapPathsOf, warnOfUnmapped } from './soap.ts';
import { refuseUnreadable } from './unreadable-request.ts';

/** A sender has this long to deliver a whole message. */
const REQUEST_TIME = 30_000;

interface HttpParts extends RouteParts {
  readonly accepting: Accepting;
  readonly metrics: Metrics;
  isHealthy(): boolean;
  readonly metricsToken: string | undefined;
}

export async function listen(
  parts: HttpParts,
  bind: string,
  port: number,
): Promise<{ url: string; close(): Promise<void> }> {
  const app = fastify({
    requestTimeout: REQUEST_TIME,
    http: { connectionsCheckingInterval: 1000, headersTimeout: REQUEST_TIME / 3 },
    // A call that arrives on an open connection while the host drains is still served.
    return503OnClosing: false,
    trustProxy: true,
    rewriteUrl: soapPathsOf(parts),
    clientErrorHandler: refuseUnreadable,
    frameworkErrors: (_error, _request, reply) =>
      void sendProblem(reply, refusal('address-not-found', 'The address is malformed.')),
  });

  // Routes read their own bodies, after the caller is verified and within the service's limit.
  app.addHttpMethod('POST', { hasBody: false, overrideExisting: true });

  app.setNotFoundHandler((_request, reply) =>
    sendProblem(
      reply,
      refusal('address-not-found', 'Calls go by POST to /{site}/{application}/{service}/{operation}.'),
    ),
  );
  app.setErrorHandler((error: Error & { statusCode?: number }, _request, reply) => {
    if (error instanceof CallError) return sendProblem(reply, error);
    if (error.statusCode && error.statusCode < 500)
      return sendProblem(reply, refusal('invalid-message', error.message));
    parts.log.error({ err: error }, 'A request has failed.');
    return sendProblem(reply, refusal('workflow-fault', 'The request has failed.'));
  });

  app.get('/healthz', (_request, reply) =>
    parts.isHealthy() ? { status: 'ok' } : reply.code(503).send({ status: 'store-unavailable' }),
  );
  app.get('/metrics', (request, reply) => sendMetrics(parts, request, reply));
  parts.accepting.watch(app.server);
  routeJson(app, parts);
  routeSoap(app, parts);
  warnOfUnmapped(parts);

  try {
    const url = await app.listen({ host: bind, port });
    return { url, close: () => drain(app.server).then(() => app.close()) };
  } catch (error) {
    throw explainListenError(error, bind, port, 'PERDURE_HOST_PORT');
  }
}

async function sendMetrics(
  { metrics, metricsToken }: HttpParts,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<string> {
  const { headers, raw } = request;
  const hasToken =
    metricsToken !== undefined && hashSecret(headers.authorization ?? '') === hashSecret(`Bearer ${metricsToken}`);
  if (!isLocalRequest(raw) && !hasToken)
    throw refusal(
      'key-required',
      'From another machine or through a proxy, send PERDURE_METRICS_TOKEN as a Bearer token.',
    );

  reply.type(metrics.registry.contentType);
  return metrics.registry.metrics();
}
