import type { IncomingMessage } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { contractOf } from '../../soap/contract.ts';
import { refusal } from '../../wire/call-error.ts';
import { ConfigError } from '../config.ts';
import { addressOf, describedVersion, type RouteParts, type ServicePath, serviceAt } from './routing.ts';

const SERVICE = '/:site/:application/:service';

/** A host whose callers all use JSON never loads the XML libraries. */
const loadSoap = (): Promise<typeof import('./soap-exchange.ts')> => import('./soap-exchange.ts');

export function routeSoap(app: FastifyInstance, parts: RouteParts): void {
  app.post<{ Params: ServicePath }>(SERVICE, async (request, reply) => {
    const service = serviceAt(parts.services, request.params);
    if (
      service.deployment.versions.every(({ soap }) => soap === false) ||
      /json/i.test(request.headers['content-type'] ?? '')
    ) {
      const operations = [...service.endpoints.keys()].join(', ');
      throw refusal('address-not-found', `Send JSON to this address followed by an operation: ${operations}.`);
    }
    const { SoapExchange } = await loadSoap();
    return new SoapExchange(parts, service, request, reply).run();
  });

  app.get<{ Params: ServicePath; Querystring: Record<string, string> }>(SERVICE, async (request, reply) => {
    const service = serviceAt(parts.services, request.params);
    parts.callers.verify(service, undefined, request.headers);
    const definition = describedVersion(service);
    const { soap } = definition;
    if (soap === false || !Object.keys(request.query).some((name) => /^(single)?wsdl$/i.test(name))) {
      const where = soap === false ? '/openapi.json' : '?wsdl and /openapi.json';
      throw refusal('address-not-found', `${service.name} describes itself at ${where}.`);
    }
    const { writeWsdl } = await loadSoap();
    return reply.type('text/xml; charset=utf-8').send(writeWsdl(contractOf(definition), addressOf(request)));
  });
}

/** Leads each extra path to its service, in any case of letters as IIS did. Nothing if no service has one. */
export function soapPathsOf({
  services,
}: Pick<RouteParts, 'services'>): ((request: IncomingMessage) => string) | undefined {
  const targets = new Map<string, string>();
  for (const { deployment } of services) {
    const target = `/${deployment.site}/${deployment.application}/${deployment.name}`;
    for (const path of deployment.versions.flatMap(({ soap }) => (soap ? (soap.path ?? []) : []))) {
      const other = targets.get(path.toLowerCase()) ?? target;
      if (other !== target) throw new ConfigError(`${other} and ${target} both have the SOAP path ${path}.`);
      targets.set(path.toLowerCase(), target);
    }
  }
  if (targets.size === 0) return undefined;
  return ({ url = '/' }) => url.replace(/^[^?]*/, (path) => targets.get(path.toLowerCase()) ?? path);
}

export function warnOfUnmapped({ services, log }: Pick<RouteParts, 'services' | 'log'>): void {
  for (const { deployment } of services) {
    for (const definition of deployment.versions) {
      const { name, version } = definition;
      for (const problem of contractOf(definition).unmapped.values()) {
        log.warn(`In version ${version} of ${name}, ${problem} If the service is for JSON only, give it soap: false.`);
      }
    }
  }
}
