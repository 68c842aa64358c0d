// Each of these once gave a wrong value with no fault.
import { defineActivity, defineService, Fault, z } from 'perdure';
import { TestKit, VirtualClock } from 'perdure/testing';
import { expect, test } from 'vitest';

async function run(variables, tree, { request = z.object({}), ...options } = {}) {
  const service = defineService({
    name: 'Case',
    variables: z.object(variables),
    operations: { Go: { request } },
    body: (w) => w.sequence(w.receive('Go', { createsInstance: true, handle: options.handle }), tree(w)),
  });
  const kit = new TestKit({ services: [service], ...options });
  const go = async () => kit.instance((await kit.client(service).Go({})).instanceId);
  return { kit, go, instance: await go() };
}

const outcomeOf = async (...given) => {
  const { suspension, variables } = (await run(...given)).instance;
  return suspension ?? variables;
};

test.for([
  ['a condition', (w) => w.if(({ vars }) => vars.score < 600, w.sequence())],
  ['a step', (w) => w.step('Read', ({ vars: { score } }) => ({ copy: score }))],
  [
    'a scope',
    (w) =>
      w.scope(
        () => ({ own: 1 }),
        () => w.assign(({ vars }) => ({ copy: vars.score })),
      ),
  ],
  ['a branch', (w) => w.parallel([w.step('Read', ({ vars }) => ({ copy: vars.score }))])],
])('reading an unset variable in %s is a fault that names it', async ([, tree]) => {
  for (const score of [z.number(), z.coerce.string(), z.number().nullable()]) {
    expect(await outcomeOf({ score, copy: z.unknown() }, tree)).toMatchObject({
      code: 'unset-variable',
      reason: expect.stringContaining('score'),
    });
  }
});

test('an optional variable, a spread and a local that hides an unset one are no fault', async () => {
  const read = ({ vars }) => ({ copy: [vars.note, vars.score, Object.keys({ ...vars })] });
  const tree = (w) =>
    w.scope(
      () => ({ score: undefined }),
      () => w.assign(read),
    );
  expect(
    await outcomeOf({ score: z.number(), other: z.number(), note: z.string().optional(), copy: z.unknown() }, tree),
  ).toEqual({
    copy: [undefined, undefined, ['score']],
  });
});

const values = z.record(z.string(), z.number()).default({});
const each = (body) => (w) => w.parallelForEach(() => ['car', 'house'], body);
const same = defineActivity({ name: 'Same', run: async (input) => input });

test.for([
  ['a step', (w) => w.step('Value', async ({ vars, item }) => ({ values: { ...vars.values, [item]: 1 } }))],
  [
    'a reusable step',
    (w) =>
      w.run(same, { input: ({ vars }) => vars.values, output: (old, { item }) => ({ values: { ...old, [item]: 1 } }) }),
  ],
])("%s that would undo a sibling's write is a fault, and right after a resume", async ([, body]) => {
  const { kit, instance } = await run({ values }, each(body));
  expect(instance.suspension).toMatchObject({
    code: 'stale-write',
    reason: expect.stringContaining('Return a function'),
  });
  await kit.command(instance.id, 'resume');
  expect((await kit.instance(instance.id)).variables.values).toEqual({ car: 1, house: 1 });
});

test.for([
  [
    'returns a function',
    (w) => w.step('Add', ({ vars, item }) => vars.values && ((now) => ({ values: { ...now.values, [item]: 1 } }))),
  ],
  [
    'reads again in its output',
    (w) =>
      w.run(same, {
        input: ({ vars }) => vars.values,
        output: (_, { vars, item }) => ({ values: { ...vars.values, [item]: 1 } }),
      }),
  ],
])('a step that %s adds to what its sibling wrote', async ([, body]) => {
  expect(await outcomeOf({ values }, each(body))).toEqual({ values: { car: 1, house: 1 } });
});

test('a step may overwrite what it has not read, or what is unchanged though the instance was loaded again', async () => {
  const tree = (w) =>
    w.parallel([
      w.sequence(
        w.step('One', () => ({ last: 1 })),
        w.step('Two', () => ({ last: 2 })),
      ),
      w.step('Slow', async ({ vars }) => {
        const values = { ...vars.values, slow: 1 };
        await new Promise((resolve) => setTimeout(resolve, 20));
        return { values, last: 3 };
      }),
    ]);
  expect(await outcomeOf({ values, last: z.number() }, tree)).toEqual({ values: { slow: 1 }, last: 3 });
});

test('no instance sees what another has pushed into a default, of a variable or of a request', async () => {
  const cart = () => z.object({ lines: z.array(z.string()) }).default({ lines: [] });
  const handle = ({ vars, request }) => ({ sizes: [vars.cart.lines.push('a'), request.cart.lines.push('a')] });
  const { go } = await run({ cart: cart(), sizes: z.unknown() }, (w) => w.sequence(), {
    request: z.object({ cart: cart() }),
    handle,
  });
  expect((await go()).variables.sizes).toEqual([1, 1]);
});

test("what a default's Map or Set holds keeps its type, and is not shared", async () => {
  const files = z.map(z.string(), z.unknown()).default(new Map([['logo', new Set([Buffer.from('hi')])]]));
  const handle = ({ vars }) => ({ texts: Array.from(vars.files.get('logo'), (bytes) => bytes.reverse().toString()) });
  const { instance, go } = await run({ files, texts: z.unknown() }, (w) => w.sequence(), { handle });
  expect([instance.variables.texts, (await go()).variables.texts]).toEqual([['ih'], ['ih']]);
});

test('a Buffer comes back as a Buffer, without the memory around it', async () => {
  const tree = (w) =>
    w.sequence(
      w.step('Keep', () => ({ kept: { bytes: Buffer.from('secret hi').subarray(7) } })),
      w.step('Use', ({ vars }) => ({ text: vars.kept.bytes.toString('base64') })),
    );
  expect(await outcomeOf({ kept: z.unknown(), text: z.string() }, tree)).toEqual({
    kept: { bytes: Buffer.from('hi') },
    text: 'aGk=',
  });
});

test.for([
  ['a subclass of Date', new (class Day extends Date {})(0)],
  ['a subclass of Map', new (class Ledger extends Map {})()],
  ['a subclass of Array', new (class Lines extends Array {})()],
  ['a match of a regular expression', /(?<word>a)/.exec('a')],
  ['a Map with a field', Object.assign(new Map(), { total: 1 })],
])('%s would come back as something else, and is refused', async ([, value]) => {
  const tree = (w) => w.step('Keep', () => ({ kept: { value } }));
  expect(await outcomeOf({ kept: z.unknown() }, tree)).toMatchObject({ code: 'unstorable-value' });
});

class Declined extends Error {}
class Expired extends Declined {}
class OverBudget extends Fault {}

test.for([
  [new Expired(), ['Error', 'Declined', 'Expired'], 'Expired'],
  [new Expired(), ['*', 'Error', 'Declined'], 'Declined'],
  [new TypeError(), ['*', 'Error'], 'Error'],
  [new OverBudget('too-much'), ['*', 'Error', 'OverBudget'], 'OverBudget'],
  [new Fault('meant'), ['*', 'Error'], '*'],
])('%s is taken by the closest of the catches %j', async ([thrown, codes, expected]) => {
  const catches = (w) => Object.fromEntries(codes.map((code) => [code, () => w.assign(() => ({ by: code }))]));
  const tree = (w) =>
    w.try(
      w.step('Fail', () => Promise.reject(thrown)),
      { catch: catches(w) },
    );
  expect(await outcomeOf({ by: z.string() }, tree)).toEqual({ by: expected });
});

const circular = { status: 402 };
circular.self = circular;

test.for([
  [new AggregateError([new Error('one'), 'two'], 'All failed'), 'AggregateError', 'All failed: one; two'],
  [new Declined('a', { cause: new Error('b', { cause: new Error('c') }) }), 'Declined', 'a: b: c'],
  [{ code: 'card_declined', message: 'No funds' }, 'Error', '{"code":"card_declined","message":"No funds"}'],
  [circular, 'Error', '"status":402'],
  [new Fault('declined', 'No funds', { cause: new Error('402') }), 'declined', 'No funds'],
  [new Fault('declined', 'No funds.', { retry() {} }), 'declined', 'No funds. Its data.retry cannot be stored'],
])('an operator reads all of %s', async ([thrown, code, reason]) => {
  const tree = (w) => w.step('Fail', () => Promise.reject(thrown));
  expect(await outcomeOf({}, tree)).toMatchObject({ code, reason: expect.stringContaining(reason) });
});

test('a retry with no delay goes on past its 1,025th attempt', async () => {
  const poll = ({ attempt }) => (attempt < 1100 ? Promise.reject(new Error('Not yet')) : { attempt });
  const tree = (w) => w.step('Poll', poll, { retry: { attempts: 2000, delay: '0s' } });
  expect(await outcomeOf({ attempt: z.number() }, tree, { settings: { monitoring: 'off' } })).toEqual({
    attempt: 1100,
  });
});

test.for([
  ['2027-01-15T09:00Z', '1 month', '2027-02-15T09:00Z'],
  ['2027-01-31T09:00Z', '1 month', '2027-02-28T09:00Z'],
  ['2027-12-31T09:00Z', '2 Months 1h', '2028-02-29T10:00Z'],
  ['2028-02-29T00:00Z', '1 year', '2029-02-28T00:00Z'],
  ['2027-03-01T00:00Z', '1.5 years', '2028-09-01T00:00Z'],
  ['2027-01-31T00:00Z', '60 days', '2027-04-01T00:00Z'],
  ['2027-01-31T00:00Z', () => `${1234 / 1000}s`, '2027-01-31T00:00:01.234Z'],
])('from %s, a delay of %s ends at %s', async ([from, length, to]) => {
  const { instance } = await run({}, (w) => w.delay(length), { clock: new VirtualClock(new Date(from)) });
  expect(new Date(instance.wakeAt)).toEqual(new Date(to));
});
