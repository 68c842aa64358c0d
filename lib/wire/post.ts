// Browsers load this file, as part of the typed client, so it must not import Node.js.
import { toBase64 } from '@exodus/bytes/base64.js';
import { CallError } from './call-error.ts';
import { refusalIn } from './refused-post.ts';

const LARGEST_REPLY = 16 * 1024 * 1024;

const SECRET_HEADER = /^(?!idempotency-key$).*(auth|key|token|secret|password|cookie)/;

export type Fetch = (url: URL, init: RequestInit) => Promise<Response>;

interface PostOptions {
  readonly key?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
  readonly fetch?: Fetch;
}

/** Posts JSON. Any answer but a 2xx is thrown as a `CallError`. */
export async function post(
  url: string,
  body: unknown,
  { key, headers: given, signal, fetch: send = fetch }: PostOptions,
): Promise<{ instanceId: string | undefined; reply: string | undefined }> {
  const address = addressOf(url);
  const login = address.username + address.password && unescapeUrl(`${address.username}:${address.password}`);
  const authorization =
    key === undefined ? login && `Basic ${toBase64(new TextEncoder().encode(login))}` : `Bearer ${key}`;
  const headers = headersOf({ 'content-type': 'application/json', ...(authorization && { authorization }), ...given });
  const secrets = [
    unescapeUrl(address.password),
    ...[...headers].flatMap(([name, value]) => (SECRET_HEADER.test(name) ? value.replace(/^\w+ /, '') : [])),
  ];

  const response = await send(Object.assign(address, { username: '', password: '' }), {
    method: 'POST',
    headers: [...headers],
    body: JSON.stringify(body),
    // A redirect would turn the post into a get, or carry credentials elsewhere.
    redirect: 'manual',
    signal,
  });
  const text = await readText(response);
  if (!response.ok) throw refusalIn(response, text, address.host, secrets);
  return { instanceId: response.headers.get('perdure-instance') ?? undefined, reply: text || undefined };
}

/** Addresses and headers hold credentials, and the errors of `fetch` would quote them. These errors do not. */
export function addressOf(url: string): URL {
  if (URL.canParse(url)) return new URL(url);
  throw new TypeError('The address to send to is not a URL such as https://example.com/path.');
}

/** Unlike `decodeURIComponent`, it leaves a stray `%` as it is. */
function unescapeUrl(text: string): string {
  return new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get('') ?? '';
}

function headersOf(fields: Readonly<Record<string, string>>): Headers {
  const headers = new Headers();
  for (const [name, value] of Object.entries(fields)) {
    try {
      headers.set(name, value);
    } catch {
      throw new TypeError(`The header "${name}" has a character that HTTP does not allow, such as a line break.`);
    }
  }
  return headers;
}

async function readText(response: Response): Promise<string> {
  let size = 0;
  const limited = response.body?.pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        size += chunk.length;
        if (size > LARGEST_REPLY)
          throw new CallError({ status: 413, code: 'too-large', detail: 'The reply is larger than 16 MiB.' });
        controller.enqueue(chunk);
      },
    }),
  );
  return new Response(limited).text();
}
