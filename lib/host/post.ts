import { z } from 'zod';
import { CallError } from './call-error.ts';

const LARGEST_REPLY = 16 * 1024 * 1024;

const problemSchema = z.object({ code: z.string(), detail: z.string(), data: z.unknown().optional() });

interface PostOptions {
  readonly key?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

/** Posts JSON. Any answer but a 2xx is thrown as a `CallError`, with the code of its problem document if it has one. */
export async function post(
  url: string,
  body: unknown,
  { key, headers, signal }: PostOptions,
): Promise<{ instanceId: string | undefined; reply: string | undefined }> {
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      ...(key === undefined ? {} : { authorization: `Bearer ${key}` }),
      ...headers,
    },
    body: JSON.stringify(body),
    // A redirect would turn the post into a get, or carry credentials elsewhere.
    redirect: 'manual',
    signal,
  });
  const text = await readText(response);
  const instanceId = response.headers.get('perdure-instance') ?? undefined;
  if (response.ok) return { instanceId, reply: text || undefined };

  const { status } = response;
  const isProblem = response.headers.get('content-type')?.startsWith('application/problem+json');
  const problem = isProblem ? problemSchema.safeParse(JSON.parse(text)).data : undefined;
  throw new CallError(
    { status, ...(problem ?? { code: `http-${status}`, detail: `${new URL(url).host} answered ${status}.` }) },
    instanceId,
  );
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
