import { createServer } from 'node:http';
import { defineService, sensitive, z } from 'perdure';
import { TestKit } from 'perdure/testing';
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../support/servers.ts';

const PROBLEM = { 'content-type': 'application/problem+json' };
const CARD = '4111111111111111';
const TRACEPARENT = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;

/** Sends once, with three attempts, and keeps the fault. Without `answer`, the send goes over the network. */
async function send(
  answer,
  { url = 'https://bank.example/charge', headers = {}, traceparent = undefined, reply = undefined } = {},
) {
  const [requests, faults] = [[], []];
  const service = defineService({
    name: 'Shop',
    operations: { Go: { request: z.object({}) } },
    body: (w) =>
      w.sequence(
        w.receive('Go', { createsInstance: true }),
        w.try(
          w.send('Charge', {
            url,
            headers: () => headers,
            operation: { request: z.object({ amount: z.number(), card: sensitive(z.string()) }), reply },
            request: () => ({ amount: 5, card: CARD }),
            retry: { attempts: 3 },
          }),
          { catch: { '*': (w) => w.step('Note', ({ fault }) => void faults.push(fault)) } },
        ),
      ),
  });
  const http = answer && ((request) => answer(request, requests.push(request)));
  const kit = new TestKit({ services: [service], http });
  const { instanceId } = await kit.client(service).Go({}, { traceparent });
  return { kit, requests, faults, status: async () => (await kit.instance(instanceId)).status };
}

test('the kit stands in for an address, and sees the request as it would leave', async () => {
  const { requests, status } = await send(() => new Response(), {
    url: 'https://bob:p%40ss@bank.example/charge',
    traceparent: TRACEPARENT,
  });
  const [{ url, method, headers }] = requests;
  expect([url, method, await requests[0].json(), await status()]).toEqual([
    'https://bank.example/charge',
    'POST',
    { amount: 5, card: CARD },
    'completed',
  ]);
  expect(Object.fromEntries(headers)).toMatchObject({
    authorization: `Basic ${btoa('bob:p@ss')}`,
    traceparent: expect.stringContaining('a'.repeat(32)),
  });
});

const credit = { title: 'No credit', detail: 'Balance is 30, cost is 50.', balance: 30 };
const coded = { code: 'declined', detail: 'The card was declined.' };

test.for([
  [
    'JSON',
    () => Response.json({ error: { decline_code: 'stolen_card' } }, { status: 402 }),
    'http-402',
    'bank.example answered 402.',
    { error: { decline_code: 'stolen_card' } },
  ],
  [
    'a problem with no code',
    () => Response.json(credit, { status: 400, headers: PROBLEM }),
    'http-400',
    'bank.example answered 400: Balance is 30, cost is 50.',
    credit,
  ],
  [
    'a problem with a title alone',
    () => Response.json({ title: 'Busy', code: 7 }, { status: 409, headers: PROBLEM }),
    'http-409',
    'bank.example answered 409: Busy',
    { title: 'Busy', code: 7 },
  ],
  [
    'a problem with a code',
    () => Response.json(coded, { status: 402, headers: PROBLEM }),
    'declined',
    coded.detail,
    coded,
  ],
  [
    "Perdure's problem",
    () => Response.json({ ...coded, data: { left: 1 } }, { status: 422, headers: PROBLEM }),
    'declined',
    coded.detail,
    { left: 1 },
  ],
  [
    'an empty problem',
    () => new Response('', { status: 404, headers: PROBLEM }),
    'http-404',
    'bank.example answered 404.',
    undefined,
  ],
  [
    'a broken problem',
    () => new Response('{"ti', { status: 404, headers: PROBLEM }),
    'http-404',
    'bank.example answered 404.',
    '{"ti',
  ],
  [
    'text',
    () => new Response('No such account', { status: 404 }),
    'http-404',
    'bank.example answered 404.',
    'No such account',
  ],
  [
    'a field named __proto__',
    () => new Response('{"__proto__":{"a":1},"b":2}', { status: 400, headers: PROBLEM }),
    'http-400',
    'bank.example answered 400.',
    { b: 2 },
  ],
  [
    'a page of 1 MB',
    () => new Response('x'.repeat(1e6), { status: 403 }),
    'http-403',
    'bank.example answered 403.',
    'x'.repeat(65_536),
  ],
])(
  'a refusal with %s is a fault that has what it said, and is not retried',
  async ([, answer, code, message, data]) => {
    const { faults, requests } = await send(answer);
    expect([faults[0].code, faults[0].message, faults[0].data, requests.length]).toEqual([code, message, data, 1]);
  },
);

test('a refusal that quotes the credentials does not bring them into the instance or its records', async () => {
  const headers = { authorization: 'Bearer sk_live_4242', 'x-api-key': 'key-of-ours', accept: 'application/json' };
  const { faults, kit } = await send(
    () => Response.json({ detail: Object.values(headers).join(' ') }, { status: 401, headers: PROBLEM }),
    { headers },
  );
  expect(faults[0].data).toEqual({ detail: 'Bearer •••••• •••••• application/json' });
  expect(JSON.stringify([faults, kit.events])).not.toMatch(/sk_live|of-ours/);
});

test('a refusal that quotes a sensitive field has it masked, so that no copy of its reason shows it', async () => {
  const { faults } = await send(() => Response.json({ reason: `${CARD} is stolen`, left: 3 }, { status: 402 }));
  expect(faults[0].data).toEqual({ reason: '•••••• is stolen', left: 3 });
});

test.for(['<html>Paid</html>', '{"id":7}', ''])('a 200 with %j for its reply is not sent again', async (body) => {
  const { faults, requests } = await send(() => new Response(body), { reply: z.object({ id: z.string() }) });
  expect([faults[0].code, requests.length]).toEqual(['invalid-reply', 1]);
});

test.for([
  ['seconds', { 'retry-after': '60' }, 60],
  [
    "a date, by the server's own clock",
    { 'retry-after': 'Wed, 21 Oct 2015 07:30:00 GMT', date: 'Wed, 21 Oct 2015 07:28:00 GMT' },
    120,
  ],
  ['more than a day', { 'retry-after': '999999999' }, 86_400],
  ["less than the policy's wait", { 'retry-after': '0' }, 1],
  ['nonsense', { 'retry-after': 'soon' }, 1],
])('the next attempt waits as it should for a Retry-After of %s', async ([, headers, seconds]) => {
  const { kit, requests, status } = await send(
    (_request, count) => new Response('', count === 1 ? { status: 429, headers } : {}),
  );
  await kit.advance(`${seconds * 1000 - 1}ms`);
  expect(requests).toHaveLength(1);
  await kit.advance('1ms');
  expect([requests.length, await status()]).toEqual([2, 'completed']);
});

test("only the step's timeout ends the wait for an answer, and not that of the HTTP client", async () => {
  const [usual, hasty] = [getGlobalDispatcher(), new Agent({ headersTimeout: 1 })];
  const held = [];
  const port = await listen(createServer((_request, response) => held.push(response)));
  setGlobalDispatcher(hasty);
  onTestFinished(() => setGlobalDispatcher(usual));

  const url = `http://127.0.0.1:${port}/`;
  const sending = send(undefined, { url });
  await expect.poll(() => held.length).toBe(1);
  // A request that begins later has been given up by the client, so the send's would have been too.
  await expect(hasty.request({ origin: url, path: '/', method: 'GET' })).rejects.toThrow('Headers Timeout');
  held[0].end();
  const { kit, status } = await sending;
  expect([await status(), kit.events.filter(({ type }) => type === 'step.retrying')]).toEqual(['completed', []]);
});
