import { binary, dateTime, decimal, defineService, int64, LocalStore, parseDuration, z } from 'perdure';
import { TestKit } from 'perdure/testing';
import { afterAll, expect, test } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { formatDuration } from '../../lib/workflow/values/duration.ts';
import { toMaskedJson } from '../../lib/workflow/values/masking.ts';
import { revive } from '../../lib/workflow/values/revive.ts';
import { createDatabase, storeOn } from '../support/database.ts';
import { serviceOf } from './three-ways.ts';

const database = new Database('persistence', await createDatabase());
afterAll(() => database.close());

async function run(tree, options = {}) {
  const service = serviceOf(tree);
  const kit = new TestKit({ services: [service], ...options });
  const { instanceId } = await kit.client(service).Start({ id: 'one' });
  return { kit, instanceId, instance: await kit.instance(instanceId) };
}

test.for([
  '90',
  '90s',
  '1.5 min',
  '1,5 min',
  '00:01:30',
  ' 1m 30S ',
  '1 minute 30 seconds',
  '90000ms',
  '0.025 h',
  '0.00:01:30',
])('"%s" is 90 seconds', (typed) => {
  expect(parseDuration(typed)).toBe(90_000);
});

test.for([
  ['6M', 'minutes or months'],
  ['1 year 6m', 'minutes or months'],
  ['1:30', 'hours and minutes, or minutes and seconds'],
  ['1,500 s', 'thousands or a fraction'],
  ['1.500 s', 'thousands or a fraction'],
  ['1 500 s', '1 has no unit'],
  ['1h30', '30 has no unit'],
  ['-5s', 'negative'],
  ['5 fortnights', '"fortnights" is not a unit'],
  ['about 5s', 'not a number and a unit'],
  ['', 'not a number and a unit'],
  ['1e400', 'is not a unit'],
  ['500 years', 'over 100 years'],
])('the duration "%s" is refused, with its cause', ([typed, cause]) => {
  expect(() => parseDuration(typed)).toThrow(cause);
});

test.for([
  ['3 months', '3 months'],
  ['12 months', '1 year'],
  ['1y 2d', '1 year 2d'],
  ['1H 30M', '90m'],
  ['90 days', '90d'],
  ['1d 1s', '1d 1s'],
])('the duration "%s" is shown as "%s"', ([typed, shown]) => {
  expect(formatDuration(parseDuration(typed))).toBe(shown);
});

test('decimals, 64-bit integers, dates and bytes cross the wire and a save exactly, and so do Map, Set and any string', async () => {
  const wire = z.object({ id: z.string(), price: decimal(), count: int64(), at: dateTime(), scan: binary() });
  const kept = { table: new Map([[1n, new Set([new Date(5)])]]), text: 'a\0b \ud83d "\\ 𝄞' };
  const service = defineService({
    name: 'Ledger',
    variables: wire.extend({ table: z.map(z.bigint(), z.set(z.date())), text: z.string() }),
    promote: ['text', 'count'],
    operations: { Put: { request: wire }, Get: { request: wire.pick({ id: true }), reply: wire } },
    body: (w) =>
      w.sequence(
        w.receive('Put', {
          createsInstance: true,
          correlatesOn: { id: ({ id }) => id },
          handle: ({ request }) => ({ ...request, ...kept }),
        }),
        w.receiveAndReply('Get', { correlatesOn: { id: ({ id }) => id }, reply: ({ vars }) => vars }),
      ),
  });
  const kit = new TestKit({ services: [service], store: await storeOn(database), settings: { idleUnload: '0s' } });
  const sent = {
    id: kept.text,
    price: '12345678901234567890.10',
    count: 2n ** 63n - 1n,
    at: new Date(),
    scan: new Uint8Array([0, 255]),
  };

  const { instanceId } = await kit.client(service).Put(sent);
  expect((await kit.client(service).Get(sent)).reply).toEqual(sent);
  expect((await kit.instance(instanceId)).variables).toEqual({ ...sent, ...kept });
  expect(wire.shape.count.safeParse(2 ** 53 + 2).success).toBe(false);
  await kit.stop();
});

test.for([
  [
    'a class instance',
    (w) =>
      w.scope(
        () => ({ client: { socket: new AbortController() } }),
        () => w.persist(),
      ),
    /The variable client\.socket cannot be stored/,
  ],
  [
    'a function',
    (w) =>
      w.scope(
        () => ({ f: 0 }),
        () => w.step('S', () => ({ f() {} })),
      ),
    /The variable f cannot be stored/,
  ],
  ['the wrong type', (w) => w.step('S', () => ({ n: 'five' })), /The variable n: .*expected number/],
  ['an undeclared name', (w) => w.step('S', () => ({ total: 5 })), /There is no variable "total"/],
  ['a change in place', (w) => w.step('S', ({ vars }) => void Object.assign(vars, { n: 5 })), /read only property 'n'/],
])('a variable with %s suspends the instance, and is named', async ([, tree, reason]) => {
  expect((await run(tree)).instance).toMatchObject({
    status: 'suspended',
    suspension: { reason: expect.stringMatching(reason) },
  });
});

test('a loop that never waits lets other work run, keeps its state small, and can be suspended', async () => {
  const service = serviceOf((w, t) => w.while(() => true, t.count()));
  const store = new LocalStore();
  const kit = new TestKit({ services: [service], store, settings: { monitoring: 'off' } });
  const started = kit.client(service).Start({ id: 'one' });
  const current = async () => (await store.get((await store.list({ limit: 1 })).map(({ id }) => id)))[0];

  await expect.poll(async () => (await current())?.revision).toBeGreaterThan(20);
  await kit.command((await current()).id, 'suspend');
  await started;
  expect(await current()).toMatchObject({ status: 'suspended', state: expect.stringMatching(/^.{1,1000}$/s) });
});

test("the test kit's sleep rejects at once for a step that is aborted already", async () => {
  const { kit } = await run((w) => w.sequence());
  const sleeping = kit.sleep('1h', AbortSignal.abort('stopped')).catch((reason) => reason);
  await kit.advance('1h');
  expect(await sleeping).toBe('stopped');
});

test.for([
  ['a tuple', z.tuple([z.date()], z.bigint()), [new Date(0), 1n, 2n]],
  ['a lazy schema', z.lazy(() => z.array(z.date())), [new Date(0)]],
  ['a catchall', z.object({ id: z.string() }).catchall(z.date()), { id: 'one', constructor: new Date(0) }],
  ['a map of sets', z.map(z.number(), z.set(z.bigint())), new Map([[1, new Set([2n])]])],
])('the value of %s comes back from the JSON that an operator edits', ([, schema, value]) => {
  expect(revive(schema, toMaskedJson(value, new Set()))).toEqual(value);
});

test('a zone that never ends fails its call', async () => {
  const service = serviceOf((w, t) => t.on('ask', { body: () => w.while(() => true, t.count()) }));
  const client = new TestKit({ services: [service], settings: { monitoring: 'off' } }).client(service);
  await client.Start({ id: 'one' });
  await expect(client.ask({ id: 'one' })).rejects.toMatchObject({ code: 'workflow-fault' });
});
