import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { afterAll } from 'vitest';

export const PERDURE = resolve('dist/perdure.js');
export const EXAMPLES = resolve('examples/perdure.config.ts');
/** With these variables a command asks its questions. */
export const AT_A_TERMINAL = { NODE_OPTIONS: '--import=data:text/javascript,process.stdin.isTTY=true' };

const running = new Set();
afterAll(() => Promise.all([...running].map((child) => child.stop('SIGKILL'))));

/** Runs the built `perdure` command as a real process, on free ports unless told. With `input: null`, use `type`. */
export function launch(args: string[], variables = {}, { input = '', cwd = undefined } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(PERDURE_|NODE_ENV|FORCE_COLOR)/.test(name));
  const env = { ...Object.fromEntries(inherited), PERDURE_HOST_PORT: '0', PERDURE_CONSOLE_PORT: '0', ...variables };
  const child = spawn(process.execPath, [PERDURE, ...args], { env, cwd });
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);

  const handle = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    ended: once(child, 'close').then(([code]) => {
      running.delete(handle);
      return code;
    }),
    type: (text: string) => child.stdin.write(text),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return handle.ended;
    },
    /** Resolves to the pattern's first group, once the process has printed it. */
    async printed(pattern: RegExp) {
      while (!pattern.test(handle.stdout)) {
        const hasEnded = await Promise.race([
          once(child.stdout, 'data').then(() => false),
          handle.ended.then(() => true),
        ]);
        if (hasEnded && !pattern.test(handle.stdout))
          throw new Error(`perdure ${args[0]} has ended:\n${handle.stdout}${handle.stderr}`);
      }
      return pattern.exec(handle.stdout)[1];
    },
  };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      handle[name] += text;
    });
  }
  running.add(handle);
  return handle;
}

export async function runCommand(args: string[], variables = {}, options = {}) {
  const command = launch(args, variables, options);
  return { code: await command.ended, stdout: command.stdout, stderr: command.stderr };
}

export async function launchHost(variables, config = EXAMPLES) {
  const host = launch(['host', '--config', config], variables);
  const url = await host.printed(/"url":"(.+?)"/);
  return Object.assign(host, { url, call: (path, body, headers) => send('POST', `${url}/${path}`, body, headers) });
}

export async function launchConsole(variables) {
  const process = launch(['console'], variables);
  const url = await process.printed(/console is at (\S+)/);
  return Object.assign(process, { url, firstRunLink: /administrator at (\S+)/.exec(process.stdout)?.[1] });
}

export async function send(method: string, url: string, body = undefined, headers = {}) {
  const response = await fetch(url, {
    method,
    redirect: 'manual',
    headers: { 'content-type': 'application/json', ...headers },
    body: body === undefined || typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = /json(;|$)/.test(response.headers.get('content-type') ?? '');
  return {
    status: response.status,
    headers: response.headers,
    text,
    body: isJson ? JSON.parse(text) : undefined,
    instance: response.headers.get('perdure-instance'),
  };
}

/** A client of the admin API. `get` and its like throw on an error; `raw` does not. */
export function adminApi(consoleUrl: string, token: string) {
  const raw = (method, path, body = undefined) =>
    send(method, `${consoleUrl}/api/v1${path}`, body, { authorization: `Bearer ${token}` });
  const checked =
    (method) =>
    async (path, body = undefined) => {
      const answer = await raw(method, path, body);
      if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${answer.text}`);
      return answer.body ?? answer.text;
    };
  return {
    token,
    raw,
    get: checked('GET'),
    post: checked('POST'),
    put: checked('PUT'),
    patch: checked('PATCH'),
    delete: checked('DELETE'),
  };
}
