import type { Readable } from 'node:stream';

export const DEEPEST_NESTING = 64;
export const MOST_VALUES = 500_000;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

const STATUSES = {
  'invalid-message': 400,
  'request-timeout': 408,
  'too-large': 413,
  'unsupported-encoding': 415,
} as const;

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

/** It is told how many bytes are held, and may end the reading with an error of its own. */
export type SizeCheck = (size: number) => Error | undefined;

/** Stops keeping what it reads at the limit, whatever length the sender has announced. */
export function readBody(
  stream: Readable,
  announced: string | null | undefined,
  limitKiB: number,
  checkSize?: SizeCheck,
): Promise<Buffer> {
  const tooLarge = (): Error => new UnreadableBody(`The message is larger than ${limitKiB} KiB.`, 'too-large');
  if (Number(announced) > limitKiB * 1024) return Promise.reject(tooLarge());
  return collect(
    stream,
    (size) => (size > limitKiB * 1024 ? tooLarge() : checkSize?.(size)),
    () => new UnreadableBody('The message did not arrive whole.', 'request-timeout'),
  );
}

/** A stream's bytes. Once `checkSize` has refused it, the rest is read and dropped, so that a sender can finish and read its answer. */
export function collect(stream: Readable, checkSize: SizeCheck, explain: (cause: Error) => Error): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let refusal: Error | undefined;
    stream.on('data', (chunk: Buffer) => {
      size += chunk.length;
      refusal ??= checkSize(size);
      if (!refusal) return void chunks.push(chunk);
      chunks.length = 0;
      reject(refusal);
    });
    stream.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    stream.on('error', (cause) => {
      refusal ??= explain(cause);
      reject(refusal);
    });
  });
}

export function parseJson(bytes: Uint8Array): unknown {
  assertJsonWithinLimits(bytes);
  return parseCheckedJson(bytes);
}

/** For bytes that have passed `assertJsonWithinLimits`. */
export function parseCheckedJson(bytes: Uint8Array): unknown {
  let body: unknown;
  try {
    body = bytes.length === 0 ? {} : JSON.parse(utf8.decode(bytes));
  } catch (error) {
    // The parser's own words may quote the message, which may be sensitive.
    const position = /at position \d+/.exec((error as Error).message)?.[0];
    const cause = error instanceof SyntaxError ? `valid JSON${position ? ` (${position})` : ''}` : 'encoded in UTF-8';
    throw new UnreadableBody(`The message is not ${cause}.`);
  }
  assertNoProtoField(body);
  return body;
}

/** Measures the text before it is parsed, because a few megabytes of brackets unfold into hundreds. */
export function assertJsonWithinLimits(bytes: Uint8Array): void {
  let depth = 0;
  let values = 0;
  let isInString = false;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index];
    if (byte === QUOTE) {
      isInString = !isInString;
    } else if (isInString) {
      if (byte === BACKSLASH) index++;
    } else if (byte === COMMA) {
      values++;
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      depth--;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      values++;
      if (++depth > DEEPEST_NESTING)
        throw new UnreadableBody(`The message is nested more than ${DEEPEST_NESTING} levels deep.`);
    }
  }
  if (values > MOST_VALUES) throw new UnreadableBody('The message holds more than 500,000 values.', 'too-large');
}

function assertNoProtoField(value: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  if (Object.hasOwn(value, '__proto__')) throw new UnreadableBody('A field cannot be named __proto__.');
  for (const field of Array.isArray(value) ? value : Object.values(value)) assertNoProtoField(field);
}
