import { Readable } from 'node:stream';
import type { NextRequest } from 'next/server';
import { farm } from '@/app/_server/farm';
import { browserSession } from '@/app/_server/session';
import { actorOfToken } from '@/lib/admin/access/tokens';
import { AdminError } from '@/lib/admin/core/errors';
import { Download } from '@/lib/admin/core/export';
import { Session } from '@/lib/admin/core/session';
import { withAdminErrors } from '@/lib/admin/core/use-case';
import { describeApi } from '@/lib/admin/openapi';
import { findRoute } from '@/lib/admin/routes';
import { parseJson, readBody, UnreadableBody } from '@/lib/wire/body';
import { problemOf } from '@/lib/wire/problem';

export const dynamic = 'force-dynamic';

const LARGEST_BODY_KIB = 8192;
const PRIVATE = { 'cache-control': 'no-store' };

async function handle(request: NextRequest, { params }: { params: Promise<{ path: string[] }> }): Promise<Response> {
  try {
    const session = await sessionOf(request);
    const { path } = await params;
    if (request.method === 'GET' && path.join('/') === 'openapi.json') return Response.json(describeApi());

    const found = findRoute(request.method, path);
    if (!found) throw new AdminError('not-found', 'The API has no such route. See /api/v1/openapi.json.');
    return respond(
      await found.route.run(session, { ...queryOf(request), ...(await bodyOf(request)), ...found.parameters }),
    );
  } catch (error) {
    return refuse(error);
  }
}

export { handle as DELETE, handle as GET, handle as PATCH, handle as POST, handle as PUT };

/** A browser's cookie counts only for reading, which is how the console's download links work. */
async function sessionOf({ headers, method }: NextRequest): Promise<Session> {
  const token = /^Bearer +(\S+) *$/i.exec(headers.get('authorization') ?? '')?.[1];
  if (token) return new Session(farm(), await withAdminErrors(farm(), () => actorOfToken(farm(), token)));
  const session = method === 'GET' && (await browserSession());
  if (session) return session;
  throw new AdminError('sign-in-required', 'Send "Authorization: Bearer" with a token from "perdure tokens create".');
}

/** A read takes an empty value as absent. A change must not: with an unset variable, `?scope=` would mean the whole farm. */
function queryOf({ method, nextUrl: { searchParams } }: NextRequest): object {
  const fields = Array.from(searchParams.keys()).flatMap((name) => {
    const values = searchParams.getAll(name).filter((value) => value !== '' || method !== 'GET');
    return values.length === 0 ? [] : [[name, values.length === 1 ? values[0] : values]];
  });
  return Object.fromEntries(fields);
}

async function bodyOf({ body: stream, headers }: NextRequest): Promise<object> {
  if (!stream) return {};
  const body = parseJson(await readBody(Readable.from(stream), headers.get('content-length'), LARGEST_BODY_KIB));
  if (typeof body === 'object' && body !== null && !Array.isArray(body)) return body;
  throw new AdminError('invalid-input', 'The body must be a JSON object.');
}

function respond(result: unknown): Response {
  if (!(result instanceof Download)) return Response.json(result, { headers: PRIVATE });
  const headers = {
    ...PRIVATE,
    'content-type': result.type,
    'content-disposition': `attachment; filename="${result.filename}"`,
  };
  return new Response(Readable.toWeb(Readable.from(result.chunks, { objectMode: false })) as ReadableStream, {
    headers,
  });
}

function refuse(thrown: unknown): Response {
  if (!(thrown instanceof AdminError || thrown instanceof UnreadableBody)) console.error(thrown);
  const { status, code, message } =
    thrown instanceof AdminError || thrown instanceof UnreadableBody
      ? thrown
      : new AdminError('failed', "The request has failed. The console's log has the cause.");
  const headers = {
    ...PRIVATE,
    'content-type': 'application/problem+json',
    ...(status === 401 ? { 'www-authenticate': 'Bearer' } : {}),
  };
  return new Response(JSON.stringify(problemOf(status, code, message)), { status, headers });
}
