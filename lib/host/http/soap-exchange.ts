import { MIMEType } from 'node:util';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { describeName, isNamed } from '../../soap/element.ts';
import {
  addressing,
  addressingOfAnswer,
  assertUnderstood,
  type Envelope,
  EnvelopeError,
  openEnvelope,
} from '../../soap/envelope.ts';
import { FAULT_ACTION, type FaultContent, faultOf, writeFault } from '../../soap/faults.ts';
import { readMessage } from '../../soap/reading.ts';
import { type Content, envelopeOf, type SoapVersion, writeMessage, writeValue } from '../../soap/writing.ts';
import { wsdlOf } from '../../soap/wsdl.ts';
import { parseXml, writeXml } from '../../soap/xml-text.ts';
import { UnreadableBody } from '../../wire/body.ts';
import type { SoapContract, SoapOperation } from '../../workflow/definition/soap-contract.ts';
import { CallError, DECLARED_FAULT, refusal } from '../call-error.ts';
import type { HostedService } from '../hosted-service.ts';
import type { Call } from '../message.ts';
import { bodyOf, callHeaders, errorHeaders, type Front, refused } from './json.ts';

const MEDIA_TYPES: Readonly<Record<SoapVersion, string>> = { s: 'text/xml', s12: 'application/soap+xml' };

/** HTTP clients and proxies act on these. Any other fault has the status 500, as in WCF. */
const KEPT_STATUSES = [401, 403, 408, 413, 429, 503];

export function writeWsdl(contract: SoapContract, address: string): string {
  return `<?xml version="1.0" encoding="utf-8"?>\n${writeXml(wsdlOf(contract, address))}`;
}

/** One SOAP call, from its bytes to its answer. In between it is a call like any other. */
export class SoapExchange {
  private readonly front: Front;
  private readonly service: HostedService;
  private readonly request: FastifyRequest;
  private readonly reply: FastifyReply;
  private envelope: Envelope | undefined;
  /** The operation as each version has it, the current one first: the instance may be on any of them. */
  private mappings: readonly SoapOperation[] = [];

  constructor(front: Front, service: HostedService, request: FastifyRequest, reply: FastifyReply) {
    this.front = front;
    this.service = service;
    this.request = request;
    this.reply = reply;
  }

  async run(): Promise<FastifyReply> {
    const {
      front: { engine },
      service,
    } = this;
    let call: Call;
    try {
      call = await this.readCall();
    } catch (thrown) {
      const error = refused(engine, { service, operation: this.mappings[0]?.operation ?? '' }, thrown);
      return this.fail(error, thrown instanceof EnvelopeError ? { code: thrown.faultCode, subcode: undefined } : {});
    }

    try {
      const { instanceId, reply } = await engine.dispatcher.dispatch(call);
      this.reply.header('perdure-instance', instanceId);
      return reply === undefined ? this.reply.code(202).send() : this.succeed(JSON.parse(reply));
    } catch (error) {
      return this.fail(error);
    }
  }

  private async readCall(): Promise<Call> {
    const {
      front: { callers },
      service,
      request,
    } = this;
    const { headers } = request;
    callers.verify(service, undefined, headers);

    const { essence, params } = new MIMEType(headers['content-type'] ?? MEDIA_TYPES.s);
    if (essence.startsWith('multipart/') || essence.includes('msbin')) {
      throw new UnreadableBody('MTOM and binary encoding are not supported. Send the envelope as text.');
    }
    const root = parseXml(await bodyOf(request, service), 'The message', params.get('charset') ?? undefined);
    const envelope = openEnvelope(root);
    this.envelope = envelope;

    const [wrapper, second] = envelope.body;
    if (!wrapper || second) throw new UnreadableBody("The envelope's Body must hold exactly one element.");
    const contracts = [...new Set([service.current ?? [], service.deployment.versions].flat())].map(
      ({ soapContract }) => soapContract,
    );
    const operations = contracts.flatMap((contract) => contract.operations);
    const called = operations.find((candidate) => isNamed(candidate.request, wrapper));
    if (!called) {
      const known = [...new Set(operations.map((candidate) => describeName(candidate.request)))].join(', ');
      const unmapped = contracts[0]?.unmapped.get(wrapper.name);
      throw refusal(
        'address-not-found',
        unmapped ?? `No operation takes ${describeName(wrapper)}. ${service.name} takes ${known}.`,
      );
    }

    const { operation } = called;
    this.mappings = operations.filter((candidate) => candidate.operation === operation);
    const caller = callers.verify(service, operation, headers);

    const action =
      addressing(envelope, 'Action') ??
      params.get('action') ??
      headers.soapaction?.toString().replace(/^"(.*)"$/, '$1');
    const meant = operations.filter((candidate) => candidate.request.action === action);
    if (action && meant[0] && !meant.some((candidate) => candidate.operation === operation)) {
      throw new UnreadableBody(`The action is that of ${meant[0].name}, but the Body holds ${called.name}.`);
    }

    const fitting = this.mappings.filter((mapping) => isNamed(mapping.request, wrapper));
    this.mappings = [...new Set([...fitting, ...this.mappings])];
    assertUnderstood(envelope, (header) =>
      fitting.some(({ request }) => request.members.some((member) => member.isHeader && isNamed(member, header))),
    );
    const readings = [...thoseThatWork(fitting, (mapping) => readMessage(mapping.request, wrapper, envelope.headers))];
    // An instance on an older version may need a field that the current one has dropped.
    const body = called.request.isWhole ? readings[0] : Object.assign({}, ...readings.reverse());
    return { service, operation, body, caller, ...callHeaders(request) };
  }

  private succeed(value: unknown): FastifyReply {
    const replies = this.mappings.flatMap(({ reply }) => reply ?? []);
    const [answer] = thoseThatWork(replies, (reply) => this.send(writeMessage(reply, value), reply.action));
    return answer ?? this.reply.code(202).send();
  }

  private fail(thrown: unknown, override: Partial<FaultContent> = {}): FastifyReply {
    if (!(thrown instanceof CallError)) {
      this.front.engine.log.error({ err: thrown }, 'A SOAP call has failed.');
      return this.fail(refusal('workflow-fault', 'The request has failed.'));
    }
    errorHeaders(this.reply, thrown).code(KEPT_STATUSES.includes(thrown.status) ? thrown.status : 500);

    const { status, code, data } = thrown;
    const fault = { ...faultOf(thrown.toProblem()), ...override };
    const sendFault = (content: FaultContent, action: string): FastifyReply =>
      this.send({ headers: [], body: writeFault(content, this.version) }, action);

    const declared = this.mappings
      .flatMap(({ faults }) => faults)
      .filter((one) => status === DECLARED_FAULT && one.code === code);
    const [answer] = thoseThatWork(declared, ({ detail, action }) =>
      sendFault(
        { ...fault, subcode: { namespace: detail.namespace, name: code }, detail: writeValue(detail, data) },
        action,
      ),
    );
    return answer ?? sendFault(fault, FAULT_ACTION);
  }

  private send({ headers, body }: Content, action: string): FastifyReply {
    const { version } = this;
    const text = writeXml(
      envelopeOf({ headers: [...addressingOfAnswer(this.envelope, action), ...headers], body }, version),
    );
    return this.reply.type(`${MEDIA_TYPES[version]}; charset=utf-8`).send(text);
  }

  private get version(): SoapVersion {
    return this.envelope?.version ?? (this.request.mediaType === MEDIA_TYPES.s12 ? 's12' : 's');
  }
}

/** The result for each item that gives one. If all of them throw, it throws the first one's error. */
function* thoseThatWork<Item, Result>(items: readonly Item[], attempt: (item: Item) => Result): Iterable<Result> {
  const errors: unknown[] = [];
  for (const item of items) {
    try {
      yield attempt(item);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0 && errors.length === items.length) throw errors[0];
}
