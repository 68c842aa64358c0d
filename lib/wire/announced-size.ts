import type { IncomingMessage, ServerResponse } from 'node:http';
import { problemOf } from './problem.ts';

/** For a handler that would keep a body of any size. Returns whether the request was refused. */
export function refuseUnlessSmall({ headers }: IncomingMessage, response: ServerResponse, limitKiB: number): boolean {
  const hasLength = headers['transfer-encoding'] === undefined;
  if (hasLength && Number(headers['content-length'] ?? 0) <= limitKiB * 1024) return false;

  const problem = hasLength
    ? problemOf(413, 'too-large', `The message is larger than ${limitKiB} KiB.`)
    : problemOf(411, 'length-required', 'Send the body with a Content-Length.');
  response.writeHead(problem.status, { 'content-type': 'application/problem+json' }).end(JSON.stringify(problem));
  return true;
}
