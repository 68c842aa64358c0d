import type { IncomingMessage } from 'node:http';
import { createGunzip } from 'node:zlib';
import { collect, readBody, type SizeCheck, UnreadableBody } from './body.ts';

/** Neither JSON nor XML can begin with these bytes. */
const GZIP_MARK = Buffer.from([0x1f, 0x8b]);

/** A request's body, inflated if it came compressed. The limit holds for both forms. */
export async function readInflatedBody(
  request: IncomingMessage,
  limitKiB: number,
  checkSize: SizeCheck,
): Promise<Buffer> {
  const { 'content-encoding': encoding = '', 'content-length': length } = request.headers;
  const isGzip = /^(x-)?gzip$/i.test(encoding);
  if (!isGzip && !/^(identity)?$/i.test(encoding)) {
    const problem = `The Content-Encoding "${encoding.slice(0, 100)}" is not supported. Use gzip, or leave the header out.`;
    throw new UnreadableBody(problem, 'unsupported-encoding');
  }

  // Inflating waits for the last byte. Otherwise a sender who stalls could hold a thousand times what it has sent.
  const bytes = await readBody(request, length, limitKiB, checkSize);
  if (isGzip) return inflate(bytes, limitKiB, checkSize);
  if (GZIP_MARK.equals(bytes.subarray(0, GZIP_MARK.length)))
    throw new UnreadableBody('The message is compressed. Send it with the header Content-Encoding: gzip.');
  return bytes;
}

async function inflate(compressed: Buffer, limitKiB: number, checkSize: SizeCheck): Promise<Buffer> {
  const tooLarge = (): Error =>
    new UnreadableBody(`The message is larger than ${limitKiB} KiB once it is inflated.`, 'too-large');
  const gunzip = createGunzip().end(compressed);
  try {
    return await collect(
      gunzip,
      (size) => (size > limitKiB * 1024 ? tooLarge() : checkSize(compressed.length + size)),
      ({ message }) => new UnreadableBody(`The message is not valid gzip (${message}).`),
    );
  } finally {
    // A refused body would otherwise be inflated to its end, which may be gigabytes away.
    gunzip.destroy();
  }
}
