import { headersOf, spanUnder, type TraceHeaders } from '../../tracking/trace.ts';
import { CallError } from '../../wire/call-error.ts';
import { addressOf, type Fetch, post } from '../../wire/post.ts';
import type { OutgoingMessage } from '../../workflow/activity.ts';
import { Fault } from '../../workflow/values/fault.ts';
import { describeIssue } from '../../workflow/values/fields.ts';
import { scrub, scrubAll } from '../../workflow/values/scrub.ts';
import { type Answer, type Call, SENDER_HEADER } from '../calls/call.ts';
import type { ServiceAddress } from '../config.ts';
import type { Peers } from '../farm/peers.ts';
import type { HostedServices } from '../services/hosted-services.ts';
import { type Spans, untraced } from '../telemetry/spans.ts';
import type { SendingStep } from '../turns/running-step.ts';

interface SenderParts {
  readonly addresses: Readonly<Record<string, ServiceAddress>>;
  readonly services: HostedServices;
  /** Absent if the host belongs to no farm. */
  readonly peers: Pick<Peers, 'forward'> | undefined;
  readonly spans: Spans;
  readonly fetch: Fetch;
  dispatch(call: Call): Promise<Answer>;
}

/** Carries the messages that workflows send: over HTTP, straight to a service of this host, or to another host of the farm. */
export class MessageSender {
  private readonly parts: SenderParts;

  constructor(parts: SenderParts) {
    this.parts = parts;
  }

  /** A temporary failure is thrown as an error, which a retry policy applies to. A final answer is thrown as a `Fault`. */
  async send(message: OutgoingMessage, from: SendingStep): Promise<unknown> {
    const {
      name: activity,
      context: { recorder, service },
    } = from;
    const to = 'url' in message.to ? addressOf(message.to.url).host : `${message.to.service}.${message.to.operation}`;
    const traced = this.parts.spans.begin('send', to, from.ownSpan, from.context);
    const span = traced ?? spanUnder(from.span);
    const began = performance.now();
    if (recorder.wants('message.sent')) recorder.traceId = span.traceId;
    recorder.add('message.body', activity, { request: message.request });

    let outcome = 'delivered';
    try {
      // An instrumented HTTP client would add a second traceparent, and with two a receiver must ignore both.
      const reply = await untraced(() => this.carry(message, from, headersOf(span)));
      return message.declared.reply && readReply(message.declared.reply, reply);
    } catch (error) {
      outcome =
        error instanceof CallError || error instanceof Fault
          ? scrub(error.code, message, service.sensitive)
          : 'unreachable';
      if (!(error instanceof CallError)) throw error;
      if (!error.isRetryable) throw new Fault(error.code, error.message, dataOf(error, message, service.sensitive));
      // `post` words the answers of a URL. A service's own refusal does not say whose it is.
      throw 'url' in message.to ? error : Object.assign(error, { message: `${to}: ${error.message}` });
    } finally {
      traced?.end(outcome === 'delivered' ? undefined : outcome);
      recorder.add(
        'message.sent',
        activity,
        { to, outcome, span: span.id, parent: from.span.id },
        Math.round(performance.now() - began),
      );
    }
  }

  private async carry(
    { to, request }: OutgoingMessage,
    { context, idempotencyKey, signal }: SendingStep,
    trace: TraceHeaders,
  ): Promise<string | undefined> {
    const { addresses, services, peers, dispatch, fetch } = this.parts;
    const headers = { 'idempotency-key': idempotencyKey, ...trace };
    if ('url' in to)
      return (await post(to.url, request, { headers: { ...to.headers, ...headers }, signal, fetch })).reply;

    const sender = context.service.name;
    const address = addresses[to.service];
    if (address) {
      const url = `${address.url.replace(/\/$/, '')}/${to.operation}`;
      const options = { key: address.key, headers: { ...headers, [SENDER_HEADER]: sender }, signal, fetch };
      return (await post(url, request, options)).reply;
    }

    const call = { ...to, body: JSON.parse(JSON.stringify(request)) as unknown, sender, idempotencyKey, ...trace };
    const service = services.get(to.service);
    if (service) return (await dispatch({ ...call, service, caller: sender })).reply;
    if (peers) return peers.forward(call, signal);
    throw new Fault(
      'address-not-found',
      `${to.service} is not hosted here. Add it to the config's sites or addresses.`,
    );
  }
}

/** Providers quote what they were sent, and authors copy their reasons into variables that are not sensitive. */
function dataOf({ data, body }: CallError, message: OutgoingMessage, hidden: ReadonlySet<string>): unknown {
  return 'url' in message.to ? scrubAll({ said: data ?? body }, message, hidden, Number.POSITIVE_INFINITY).said : data;
}

function readReply(schema: NonNullable<OutgoingMessage['declared']['reply']>, text: string | undefined): unknown {
  const { data, error } = schema.safeParse(parseReply(text ?? 'null'));
  if (error) throw new Fault('invalid-reply', `The reply does not fit its schema: ${describeIssue(error)}.`);
  return data;
}

function parseReply(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own words would quote the reply, which may be sensitive.
    throw new Fault('invalid-reply', 'The reply is not JSON.');
  }
}
