import type { IncomingMessage } from 'node:http';
import { refusal } from '../call-error.ts';

export const DEEPEST_NESTING = 64;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Stops reading at the limit, whatever the sender has announced. */
export function readBody(request: IncomingMessage, limitKiB: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void => reject(refusal('too-large', `The message is larger than ${limitKiB} KiB.`));
    if (Number(request.headers['content-length']) > limitKiB * 1024) return refuse();

    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limitKiB * 1024) chunks.push(chunk);
      else refuse();
    });
    request.on('end', () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
    request.on('error', () => reject(refusal('request-timeout', 'The message did not arrive whole.')));
  });
}

export function parseJson(bytes: Buffer): unknown {
  let body: unknown;
  try {
    body = bytes.length === 0 ? {} : JSON.parse(utf8.decode(bytes));
  } catch (error) {
    // The parser's own words may quote the message, which may be sensitive.
    const position = /at position \d+/.exec((error as Error).message)?.[0];
    const cause = error instanceof SyntaxError ? `valid JSON${position ? ` (${position})` : ''}` : 'encoded in UTF-8';
    throw refusal('invalid-message', `The message is not ${cause}.`);
  }
  assertOrdinary(body, 1);
  return body;
}

function assertOrdinary(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > DEEPEST_NESTING)
    throw refusal('invalid-message', `The message is nested more than ${DEEPEST_NESTING} levels deep.`);
  if (Object.hasOwn(value, '__proto__')) throw refusal('invalid-message', 'A field cannot be named __proto__.');
  for (const field of Array.isArray(value) ? value : Object.values(value)) assertOrdinary(field, depth + 1);
}
