import { request } from 'node:http';
import { connect } from 'node:net';
import { Readable } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { signedInClient } from '../support/console-client.ts';
import { startFarm } from '../support/farm.ts';
import { send } from '../support/processes.ts';
import { JOB, JOBS } from './jobs.ts';

const MIB = 1024 * 1024;

// A process that keeps or unfolds too much of what it is sent dies of this.
const farm = await startFarm({ config: JOBS, variables: { NODE_OPTIONS: '--max-old-space-size=128' } });
const { paths } = await farm.api.get('/openapi.json');
const routes = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, route]) => ({ ...route, path, method: method.toUpperCase() })),
);
const start = (body) => farm.host.call(`${JOB}/Start`, body);

const nested = (depth) => `{"key":${'['.repeat(depth)}${']'.repeat(depth)}}`;
const UNREADABLE = [
  ['cut short', '{"key": "a', /not valid JSON/],
  ['not UTF-8', new Uint8Array([0x7b, 0xff, 0xfe, 0x7d]), /not encoded in UTF-8/],
  ['too deep', nested(64), /more than 64 levels/],
  ['with a prototype', '{"key": "a", "__proto__": {}}', /__proto__/],
  ['not an object', '[1]', /object/],
];

const ENTITIES = { '&quot;': '"', '&#x27;': "'", '&lt;': '<', '&gt;': '>', '&amp;': '&' };
const shownText = (html) =>
  html.replace(/<script.*?<\/script>|<.*?>/gs, '').replace(/&.+?;/g, (name) => ENTITIES[name]);

/** Sends up to 1 GiB without saying how much, until it is answered. */
const flood = (url, headers = {}) =>
  new Promise((resolve, reject) => {
    const chunk = Buffer.alloc(MIB, ' ');
    const sending = request(url, { method: 'POST', headers: { 'content-type': 'application/json', ...headers } });
    sending.on('error', reject).on('response', ({ statusCode }) => {
      resolve({ statusCode, sent: sending.socket.bytesWritten });
      sending.destroy();
    });
    Readable.from(Array(1024).fill(chunk)).pipe(sending);
  });

test.for(UNREADABLE)('a body that is %s gets 400 from the host and from every admin route', async ([, body, cause]) => {
  expect((await start(body)).body).toMatchObject({ code: 'invalid-message', detail: expect.stringMatching(cause) });
  for (const { method, path } of routes.filter(({ requestBody }) => requestBody)) {
    const answer = await farm.api.raw(method, path.replace(/\{\w+\}/g, 'x'), body);
    expect(answer.body, `${method} ${path}`).toMatchObject({ status: 400, detail: expect.stringMatching(cause) });
  }
});

test('a body at the size limit that is all brackets is refused without being unfolded', async () => {
  expect((await start(nested(2 * MIB - 8))).body.detail).toMatch(/more than 64 levels/);
  expect((await farm.api.raw('POST', '/bulk', nested(4 * MIB - 8))).body.detail).toMatch(/more than 64 levels/);

  const wide = (count) => JSON.stringify({ key: Array(count).fill([{}]) });
  expect((await start(wide(800_000))).body).toMatchObject({ status: 413, detail: expect.stringContaining('500,000') });
  expect((await start(wide(160_000))).body).toMatchObject({ status: 400, detail: expect.stringMatching(/^key/) });
});

test('a body is taken up to the limit, and an endless one is refused there', async () => {
  expect((await start('{"key": "largest", "kind": "unrecorded"}'.padEnd(4 * MIB))).status).toBe(200);
  expect((await start('{"key": "larger"}'.padEnd(4 * MIB + 1))).body).toMatchObject({ status: 413, code: 'too-large' });

  const authorization = `Bearer ${farm.api.token}`;
  for (const url of [`${farm.host.url}/${JOB}/Start`, `${farm.console.url}/api/v1/bulk`]) {
    const { statusCode, sent } = await flood(url, url.includes('/api/') ? { authorization } : {});
    expect(statusCode, url).toBe(413);
    expect(sent, url).toBeLessThan(64 * MIB);
  }
});

test('the sign-in form and the pages refuse an endless body too, and all refuse endless headers', async () => {
  for (const path of ['/api/auth/callback/credentials', '/sign-in']) {
    const { statusCode, sent } = await flood(farm.console.url + path);
    expect([statusCode, sent < 64 * MIB], path).toEqual([411, true]);
  }
  expect(
    (await send('POST', `${farm.console.url}/api/auth/callback/credentials`, ' '.repeat(8 * MIB + 1))).status,
  ).toBe(413);
  for (const { url } of [farm.host, farm.console]) {
    expect((await send('GET', `${url}/healthz`, undefined, { long: 'a'.repeat(17_000) })).status).toBe(431);
  }
});

test.for([
  ['endless headers', `Long: ${'a'.repeat(17_000)}`, { status: 431, code: 'headers-too-large' }],
  ['a malformed header', 'No colon', { status: 400, code: 'invalid-message' }],
])('a host that hangs up on %s says why, and that it does', async ([, header, problem]) => {
  const socket = connect(Number(new URL(farm.host.url).port), '127.0.0.1');
  socket.write(`GET /healthz HTTP/1.1\r\nHost: localhost\r\n${header}\r\n\r\n`);
  const [head, body] = (await textOf(socket)).split('\r\n\r\n');

  expect(head).toMatch(/^Connection: close$/im);
  expect(JSON.parse(body)).toMatchObject(problem);
});

test('a field of the wrong type is named', async () => {
  expect((await start({ key: 'a', wait: 'soon' })).body).toMatchObject({
    status: 400,
    detail: expect.stringMatching(/^wait/),
  });
  expect((await farm.api.raw('GET', '/instances?limit=many')).body.detail).toMatch(/^limit/);
});

test('no odd value in any field of any admin route is answered with 5xx', async () => {
  const { instance } = await start({ key: 'target', kind: 'unrecorded' });
  const sound = { id: instance, name: 'Job', service: 'Job', command: 'suspend' };
  const failures = [];
  for (const { method, path, parameters, requestBody } of routes) {
    const fields = Object.keys(requestBody?.content['application/json'].schema.properties ?? {});
    for (const field of [...parameters.map(({ name }) => name), ...fields]) {
      for (const value of ['a\0b', 1e30, ...(fields.includes(field) ? [{ a: ['\ud800'] }] : [])]) {
        const typed = (name) => encodeURIComponent(name === field ? String(value) : (sound[name] ?? '1'));
        const isInQuery = !fields.includes(field) && !path.includes(`{${field}}`);
        const address =
          path.replace(/\{(\w+)\}/g, (_, name) => typed(name)) + (isInQuery ? `?${field}=${typed(field)}` : '');
        const { status } = await farm.api.raw(method, address, fields.includes(field) ? { [field]: value } : undefined);
        if (status >= 500) failures.push(`${method} ${path} ${field}=${JSON.stringify(value)}: ${status}`);
      }
    }
  }
  expect(routes.length).toBeGreaterThan(40);
  expect(failures).toEqual([]);
});

test('a numeric key too large to be exact is refused, never rounded', async () => {
  expect((await start('{"key": 9007199254740991, "kind": "unrecorded"}')).status).toBe(200);
  for (const key of ['9007199254740992', '9007199254740993', '-9007199254740993', '1e21']) {
    expect((await start(`{"key": ${key}}`)).body.detail, key).toMatch(/too large to be exact/);
  }
});

test('any Unicode text goes through message, key, state, search and screen unchanged', async () => {
  const browser = await signedInClient(farm, 'reader', 'operator');
  const awkward = [
    'a\0b',
    'é',
    'e\u0301',
    '👩‍👩‍👧',
    '\u202eעברית',
    ' x ',
    '\ufeffx',
    '\u2028',
    `"'\\%_|<b>&`,
    '\u{10ffff}',
  ];
  const generated = fc.sample(fc.string({ unit: 'binary', minLength: 1, maxLength: 30 }), { seed: 6, numRuns: 15 });
  for (const text of [...awkward, ...generated]) {
    const { instance } = await start({ key: text, text, kind: 'unrecorded' });
    const found = async (query) =>
      (await farm.api.get(`/instances?${new URLSearchParams(query)}`)).items.map(({ id }) => id);

    expect(await farm.api.get(`/instances/${instance}`)).toMatchObject({
      variables: { text },
      keys: [{ value: text }],
    });
    expect(await found({ key: text }), text).toEqual([instance]);
    expect(await found({ where: `text = "${text}"` }), text).toEqual([instance]);
    // HTML cannot hold control characters.
    if (!/\p{Cc}/u.test(text))
      expect(shownText((await browser.request(`/instances/${instance}`)).text)).toContain(text);
    expect((await farm.host.call(`${JOB}/Finish`, { key: text, kind: 'unrecorded' })).body).toEqual({ text });
  }
});
