import { MIMEType } from 'node:util';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Answer, CalledOperation } from '../../soap/called-operation.ts';
import { contractOf, type SoapContract } from '../../soap/contract.ts';
import { addressingOfAnswer, type Envelope, openEnvelope } from '../../soap/envelope.ts';
import { EnvelopeError, FAULT_ACTION, type FaultContent, faultOf, writeFault } from '../../soap/faults.ts';
import { writeXml } from '../../soap/markup.ts';
import { parseXml } from '../../soap/parsing.ts';
import { envelopeOf, type SoapVersion } from '../../soap/writing.ts';
import { wsdlOf } from '../../soap/wsdl.ts';
import { UnreadableBody } from '../../wire/body.ts';
import { CallError, DECLARED_FAULT, refusal } from '../../wire/call-error.ts';
import type { Call } from '../calls/call.ts';
import { otherShape } from '../calls/refusals.ts';
import type { HostedService } from '../services/hosted-service.ts';
import type { MemoryHold } from '../services/memory.ts';
import { errorHeaders, recordRefusal } from './errors.ts';
import { readMessage } from './message-body.ts';
import { callFieldsOf, type RouteParts } from './routing.ts';

const MEDIA_TYPES: Readonly<Record<SoapVersion, string>> = { s: 'text/xml', s12: 'application/soap+xml' };

/** HTTP clients and proxies act on these. Any other fault has the status 500, as in WCF. */
const KEPT_STATUSES = [401, 403, 408, 413, 415, 429, 503];

export function writeWsdl(contract: SoapContract, address: string): string {
  return `<?xml version="1.0" encoding="utf-8"?>\n${writeXml(wsdlOf(contract, address))}`;
}

/** One SOAP call, from its bytes to its answer. In between it is a call like any other. */
export class SoapExchange {
  private readonly parts: RouteParts;
  private readonly service: HostedService;
  private readonly request: FastifyRequest;
  private readonly reply: FastifyReply;
  private envelope: Envelope | undefined;
  private memory: MemoryHold | undefined;
  private called: CalledOperation | undefined;

  constructor(parts: RouteParts, service: HostedService, request: FastifyRequest, reply: FastifyReply) {
    this.parts = parts;
    this.service = service;
    this.request = request;
    this.reply = reply;
  }

  async run(): Promise<FastifyReply> {
    const { service } = this;
    const { dispatcher } = this.parts;
    let call: Call;
    try {
      call = await this.readCall();
    } catch (thrown) {
      this.memory?.release();
      const known = { service, operation: this.called?.operation ?? '' };
      const isUnread = thrown instanceof UnreadableBody && this.envelope !== undefined;
      if (isUnread && (await dispatcher.isForAnotherHost(known)))
        return this.fail(dispatcher.reject(known, otherShape(service.name)));
      const error = recordRefusal(dispatcher, known, thrown);
      return this.fail(error, thrown instanceof EnvelopeError ? thrown.fault : {});
    }

    try {
      const { instanceId, reply } = await dispatcher.dispatch(call);
      this.reply.header('perdure-instance', instanceId);
      const answer = reply === undefined ? undefined : this.called?.writeReply(JSON.parse(reply));
      return answer ? this.send(answer) : this.reply.code(202).send();
    } catch (error) {
      return this.fail(error);
    }
  }

  private async readCall(): Promise<Call> {
    const { service, request } = this;
    const { callers } = this.parts;
    const { headers } = request;
    callers.verify(service, undefined, headers);

    if (headers['content-type'] !== undefined && !request.mediaType)
      throw new UnreadableBody('The Content-Type is malformed. Send text/xml or application/soap+xml.');
    const { essence, params } = new MIMEType(headers['content-type'] ?? MEDIA_TYPES.s);
    if (essence.startsWith('multipart/') || essence.includes('msbin')) {
      throw new UnreadableBody('MTOM and binary encoding are not supported. Send the envelope as text.');
    }
    const { parsed: root, memory } = await readMessage(request, service, (bytes) =>
      parseXml(bytes, 'The message', params.get('charset') ?? undefined),
    );
    this.memory = memory;
    const envelope = openEnvelope(root);
    this.envelope = envelope;

    const versions = new Set([service.current ?? [], service.deployment.versions].flat());
    const contracts = Array.from(versions, contractOf);
    const action = params.get('action') ?? headers.soapaction?.toString().replace(/^"(.*)"$/, '$1');
    const called = new CalledOperation(envelope, contracts, action);
    this.called = called;

    const { operation } = called;
    const caller = callers.verify(service, operation, headers);
    return { service, operation, body: called.readRequest(), caller, memory, ...callFieldsOf(request) };
  }

  private fail(thrown: unknown, override: Partial<FaultContent> = {}): FastifyReply {
    if (!(thrown instanceof CallError)) {
      this.parts.log.error({ err: thrown }, 'A SOAP call has failed.');
      return this.fail(refusal('workflow-fault', 'The request has failed.'));
    }
    errorHeaders(this.reply, thrown).code(KEPT_STATUSES.includes(thrown.status) ? thrown.status : 500);

    const declared = thrown.status === DECLARED_FAULT ? this.called?.writeFault(thrown.code, thrown.data) : undefined;
    const { action, ...fault } = { ...faultOf(thrown.toProblem()), action: FAULT_ACTION, ...declared, ...override };
    return this.send({ headers: [], body: [writeFault(fault, this.version)], action });
  }

  private send({ headers, body, action }: Answer): FastifyReply {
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
