import { StoreError, StoreFull } from '../../persistence/contract/store.ts';
import { spanIn } from '../../tracking/trace.ts';
import { CallError, refusal } from '../../wire/call-error.ts';
import { scrub } from '../../workflow/values/scrub.ts';
import type { Peers } from '../farm/peers.ts';
import type { MemoryHold } from '../services/memory.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { type Spans, untraced } from '../telemetry/spans.ts';
import type { Tracker } from '../telemetry/tracker.ts';
import type { WarningLog } from '../telemetry/warning-log.ts';
import type { Answer, Call } from './call.ts';
import { CallRecorder, type PartialCall } from './call-recorder.ts';
import { CALL_TIMEOUT_MS, Delivery, type DeliveryParts } from './delivery.ts';
import { IncomingMessage } from './incoming-message.ts';
import { isForAnotherHost } from './other-hosts.ts';
import { answerQuery } from './query.ts';
import { callFailed, otherShape, outOfMemory } from './refusals.ts';

interface DispatcherParts extends DeliveryParts {
  readonly warnings: WarningLog;
  readonly tracker: Tracker;
  readonly metrics: Metrics;
  readonly spans: Spans;
  readonly peers: Pick<Peers, 'otherOutlines'> | undefined;
}

/** The one way in for calls, whether by JSON, by SOAP, from another service or from the console. */
export class Dispatcher {
  private readonly parts: DispatcherParts;

  constructor(parts: DispatcherParts) {
    this.parts = parts;
  }

  /** Checks the call, has it admitted and delivered, and counts it. Rejects only with a `CallError`. */
  dispatch(call: Call): Promise<Answer> {
    const records = new CallRecorder(call);
    return this.parts.spans.isOn ? this.serveInSpan(call, records) : this.serve(call, records);
  }

  /** In a rolling deploy, a call that this host cannot read may be one that its successor takes. */
  async isForAnotherHost(call: PartialCall): Promise<boolean> {
    const { name, shapes } = call.service;
    const others = await this.parts.peers?.otherOutlines(name, shapes.ownIds).catch(() => []);
    return isForAnotherHost(call, others ?? []);
  }

  /** Puts a failed call on record. Endpoints use it for what they refuse before dispatching. */
  reject(call: PartialCall, error: CallError, records: CallRecorder = new CallRecorder(call)): CallError {
    this.parts.tracker.post(records.failed(error));
    this.parts.metrics.countCall(call.service.name, error.code, records.duration);
    return error;
  }

  private async serveInSpan(call: Call, records: CallRecorder): Promise<Answer> {
    const { spans } = this.parts;
    const { service, operation, body } = call;
    // Callers can make up operations, and must not fill the tracer with names.
    const name = service.endpoints.has(operation) ? `${service.name}.${operation}` : service.name;
    const span = spans.begin('call', name, spans.activeUnder(spanIn(call)), { service, recorder: records.recorder });
    records.span = span;
    try {
      return await untraced(() => this.serve(call, records));
    } catch (error) {
      span?.end(scrub((error as CallError).code, { request: body }, service.sensitive));
      throw error;
    } finally {
      span?.end();
    }
  }

  private async serve(call: Call, records: CallRecorder): Promise<Answer> {
    const { metrics } = this.parts;
    const { service, operation } = call;
    let { memory } = call;
    try {
      const endpoints = service.endpoints.get(operation);
      if (!endpoints)
        throw refusal(
          'address-not-found',
          `${service.name} has no such operation. It has ${[...service.endpoints.keys()].join(', ')}.`,
        );
      if (!service.settings.running)
        throw refusal('application-stopped', 'An operator has stopped this application. Try again later.');

      const message = new IncomingMessage(call, endpoints);
      records.received();
      memory ??= service.admission.holdMemory();
      await service.pacer.next();
      const isQuery = endpoints.some(({ definition }) => definition.queries.has(operation));
      const answer =
        (isQuery && (await this.query(call, message, records, memory))) ||
        (await new Delivery(this.parts, call, message, records, memory).run());
      metrics.countCall(service.name, 'completed', records.duration);
      return answer;
    } catch (thrown) {
      const error = this.explain(call, thrown);
      const isUnread = ['address-not-found', 'invalid-message'].includes(error.code) && error.instanceId === undefined;
      throw this.reject(
        call,
        isUnread && (await this.isForAnotherHost(call)) ? otherShape(service.name) : error,
        records,
      );
    } finally {
      memory?.release();
    }
  }

  private query(
    call: Call,
    message: IncomingMessage,
    { began }: CallRecorder,
    memory: MemoryHold,
  ): Promise<Answer | undefined> {
    return call.service.admission.inSlot(began, began + CALL_TIMEOUT_MS, () =>
      answerQuery(this.parts, call, message, memory),
    );
  }

  private explain({ service, operation }: Call, thrown: unknown): CallError {
    if (thrown instanceof CallError) return thrown;
    if (thrown instanceof StoreFull) return outOfMemory();
    if (thrown instanceof StoreError) {
      this.parts.log.error({ service: service.name, operation, err: thrown }, 'A call has failed.');
      return callFailed();
    }
    this.parts.warnings.report('A call was answered with 503.', thrown, { service: service.name });
    return refusal(
      'store-unavailable',
      'The store did not answer, so the call may or may not have taken effect. Send it again with the same Idempotency-Key.',
    );
  }
}
