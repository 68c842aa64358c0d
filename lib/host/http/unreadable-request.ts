import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type CallError, refusal } from '../../wire/call-error.ts';

/**
 * Answers a request that Node.js could not read as HTTP, and hangs up. The answer announces that, which Fastify's own
 * does not: a client or a proxy would otherwise send its next call on this connection, and lose it.
 */
export function refuseUnreadable(cause: NodeJS.ErrnoException, socket: Duplex): void {
  const error = refusalFor(cause);
  const body = JSON.stringify(error.toProblem());
  const head = [
    `HTTP/1.1 ${error.status} ${STATUS_CODES[error.status]}`,
    'Connection: close',
    'Content-Type: application/problem+json',
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  if (socket.writable) socket.write([...head, '', body].join('\r\n'));
  socket.destroy(cause);
}

function refusalFor({ code }: NodeJS.ErrnoException): CallError {
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT') return refusal('request-timeout', 'The request did not arrive in time.');
  if (code === 'HPE_HEADER_OVERFLOW') return refusal('headers-too-large', 'The headers are larger than 16 KiB.');
  return refusal('invalid-message', 'The request is not valid HTTP.');
}
