import { defineService, LocalStore, z } from 'perdure';
import { TestKit, VirtualClock } from 'perdure/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { instancesOf, kitsOnEveryStore } from '../support/kits.ts';

const stores = await kitsOnEveryStore();
const name = z.object({ name: z.string() });
const correlatesOn = { name: (request) => request.name };

function serviceOf(body, { version = 1, operations = {} } = {}) {
  return defineService({
    name: 'Payer',
    version,
    variables: name,
    operations: { Start: { request: name }, ...operations },
    body: (w) =>
      w.sequence(
        w.receive('Start', { createsInstance: true, correlatesOn, handle: ({ request }) => request }),
        body(w),
      ),
  });
}

/** `began` notes each attempt, with the seconds that had passed. */
async function setUp(newKit, limits, body, options = {}) {
  const clock = new VirtualClock();
  const [zero, began] = [clock.now(), []];
  const pay = (w, then = (_context) => {}, more = {}, step = 'Pay') =>
    w.step(
      step,
      (context) => {
        began.push(`${context.item ?? context.vars.name} at ${(clock.now() - zero) / 1000}`);
        return then({ ...context, kit });
      },
      { limit: 'bank', ...more },
    );
  const service = serviceOf((w) => body(w, pay), options);
  const kit = await newKit({ services: [service], limits, clock });
  const start = async (names) => {
    const ids = {};
    for (const name of names) ids[name] = (await kit.client(service).Start({ name })).instanceId;
    return ids;
  };
  return { kit, service, began, start, pay };
}

const takes = (duration) => (context) => context.kit.sleep(duration, context.signal);

describe.for(stores)('%s', ([, newKit]) => {
  test('a rate lets so many begin in each second, in order, and the others wait idle', async () => {
    const { kit, service, began, start } = await setUp(newKit, { bank: { perSecond: 2 } }, (w, pay) => pay(w));
    await start('abcde');
    expect((await instancesOf(kit, service)).map(({ status }) => status).join()).toBe(
      'completed,completed,idle,idle,idle',
    );
    if (kit.store) expect(await kit.loadedInstances()).toEqual([]);
    await kit.advance('1 min');
    expect(began).toEqual(['a at 0', 'b at 0', 'c at 1', 'd at 1', 'e at 2']);
  });

  test('a fraction spaces them evenly', async () => {
    const { kit, began, start } = await setUp(newKit, { bank: { perSecond: 0.1 } }, (w, pay) => pay(w));
    await start('abc');
    await kit.advance('1 min');
    expect(began).toEqual(['a at 0', 'b at 10', 'c at 20']);
  });

  test('a concurrency counts the branches of one instance and other instances alike', async () => {
    const { kit, began, start } = await setUp(newKit, { bank: { concurrency: 2 } }, (w, pay) =>
      w.parallelForEach(
        ({ vars }) => [1, 2, 3].map((n) => vars.name + n),
        (w) => pay(w, takes('5s')),
      ),
    );
    await start('ab');
    await kit.advance('1 min');
    expect(began.sort()).toEqual(['a1 at 0', 'a2 at 0', 'a3 at 5', 'b1 at 5', 'b2 at 10', 'b3 at 10']);
  });

  test('every attempt needs a permit, and a retry goes to the end of the queue', async () => {
    const { kit, began, start } = await setUp(newKit, { bank: { perSecond: 1 } }, (w, pay) =>
      pay(w, ({ attempt }) => (attempt < 2 ? Promise.reject(new Error('Busy')) : undefined), {
        retry: { attempts: 2, delay: '10ms' },
      }),
    );
    await start('ab');
    await kit.advance('1 min');
    expect(began).toEqual(['a at 0', 'b at 1', 'a at 2', 'b at 3']);
  });

  test("the wait is no part of a step's timeout, and code that ignores its timeout still counts", async () => {
    const { kit, began, start } = await setUp(newKit, { bank: { concurrency: 1 } }, (w, pay) =>
      pay(w, ({ kit, vars }) => kit.sleep(vars.name === 'a' ? '20s' : '1s', new AbortController().signal), {
        timeout: '2s',
      }),
    );
    const { a, b } = await start('ab');
    await kit.advance('1 min');
    expect(began).toEqual(['a at 0', 'b at 20']);
    expect([(await kit.instance(a)).status, (await kit.instance(b)).status]).toEqual(['suspended', 'completed']);
  });

  test('those that are suspended, cancelled or terminated leave the queue, and a resume gives the place back', async () => {
    const { kit, began, start } = await setUp(newKit, { bank: { perSecond: 1 } }, (w, pay) => pay(w));
    const { b, c, d } = await start('abcdef');
    await Promise.all([kit.command(b, 'suspend'), kit.command(c, 'cancel'), kit.command(d, 'terminate')]);
    await kit.advance('1s');
    await kit.command(b, 'resume');
    await kit.advance('1 min');
    expect(began).toEqual(['a at 0', 'e at 1', 'b at 2', 'f at 3']);
    expect((await kit.instance(c)).status).toBe('cancelled');
  });

  test('a timer or a message can end the wait, and an operator can skip it', async () => {
    const { kit, service, began, start } = await setUp(
      newKit,
      { bank: { perSecond: 0.01 } },
      (w, pay) => w.parallel([pay(w), w.receive('Stop', { correlatesOn }), w.delay('250s')], { until: () => true }),
      { operations: { Stop: { request: name } } },
    );
    const { c } = await start('abcdef');
    await kit.client(service).Stop({ name: 'b' });
    await kit.repair(c, { name: 'skip', activity: 'Pay' });
    await kit.advance('1h');
    expect(began).toEqual(['a at 0', 'd at 100', 'e at 200']);
    expect(new Set((await instancesOf(kit, service)).map(({ status }) => status))).toEqual(new Set(['completed']));
  });

  test('an instance waits for two limits at once', async () => {
    const limits = { bank: { perSecond: 0.1 }, mail: { perSecond: 1 } };
    const { kit, began, start } = await setUp(newKit, limits, (w, pay) =>
      w.parallel([pay(w), pay(w, undefined, { limit: 'mail' }, 'Mail')]),
    );
    await start('ab');
    await kit.advance('1 min');
    expect(began).toEqual(['a at 0', 'a at 0', 'b at 1', 'b at 10']);
  });

  test('a send and a transaction can have a limit', async () => {
    const receiver = defineService({
      name: 'Receiver',
      operations: { Take: { request: name } },
      body: (w) => w.receive('Take', { createsInstance: true }),
    });
    const service = serviceOf((w) =>
      w.parallel([
        w.send('Send', { to: receiver, operation: 'Take', request: ({ vars }) => vars, limit: 'bank' }),
        w.parallelForEach(
          () => [1, 2],
          (w) => w.transaction('Book', async ({ db }) => void (await db.query('select')), { limit: 'bank' }),
        ),
      ]),
    );
    const kit = await newKit({ services: [service, receiver], limits: { bank: { perSecond: 1 } } });
    const { instanceId } = await kit.client(service).Start({ name: 'a' });
    await kit.advance('1999ms');
    expect((await kit.instance(instanceId)).status).toBe('idle');
    await kit.advance('1ms');
    expect([(await kit.instance(instanceId)).status, (await instancesOf(kit, receiver)).length]).toEqual([
      'completed',
      1,
    ]);
  });
});

test('more may wait and run than a host promises at once, or has slots for', async () => {
  const newKit = (options) => new TestKit({ ...options, settings: { maxRunningInstances: 3, monitoring: 'off' } });
  const { kit, began, start } = await setUp(newKit, { bank: { concurrency: 600 } }, (w, pay) =>
    w.parallelForEach(
      () => Array.from({ length: 300 }, (_, n) => n),
      (w) => pay(w, takes('1s')),
    ),
  );
  await start('abcde');
  expect(began).toHaveLength(600);
  await kit.advance('2s');
  expect(began).toHaveLength(1500);
});

test.for([
  ['removes', {}, undefined, 'c at 1'],
  ['renames', { other: { perSecond: 1 } }, 'other', 'c at 2'],
])('instances that wait go on after an edit that %s the limit', async ([, limits, limit, last]) => {
  const store = new LocalStore();
  const first = await setUp(
    (options) => new TestKit({ ...options, store }),
    { bank: { perSecond: 1 } },
    (w, pay) => pay(w),
  );
  await first.start('abc');
  await first.kit.stop();

  const edited = serviceOf((w) => first.pay(w, undefined, { limit }));
  const kit = new TestKit({ services: [edited], limits, store, clock: first.kit.clock });
  await kit.advance('1 min');
  expect(first.began).toEqual(['a at 0', 'b at 1', last]);
  expect(await store.queued('bank', [{ service: 'Payer', version: 1 }], 10)).toEqual([]);
});

test.for([
  [
    { bnak: { perSecond: 1 } },
    '"Pay" in version 1 of Payer has the limit "bank", which is not among the config\'s limits (bnak).',
  ],
  [{ bank: {} }, 'it needs perSecond, concurrency or both'],
  [{ bank: { perSecond: 0 } }, 'perSecond'],
  [{ bank: { concurrency: 1.5 } }, 'concurrency'],
  [{ bank: { perMinute: 5 } }, 'perMinute'],
])('the limits %j are refused at load', ([limits, message]) => {
  const services = [serviceOf((w) => w.step('Pay', () => {}, { limit: 'bank' }))];
  expect(() => new TestKit({ services, limits })).toThrow(message);
});

test('a step with a limit cannot stand in a zone, where nothing may wait', () => {
  expect(() => serviceOf((w) => w.noPersist(w.step('Pay', () => {}, { limit: 'bank' })))).toThrow('"Pay" needs a save');
});

test('a step that a cancel runs again after a crash waits for its limit, and one that only waited never runs', async () => {
  const farm = { store: new LocalStore(), clock: new VirtualClock(), limits: { bank: { perSecond: 0.1 } } };
  const [zero, trace] = [farm.clock.now(), []];
  const note = (what, { vars }) => void trace.push(`${what} ${vars.name} at ${(farm.clock.now() - zero) / 1000}`);
  let kit: TestKit;
  const pay = (context) => note('pay', context) ?? kit.sleep('1s', context.signal);
  const service = serviceOf((w) =>
    w.compensable('Payment', w.step('Pay', pay, { limit: 'bank' }), {
      compensate: w.step('Refund', (context) => note('refund', context)),
    }),
  );
  kit = new TestKit({ ...farm, services: [service] });
  const ids = [];
  for (const name of 'ab') ids.push((await kit.client(service).Start({ name })).instanceId);
  await kit.stop();
  for (const id of ids) await kit.command(id, 'cancel');

  kit = new TestKit({ ...farm, services: [service] });
  await kit.advance('1 min');
  expect(trace).toEqual(['pay a at 0', 'pay a at 10', 'refund a at 11']);
  expect((await instancesOf(kit, service)).map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);
});

test('an instance that waits for its limit to run a step again before a cancel can be suspended, but not moved', async () => {
  const farm = { store: new LocalStore(), clock: new VirtualClock(), limits: { bank: { perSecond: 0.01 } } };
  let kit: TestKit;
  const pay = (w) => w.step('Pay', ({ signal }) => kit.sleep('1s', signal), { limit: 'bank' });
  const refund = vi.fn();
  const service = serviceOf((w) =>
    w.sequence(
      w.compensable('Payment', pay(w), { compensate: w.step('Refund', refund) }),
      w.step('Thank', () => {}),
    ),
  );
  kit = new TestKit({ ...farm, services: [service] });
  const { instanceId: id } = await kit.client(service).Start({ name: 'a' });
  await kit.stop();
  await kit.command(id, 'cancel');

  kit = new TestKit({ ...farm, services: [service] });
  await kit.advance('5s');
  await kit.command(id, 'suspend');
  await kit.advance('2s');
  expect((await kit.instance(id)).status).toBe('suspended');
  await expect(kit.repair(id, { name: 'move', to: 'Thank' })).rejects.toThrow('It is about to be cancelled.');
  await kit.command(id, 'resume');
  await kit.advance('2 min');
  expect((await kit.instance(id)).status).toBe('cancelled');
  expect(refund).toHaveBeenCalledOnce();
});

test('a loop that never waits is reported after a minute, but a cancel that waits for a limit is not', async () => {
  const farm = { store: new LocalStore(), clock: new VirtualClock(), limits: { bank: { perSecond: 0.01 } } };
  let kit: TestKit;
  const work = ({ signal }) => kit.sleep('1s', signal);
  const service = serviceOf((w) =>
    w.if(
      ({ vars }) => vars.name === 'loop',
      w.while(() => true, w.step('Spin', work)),
      w.compensable('Payment', w.step('Pay', work, { limit: 'bank' }), {}),
    ),
  );
  kit = new TestKit({ ...farm, services: [service] });
  const { instanceId: cancelled } = await kit.client(service).Start({ name: 'a' });
  await kit.stop();
  await kit.command(cancelled, 'cancel');
  kit = new TestKit({ ...farm, services: [service] });
  const { instanceId: loop } = await kit.client(service).Start({ name: 'loop' });
  await kit.advance('2s');

  const now = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 61_000);
  onTestFinished(() => now.mockRestore());
  await kit.advance('2s');
  expect(kit.engine.load.read()).toMatchObject([{ runningInstances: 2, looping: { ids: [loop] } }]);
  await kit.stop();
});
