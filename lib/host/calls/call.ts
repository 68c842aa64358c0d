import type { HostedService } from '../services/hosted-service.ts';
import type { MemoryHold } from '../services/memory.ts';

/** Names the service that sends, on a call through `addresses`. */
export const SENDER_HEADER = 'perdure-sender';

/** A call, by whichever way it came in. */
export interface Call {
  readonly service: HostedService;
  readonly operation: string;
  /** As JSON has it. */
  readonly body: unknown;
  readonly idempotencyKey?: string;
  /** Who is calling, once that is verified. */
  readonly caller?: string;
  /** The service whose `send` this is. Its Idempotency-Key is the same by every route, whichever key it calls with. */
  readonly sender?: string;
  readonly traceparent?: string;
  readonly tracestate?: string;
  /** The only instance that the call may reach. An operator who sends a message in a caller's place sets it. */
  readonly instanceId?: string;
  /** The memory that its body takes, if that was read from a connection. */
  readonly memory?: MemoryHold;
  /** Whether the caller has hung up. */
  isAbandoned?(): boolean;
}

export interface Answer {
  readonly instanceId: string;
  /** JSON. A one-way operation has none. */
  readonly reply: string | undefined;
}

/** How one attempt at a call has ended, unless by a refusal, which is thrown. */
export type Attempt =
  | { readonly kind: 'answered'; readonly answer: Answer }
  /** With `busyId`, it is worth trying as soon as that instance's turn has ended. */
  | { readonly kind: 'try-again'; readonly busyId?: string };

export const TRY_AGAIN: Attempt = { kind: 'try-again' };
