import { randomUUID } from 'node:crypto';
import { derivedId } from '../../db/ids.ts';
import type { Reservation } from '../../persistence/contract/store.ts';
import { type CallError, refusal } from '../../wire/call-error.ts';
import type { Definition } from '../../workflow/definition/definition.ts';
import type { PostedMessage } from '../../workflow/interpreter/inbox-item.ts';
import type { Message } from '../../workflow/interpreter/snapshot.ts';
import { parseOwn } from '../../workflow/values/defaults.ts';
import { Fault } from '../../workflow/values/fault.ts';
import { describeIssue } from '../../workflow/values/fields.ts';
import type { Key } from '../../workflow/values/key.ts';
import { encodeValue } from '../../workflow/values/storable.ts';
import type { Endpoint } from '../services/hosted-service.ts';
import type { Call } from './call.ts';
import { requestHashOf } from './request-hash.ts';

/** A call's body as each version of the service reads it, since the instance may be on any of them. */
export class IncomingMessage {
  /** The keys to look for, in order. */
  readonly keys: Key[] = [];
  readonly reservation: Reservation | undefined;
  private readonly call: Call;
  private readonly seed: string;
  private readonly readings = new Map<Definition, { request: unknown } | CallError>();

  constructor(call: Call, endpoints: readonly Endpoint[]) {
    const { service, operation, caller = '', sender = caller, idempotencyKey } = call;
    this.call = call;
    for (const endpoint of endpoints) this.readings.set(endpoint.definition, this.read(endpoint));

    const readings = [...this.readings.values()];
    const valid = readings.find((reading) => 'request' in reading);
    if (!valid) throw readings[0];

    if (idempotencyKey !== undefined) {
      const id = derivedId(service.name, operation, sender, idempotencyKey);
      this.reservation = { id, requestHash: requestHashOf(call.body), token: randomUUID() };
    }
    this.seed = this.reservation?.id ?? randomUUID();
  }

  /** Throws if that version does not have the operation, or reads the body as invalid. */
  for(definition: Definition): Message {
    const { operation, caller } = this.call;
    const reading =
      this.readings.get(definition) ??
      refusal(
        'operation-not-available',
        `Version ${definition.version} of ${definition.name} has no operation ${operation}.`,
      );
    if ('request' in reading) return { operation, request: reading.request, seed: this.seed, caller };
    throw reading;
  }

  /** As an inbox keeps it. */
  encode(): string {
    const { operation, body, caller } = this.call;
    return encodeValue({ operation, body, seed: this.seed, caller } satisfies PostedMessage);
  }

  private read({ definition, declared, correlations }: Endpoint): { request: unknown } | CallError {
    try {
      const { data: request, error } = parseOwn(declared.request, this.call.body);
      if (error) return refusal('invalid-message', `${describeIssue(error)}.`);

      for (const key of correlations.flatMap((receiver) => receiver.keysOf(request, definition))) {
        if (!this.keys.some(({ name, value }) => name === key.name && value === key.value)) this.keys.push(key);
      }
      return { request };
    } catch (thrown) {
      return refusal(
        'invalid-message',
        thrown instanceof Fault ? thrown.message : 'The service cannot read the message, or find its key in it.',
      );
    }
  }
}
