import { LocalStore, z } from 'perdure';
import { TestKit } from 'perdure/testing';
import { describe, expect, test } from 'vitest';
import { kitsOnEveryStore } from '../support/kits.ts';
import { correlatesOn, request, serviceOf, startLoan } from './loan.ts';

describe.for(await kitsOnEveryStore())('%s', ([, kitOf]) => {
  const start = (tree, options) => startLoan(kitOf, tree, options);

  test('a skip lets a failed step count as done, with checked variables, and only once', async () => {
    const { skip, instance, trace } = await start((_w, t) => [t.fail('Pay'), t.log('Thank'), t.wait('Rest')]);
    await expect(skip('Pay', { receipt: 5 })).rejects.toThrow(/receipt/);
    await expect(skip('Pay', { unknown: 5 })).rejects.toThrow(/unknown/);
    await expect(skip('Thank')).rejects.toThrow('It stands at "Pay".');
    await skip('Pay', { receipt: 'T-1' });
    await expect(skip('Pay')).rejects.toThrow('It stands at "Rest".');
    expect(await instance()).toMatchObject({ status: 'idle', variables: { receipt: 'T-1' } });
    expect(trace).toEqual(['Thank']);
  });

  test('a skipped failure counts as recovered, and neither it nor a skipped wait as completed', async () => {
    const { kit, skip } = await start((_w, t) => [t.fail('Pay'), t.wait('Rest'), t.log('Thank')]);
    await skip('Pay');
    await skip('Rest');
    const named = (type) => kit.events.filter((event) => event.type === type).map(({ name }) => name);
    expect(named('instance.recovered')).toEqual(['Pay']);
    expect(named('activity.completed')).toEqual(['Apply', 'Thank', 'Sequence with Apply']);
  });

  test('a variable that an operator changes keeps the types of its untouched parts, whatever its schema', async () => {
    const [first, second] = [new Date(1), new Date(2)];
    const order = { note: 'old', total: 7n, lines: [{ at: first }, { at: second, count: 1 }] };
    const variables = z.object({ order: z.unknown().default(order) });
    const { skip, instance } = await start((_w, t) => [t.fail('Pay'), t.wait('Rest')], { service: { variables } });
    const [early, late] = [first.toISOString(), second.toISOString()];
    await skip('Pay', { order: { note: 'new', total: '7', lines: ['added', { at: late, count: 2 }, { at: early }] } });
    expect((await instance()).variables.order).toEqual({
      note: 'new',
      total: 7n,
      lines: ['added', { at: second, count: 2 }, { at: first }],
    });
  });

  test("a compensable's settling is named after it", async () => {
    const { kit } = await start((w, t) => [w.compensable('Order', t.log('Place'), { compensate: t.log('Recall') })]);
    expect(kit.events.map(({ name }) => name)).toContain('Confirmation of Order');
  });

  test('an instance that is held before its last confirmations stands nowhere, and can be moved back', async () => {
    const { kit, id, planOf, skip, move, instance, trace } = await start((w, t) => [
      t.wait('Rest'),
      w.compensable('Order', t.log('Place'), { confirm: t.log('Ship') }),
      w.step('Pack', ({ signal }) => kit.sleep('1m', signal)),
    ]);
    await kit.advance('1h');
    await kit.command(id, 'suspend');
    await kit.advance('1m');
    expect(await instance()).toMatchObject({ status: 'suspended', waiting: [] });
    await expect(skip('Pack')).rejects.toThrow(/does not wait there\.$/);
    expect(await planOf('Pack')).toMatchObject({ runsAgain: ['Pack'], passesOver: [] });
    await move('Pack');
    await kit.advance('1m');
    expect([(await instance()).status, trace]).toEqual(['completed', ['Place', 'Ship']]);
  });

  test("a move's plan names the assigns that have a name, among what runs again", async () => {
    const { kit, id, planOf } = await start((w, t) => [
      w.named(
        'Reset',
        w.assign(() => ({ rate: 0 })),
      ),
      w.assign(() => ({ rate: 2 })),
      t.wait('Rest'),
    ]);
    await kit.command(id, 'suspend');
    expect(await planOf('Reset')).toMatchObject({ runsAgain: ['Reset', 'Rest'] });
  });

  test("a skipped trigger wins its pick, and an operator's hold stays", async () => {
    const { kit, id, skip, instance, trace } = await start((w, t) => [
      w.pick(w.branch(t.wait('Soon'), t.log('soon')), w.branch(t.wait('Late', '9h'), t.log('late'))),
    ]);
    await kit.command(id, 'suspend');
    await skip('Late');
    await kit.advance('1 day');
    expect([(await instance()).status, trace]).toEqual(['suspended', []]);
    await kit.command(id, 'resume');
    expect(trace).toEqual(['late']);
  });

  test('a skip takes all failed runs of a step, and does not run another failed step again', async () => {
    const { skip, instance, trace } = await start((w, t) => [
      w.parallel([
        w.parallelForEach(
          () => [1, 2, 3],
          () => t.fail('Value', ({ item }) => item > 1),
        ),
        t.fail('Check'),
      ]),
      t.log('Done'),
    ]);
    await skip('Value');
    expect(await instance()).toMatchObject({ status: 'suspended', waiting: ['Check'] });
    await skip('Check');
    expect(trace).toEqual(['Value1', 'Done']);
  });

  test('a skip is refused where several rounds wait, and for a local variable of another type', async () => {
    const { skip } = await start((w, t) => [
      w.scope(
        () => ({ hours: 3 }),
        (w) =>
          w.parallel([
            w.parallelForEach(
              () => [1, 2],
              () => t.wait('Rest'),
            ),
            t.fail('Check'),
          ]),
      ),
    ]);
    await expect(skip('Rest')).rejects.toThrow('2 rounds of a loop wait at "Rest".');
    await expect(skip('Check', { hours: '9' })).rejects.toThrow('hours is of another type');
    await skip('Check', { hours: 9 });
  });

  test('a message that waits in the inbox is taken after a skip', async () => {
    const tree = (w, t) => [t.fail('Pay'), t.log('Note'), w.receive('Sign', { correlatesOn }), t.log('File')];
    const { kit, service, skip, trace } = await start(tree, { operations: { Sign: { request } } });
    await kit.client(service).Sign({ id: 'one' });
    await skip('Pay');
    expect(trace).toEqual(['Note', 'File']);
  });

  test('a move in one branch does not run the failed step of another again', async () => {
    let payments = 0;
    const { move, instance } = await start((w, t) => [
      w.parallel([w.sequence(t.log('Rate'), t.wait('Rest')), t.fail('Pay', () => ++payments)]),
    ]);
    await move('Rate');
    expect([(await instance()).status, payments]).toEqual(['suspended', 1]);
  });

  test('a skip of a failed compensation lets a cancel end, where a move is refused', async () => {
    const { kit, id, skip, move, instance, trace } = await start((w, t) => [
      w.compensable('Room', t.log('book'), { compensate: t.log('free') }),
      w.compensable('Flight', t.log('fly'), { compensate: t.fail('Refund') }),
      t.wait('Rest'),
    ]);
    await kit.command(id, 'cancel');
    await expect(move('Rest')).rejects.toThrow('It is being cancelled.');
    await skip('Refund');
    expect([(await instance()).status, trace]).toEqual(['cancelled', ['book', 'fly', 'free']]);
  });

  test('a move runs a compensable again only if no earlier run of it is unsettled', async () => {
    const { kit, id, move, trace } = await start((w, t) => [
      t.log('Plan'),
      w.compensable('Trip', w.compensable('Room', t.log('Book'), { compensate: t.log('Free') }), {}),
      w.compensable('Car', t.log('Hire'), { compensate: t.log('Return') }),
      w.compensate('Car'),
      t.wait('Rest'),
    ]);
    await kit.command(id, 'suspend');
    for (const to of ['Plan', 'Trip', 'Room', 'Book']) await expect(move(to)).rejects.toThrow('"Trip" would run again');
    await move('Hire');
    await kit.command(id, 'cancel');
    expect(trace).toEqual(['Plan', 'Book', 'Hire', 'Return', 'Hire', 'Return', 'Free']);
  });

  test("a move forward to a compensable is not hindered by an earlier round's run", async () => {
    const { kit, id, move, trace } = await start((w, t) => [
      w.forEach(
        () => [1, 2],
        (w) =>
          w.sequence(
            t.fail('Ask', ({ item }) => item === 2),
            w.compensable('Room', t.log('Book'), { compensate: t.log('Free') }),
          ),
      ),
      t.wait('Rest'),
    ]);
    await move('Book');
    await kit.command(id, 'cancel');
    expect(trace).toEqual(['Ask1', 'Book1', 'Book2', 'Free2', 'Free1']);
  });

  test('a move may begin a compensable anew that has failed half way, which undoes that half first', async () => {
    const { move, trace } = await start((w, t) => [
      t.log('Plan'),
      w.compensable(
        'Trip',
        w.sequence(w.compensable('Room', t.log('Book'), { compensate: t.log('Free') }), t.fail('Pay')),
        {},
      ),
    ]);
    await expect(move('Book')).rejects.toThrow('"Room" would run again');
    await move('Plan');
    expect(trace).toEqual(['Plan', 'Book', 'Free', 'Plan', 'Book']);
  });

  const settling = (w, t, name, body = t.log(`Book ${name}`)) =>
    w.compensable(name, body, { compensate: t.log(`Free ${name}`), confirm: t.log(`Keep ${name}`) });
  const halfDone = (w, t) => w.sequence(settling(w, t, 'Room'), settling(w, t, 'Car'), t.fail('Pay'));

  test.for([
    ['a compensable', (w, t) => w.compensable('Trip', halfDone(w, t), {}), ['Free Car', 'Free Room']],
    [
      'a compensable with a handler',
      (w, t) => w.compensable('Trip', halfDone(w, t), { onCancel: t.log('Abort') }),
      ['Abort', 'Keep Car', 'Keep Room'],
    ],
    [
      'a compensable whose handler compensates a part',
      (w, t) => w.compensable('Trip', halfDone(w, t), { onCancel: w.compensate('Room') }),
      ['Free Room', 'Keep Car'],
      ['Compensate Room'],
    ],
    [
      'a compensable with completed ones two deep',
      (w, t) => w.compensable('Trip', w.sequence(settling(w, t, 'Stay', settling(w, t, 'Room')), t.fail('Pay')), {}),
      ['Free Stay', 'Keep Room'],
    ],
    [
      'a scope whose handler compensates',
      (w, t) => w.cancellationScope(halfDone(w, t), w.compensate('Car')),
      ['Free Car'],
      ['Compensate Car'],
    ],
    ['a sequence', halfDone, []],
  ])(
    'the plan of a move out of %s lists just the handlers that then run',
    async ([, tree, handlers, settlers = []]) => {
      const { planOf, move, trace } = await start((w, t) => [tree(w, t), t.wait('Rest')]);
      const { cleansUp } = await planOf('Rest');
      trace.length = 0;
      await move('Rest');
      expect([cleansUp.toSorted(), trace]).toEqual([[...handlers, ...settlers].toSorted(), handlers]);
    },
  );

  test('a move back cleans up first, and runs steps again with new idempotency keys', async () => {
    const keys = [];
    const { kit, id, move, instance, trace } = await start((w, t) => [
      t.log('Score'),
      w.step('Rate', ({ idempotencyKey }) => void keys.push(idempotencyKey)),
      w.try(w.cancellationScope(t.wait('Sign'), t.log('withdraw')), { finally: t.log('tidy') }),
    ]);
    await expect(move('Rate')).rejects.toThrow('Suspend it first.');
    for (let round = 0; round < 2; round++) {
      await kit.command(id, 'suspend');
      await move('Rate');
    }
    expect(trace).toEqual(['Score', 'withdraw', 'tidy', 'withdraw', 'tidy']);
    expect(new Set(keys).size).toBe(3);
    expect(await instance()).toMatchObject({ status: 'idle', waiting: ['Sign'] });
  });

  test('a move enters scopes, states and branches on its way, and goes on from there', async () => {
    const { kit, move, trace } = await start((w, t) => [
      t.fail('Stuck'),
      w.scope(
        () => ({ local: 'x' }),
        (w) =>
          w.stateMachine({
            initial: 'A',
            states: {
              A: { entry: t.log('enter A'), transitions: [{ on: t.wait('To B'), to: 'B' }] },
              B: {
                entry: w.if(
                  () => false,
                  w.sequence(
                    t.log('first'),
                    w.step('Second', ({ vars }) => void trace.push(vars.local)),
                  ),
                ),
                transitions: [{ on: t.wait('To C'), to: 'C' }],
              },
              C: { entry: t.log('enter C') },
            },
          }),
      ),
      t.log('Done'),
    ]);
    await move('Second');
    await kit.advance('1h');
    expect(trace).toEqual(['x', 'enter C', 'Done']);
  });

  test('a move inside a loop takes only the rounds that have failed', async () => {
    const { kit, move, trace } = await start((w, t) => [
      w.parallelForEach(
        () => [1, 2],
        (w) =>
          w.sequence(
            t.fail('Value', ({ item }) => item === 2),
            t.wait('Rest'),
            t.log('File'),
          ),
      ),
    ]);
    await move('File');
    expect(trace).toEqual(['Value1', 'File2']);
    await kit.advance('1h');
    expect(trace).toEqual(['Value1', 'File2', 'File1']);
  });

  test.for([
    ['Nowhere', 'has no activity "Nowhere"'],
    ['Apply', 'only starts instances'],
    ['In a zone', 'runs only as a whole'],
    ['In a branch', 'starts each branch or round itself'],
    ['In a catch', 'runs only as its catch'],
    ['Sign', 'finds its instance by the key "letter"'],
  ])('a move to %s is refused, and changes nothing', async ([target, cause]) => {
    const { move, instance } = await start(
      (w, t) => [
        t.fail('Stuck'),
        w.noPersist(t.log('In a zone')),
        w.parallel([t.log('In a branch')]),
        w.try(t.log('Body'), { catch: { '*': () => t.log('In a catch') } }),
        w.initializeKeys({ letter: () => 'L' }),
        w.receive('Sign', { correlatesOn: { letter: ({ id }) => id } }),
      ],
      { operations: { Sign: { request } } },
    );
    const before = await instance();
    await expect(move(target)).rejects.toThrow(cause);
    expect(await instance()).toMatchObject({ status: 'suspended', revision: before.revision });
  });
});

test.for([
  { name: 'skip', activity: 'Pay' },
  { name: 'move', to: 'Thank' },
])('after a $name the instance goes on, though its host can do nothing more than save it', async (repair) => {
  const trace = [];
  const service = serviceOf((_w, t) => [t.fail('Pay'), t.log('Thank')], trace);
  const store = Object.assign(new LocalStore(), { command: () => Promise.reject(new Error('The host has died.')) });
  const kit = new TestKit({ services: [service], store });
  const { instanceId } = await kit.client(service).Apply({ id: 'one' });
  await kit.repair(instanceId, repair);
  expect(trace).toEqual(['Thank']);
  expect(kit.events.filter(({ type }) => type === 'instance.resumed')).toHaveLength(1);
});
