import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import type * as useCases from '../../admin/index.ts';
import { consoleAddress } from '../console-address.ts';
import { type Environment, readEnvironment } from '../environment.ts';

type ResultOf<Name extends keyof typeof useCases> = Awaited<ReturnType<(typeof useCases)[Name]>>;

/** Calls a route such as `GET /instances`. The input goes in the query or the body, as the method has it. */
export async function api<Name extends keyof typeof useCases>(
  route: string,
  input: object = {},
): Promise<ResultOf<Name>> {
  return (await request(route, input)).json() as Promise<ResultOf<Name>>;
}

export async function request(route: string, input: object): Promise<Response> {
  const environment = readEnvironment();
  const { PERDURE_URL: given, PERDURE_TOKEN: token, PERDURE_HOME: home } = environment;
  const base = consoleAddress(environment);
  if (given && !token)
    throw new Error('PERDURE_URL is set, so PERDURE_TOKEN must be too. "perdure tokens create" makes one.');

  const [method = '', path = ''] = route.split(' ');
  const url = new URL(`${base}/api/v1${path}`);
  const hasBody = method !== 'GET' && method !== 'DELETE';
  for (const [name, value] of hasBody ? [] : Object.entries(input)) {
    for (const part of [value ?? []].flat()) url.searchParams.append(name, String(part));
  }
  const send = (secret: string): Promise<Response> =>
    fetch(url, {
      method,
      headers: { authorization: `Bearer ${secret}`, 'content-type': 'application/json' },
      body: hasBody ? JSON.stringify(input) : undefined,
    }).catch(() => {
      throw new Error(
        `No console answers at ${base}. Start one with "perdure start", or set PERDURE_URL and PERDURE_TOKEN.`,
      );
    });

  let response = await send(token ?? savedToken(home));
  if (response.status === 401 && !token) response = await send(await renewToken(environment));
  if (response.ok) return response;
  const problem = (await response.json().catch(() => undefined)) as { detail?: string } | undefined;
  throw new Error(problem?.detail ?? `${base} answered ${response.status}. Is it a Perdure console?`);
}

function savedToken(home: string): string {
  return existsSync(join(home, 'cli-token')) ? readFileSync(join(home, 'cli-token'), 'utf8') : 'none';
}

/** Whoever can reach the database may do anything, so beside it the command makes its own token. */
async function renewToken({ PERDURE_HOME: home }: Environment): Promise<string> {
  const { onDatabase, createToken } = await import('../on-database.ts');
  const name = `command line of ${userInfo().username}`;
  const { token } = await onDatabase((session) =>
    createToken(session, { name, role: 'administrator', expiresIn: existsSync(home) ? '7d' : '1h' }),
  );
  if (existsSync(home)) writeFileSync(join(home, 'cli-token'), token, { mode: 0o600 });
  else process.env.PERDURE_TOKEN = token;
  return token;
}

export function segment(value: string): string {
  return encodeURIComponent(value.trim());
}

/** A service may be given by its path, as `services list` shows it. Its name alone is unique in the farm. */
export function serviceSegment(typed: string): string {
  return segment(typed.split('/').at(-1) ?? '');
}
