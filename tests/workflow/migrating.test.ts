import { z } from 'perdure';
import { TestKit } from 'perdure/testing';
import { describe, expect, test } from 'vitest';
import { serviceOf } from './loan.ts';

describe('a migration', () => {
  const waiting = (w, t) => [w.pick(t.wait('Deadline', '5h'))];

  async function migrate(tree, options, trace = []) {
    const [old, next] = [serviceOf(waiting, trace), serviceOf(tree, trace, { service: { version: 2, ...options } })];
    const kit = new TestKit({ services: [old, next], settings: { currentVersion: 1 } });
    const { instanceId } = await kit.client(old).Apply({ id: 'one' });
    await kit.advance('2h');
    await kit.repair(instanceId, { name: 'migrate', version: 2 });
    return { kit, instance: () => kit.instance(instanceId) };
  }

  test.for([
    ['1h', 'reminded'],
    ['4h', 'expired'],
  ])('arms a new trigger of %s from then on, beside the old timer', async ([length, outcome]) => {
    const trace = [];
    const tree = (w, t) => [
      w.pick(
        w.branch(t.wait('Remind', length), t.log('reminded')),
        w.branch(t.wait('Deadline', '5h'), t.log('expired')),
      ),
    ];
    const { kit } = await migrate(tree, {}, trace);
    await kit.advance('59m');
    expect(trace).toEqual([]);
    await kit.advance('121m');
    expect(trace).toEqual([outcome]);
  });

  test.for([
    ['no conversion', undefined, 'The variable rate is set, but is gone. Convert it with migrateFrom'],
    ['one that throws', () => JSON.parse('{'), 'migrateFrom[1] has failed'],
    ['one that is async', async () => ({ percent: 1 }), 'migrateFrom[1]'],
    ['one that keeps the old name', (old) => ({ ...old, percent: 1 }), 'The variable rate is set, but is gone.'],
    ['one of the wrong type', ({ rate }) => ({ percent: String(rate) }), 'percent'],
  ])('with a renamed variable and %s is refused', async ([, convert, cause]) => {
    const options = { variables: z.object({ percent: z.coerce.number() }), migrateFrom: convert && { 1: convert } };
    await expect(migrate(waiting, options)).rejects.toThrow(cause);
  });
});

/** Runs version 1 until it stands, lets `prepare` act on it, and migrates it. */
async function migrated([oldTree, newTree], [oldOptions, newOptions] = [], prepare = () => {}) {
  const old = serviceOf(oldTree, [], { service: oldOptions });
  const next = serviceOf(newTree, [], { service: { version: 2, ...newOptions } });
  const kit = new TestKit({ services: [old, next], settings: { currentVersion: 1 } });
  const { instanceId } = await kit.client(old).Apply({ id: 'one' });
  await prepare(kit, instanceId);
  await kit.repair(instanceId, { name: 'migrate', version: 2 });
}

test('a change of the tree is refused while a move waits for a handler', async () => {
  const tree = (w, t) => [w.try(t.fail('Stuck'), { finally: t.wait('Release') }), t.log('Bonus'), t.log('Close')];
  const move = (kit, id) => kit.repair(id, { name: 'move', to: 'Close' });
  const edited = (w, t) => [...tree(w, t), t.log('Thank')];
  await expect(migrated([tree, edited], [], move)).rejects.toThrow('It is being moved to "Close".');
});

test("raising a parallel's concurrency is refused while a branch has yet to start, also as the only change", async () => {
  const atMost = (concurrency) => (w, t) => [
    w.parallel([t.wait('One'), t.wait('Two'), t.wait('Three')], { concurrency }),
  ];
  for (const raised of [3, undefined])
    await expect(migrated([atMost(2), atMost(raised)])).rejects.toThrow('is under way with a lower concurrency');
  await migrated([atMost(2), atMost(1)]);
  await migrated([atMost(3), atMost(4)]);
});

const ratesOf = (type, first) => z.object({ rates: z.array(type).default([first]) });
const rates = ({ vars }) => vars.rates;

test.for([
  ['a loop', (w, t) => [w.forEach(rates, () => t.wait('Rest'))], 'an item is a string'],
  [
    'a compensable of a loop',
    (w, t) => [
      w.forEach(rates, () => w.compensable('Book', t.log('Do'), { compensate: t.log('Undo') })),
      t.wait('Rest'),
    ],
    'an item is a string',
  ],
  [
    'a scope',
    (w, t) => [
      w.scope(
        ({ vars }) => ({ rate: vars.rates[0] }),
        () => t.wait('Rest'),
      ),
    ],
    'rate is a string',
  ],
])('a conversion is refused where %s holds a copy of the old type', async ([, tree, cause]) => {
  const old = { variables: ratesOf(z.string(), '12.50') };
  const next = { variables: ratesOf(z.number(), 0), migrateFrom: { 1: () => ({ rates: [1250] }) } };
  await expect(migrated([tree, tree], [old, next])).rejects.toThrow(cause);
  await migrated([tree, tree], [old, { ...old, migrateFrom: { 1: (same) => same } }]);
});

test('renaming an optional field of a variable is refused where it is set', async () => {
  const tree = (_w, t) => [t.wait('Rest')];
  const withField = (name) => ({
    variables: z.object({ payee: z.object({ [name]: z.string().optional() }).default({ [name]: 'NO1' }) }),
  });
  await expect(migrated([tree, tree], ['iban', 'account'].map(withField))).rejects.toThrow(
    'payee.iban is set, but is gone',
  );
});
