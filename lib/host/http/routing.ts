// What the JSON and the SOAP routes share: finding a request's service, and reading what its headers say of the call.
import type { FastifyRequest } from 'fastify';
import { isDerivedId } from '../../db/ids.ts';
import type { Log } from '../../log.ts';
import { refusal } from '../../wire/call-error.ts';
import type { Definition } from '../../workflow/definition/definition.ts';
import { type Call, SENDER_HEADER } from '../calls/call.ts';
import type { Callers } from '../calls/callers.ts';
import type { Dispatcher } from '../calls/dispatcher.ts';
import type { HostedService } from '../services/hosted-service.ts';
import type { HostedServices } from '../services/hosted-services.ts';

/** What the routes need of their host. */
export interface RouteParts {
  readonly services: HostedServices;
  readonly dispatcher: Dispatcher;
  readonly log: Log;
  readonly callers: Callers;
}

export interface ServicePath {
  readonly site: string;
  readonly application: string;
  readonly service: string;
}

export function serviceAt(services: HostedServices, { site, application, service: name }: ServicePath): HostedService {
  const service = services.get(name);
  if (service?.deployment.site === site && service.deployment.application === application) return service;
  throw refusal('address-not-found', 'This host has no service at this address. Names are case-sensitive.');
}

export function callFieldsOf({
  headers,
  socket,
}: FastifyRequest): Pick<Call, 'idempotencyKey' | 'sender' | 'traceparent' | 'tracestate' | 'isAbandoned'> {
  // The header's standard puts the key in quotes. Most clients do not.
  const idempotencyKey = headers['idempotency-key']?.toString().replace(/^"(.*)"$/, '$1');
  if (idempotencyKey !== undefined && (idempotencyKey === '' || idempotencyKey.length > 255)) {
    throw refusal('invalid-message', 'An Idempotency-Key has 1 to 255 characters.');
  }
  // Only a step's own key can go with the name, so no caller can reach the keys that another has chosen.
  const sender = isDerivedId(idempotencyKey ?? '') ? headers[SENDER_HEADER]?.toString() : undefined;
  const [traceparent, tracestate] = [headers.traceparent?.toString(), headers.tracestate?.toString()];
  return { idempotencyKey, sender, traceparent, tracestate, isAbandoned: () => socket.destroyed };
}

/** The version that a service's metadata describes. */
export function describedVersion({ settings, current, name }: HostedService): Definition {
  if (!settings.publishMetadata) throw refusal('address-not-found', `${name} does not publish its metadata.`);
  if (!current) throw refusal('version-unavailable', `This host does not have the current version of ${name}.`);
  return current;
}

/** The address that the caller used, in front of any proxy, without its query. */
export function addressOf(request: FastifyRequest): string {
  const prefix = request.headers['x-forwarded-prefix']?.toString().replace(/\/$/, '') ?? '';
  return `${request.protocol}://${request.host}${prefix}${request.originalUrl.replace(/\?.*/, '')}`;
}
