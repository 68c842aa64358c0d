import { randomBytes } from 'node:crypto';

const TRACEPARENT = /^(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})(?:$|-)/;

/** A piece of work in a W3C trace. */
export interface Span {
  readonly traceId: string;
  readonly id: string;
  readonly parent: string | undefined;
  readonly flags: string;
}

/** A span under the caller's. A header that is absent or malformed starts a new trace, as the standard says. */
export function spanUnder(traceparent: string | undefined): Span {
  const [, traceId = randomBytes(16).toString('hex'), parent, flags = '01'] = TRACEPARENT.exec(traceparent ?? '') ?? [];
  return { traceId, id: randomBytes(8).toString('hex'), parent, flags };
}

export function traceparentOf({ traceId, id, flags }: Span): string {
  return `00-${traceId}-${id}-${flags}`;
}
