import type { Readable } from 'node:stream';

export const DEEPEST_NESTING = 64;

const STATUSES = { 'invalid-message': 400, 'request-timeout': 408, 'too-large': 413 } as const;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export class UnreadableBody extends Error {
  override readonly name: string = 'UnreadableBody';
  readonly code: keyof typeof STATUSES;
  readonly status: number;

  constructor(message: string, code: keyof typeof STATUSES = 'invalid-message') {
    super(message);
    this.code = code;
    this.status = STATUSES[code];
  }
}

/** Stops keeping what it reads at the limit, whatever length the sender has announced. */
export function readBody(stream: Readable, announced: string | null | undefined, limitKiB: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void => reject(new UnreadableBody(`The message is larger than ${limitKiB} KiB.`, 'too-large'));
    if (Number(announced) > limitKiB * 1024) return refuse();

    const chunks: Buffer[] = [];
    let size = 0;
    stream.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limitKiB * 1024) chunks.push(chunk);
      else refuse();
    });
    stream.on('end', () => resolve(Buffer.concat(chunks)));
    stream.on('error', () => reject(new UnreadableBody('The message did not arrive whole.', 'request-timeout')));
  });
}

export function parseJson(bytes: Uint8Array): unknown {
  let body: unknown;
  try {
    body = bytes.length === 0 ? {} : JSON.parse(utf8.decode(bytes));
  } catch (error) {
    // The parser's own words may quote the message, which may be sensitive.
    const position = /at position \d+/.exec((error as Error).message)?.[0];
    const cause = error instanceof SyntaxError ? `valid JSON${position ? ` (${position})` : ''}` : 'encoded in UTF-8';
    throw new UnreadableBody(`The message is not ${cause}.`);
  }
  assertOrdinary(body, 1);
  return body;
}

function assertOrdinary(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > DEEPEST_NESTING)
    throw new UnreadableBody(`The message is nested more than ${DEEPEST_NESTING} levels deep.`);
  if (Object.hasOwn(value, '__proto__')) throw new UnreadableBody('A field cannot be named __proto__.');
  for (const field of Array.isArray(value) ? value : Object.values(value)) assertOrdinary(field, depth + 1);
}
