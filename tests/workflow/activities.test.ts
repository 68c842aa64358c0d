import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { createDatabase } from '../support/database.ts';
import { CASES } from './cases/index.ts';
import { threeWays } from './three-ways.ts';

const database = new Database('persistence', await createDatabase());
afterAll(() => database.close());

for (const { name, trace, ...scenario } of CASES) {
  test(name, async () => {
    expect(await threeWays(scenario, database)).toEqual({ inMemory: trace, reloaded: trace, moved: trace });
  });
}

const shape = fc.letrec((tie) => ({
  leaf: fc.tuple(
    fc.constantFrom('log', 'log', 'failOnce', 'fail', 'delay', 'poke', 'ask', 'persist', 'compensate', 'zone'),
  ),
  branch: fc.tuple(
    fc.constantFrom(
      'sequence',
      'parallel',
      'race',
      'each',
      'pick',
      'catch',
      'finally',
      'guard',
      'book',
      'machine',
      'chart',
    ),
    tie('tree'),
    tie('tree'),
  ),
  tree: fc.oneof({ maxDepth: 4, depthSize: 'large' }, tie('leaf'), { weight: 3, arbitrary: tie('branch') }),
})).branch;

function grow(w, t, [kind, ...inner], path = 'a') {
  const [first, second] = inner.map((part, index) => grow(w, t, part, path + index));
  const makers = {
    log: () => t.log(path),
    failOnce: () => t.fail(path, { times: 1 }),
    fail: () => t.fail(path, { retry: { attempts: 2, delay: '1h' } }),
    delay: () => w.delay(`${60 + path.length}m`),
    poke: () => t.on('poke', { body: () => t.log(path) }),
    ask: () => t.on('ask', { body: () => t.fail(path, { times: 1 }) }),
    persist: () => w.persist(),
    compensate: () => w.compensate(),
    zone: () => w.noPersist(t.fail(path, { times: 1 })),
    sequence: () => w.sequence(first, second),
    parallel: () => w.parallel([first, second]),
    race: () => w.parallel([first, second], { until: () => true }),
    each: () =>
      w.sequence(
        w.parallelForEach(
          () => [1, 2],
          () => first,
        ),
        second,
      ),
    pick: () => w.pick(w.branch(t.on('poke'), first), w.branch(w.delay('90m'), second)),
    catch: () => w.try(first, { catch: { '*': () => second } }),
    finally: () => w.try(first, { finally: second }),
    guard: () => w.cancellationScope(first, second),
    book: () =>
      w.sequence(
        w.compensable(`book ${path}`, first, { compensate: t.log(`un-${path}`), confirm: t.log(`ok-${path}`) }),
        second,
      ),
    machine: () =>
      w.stateMachine({
        initial: 'A',
        states: { A: { entry: first, transitions: [{ on: w.delay('1h'), to: 'B' }] }, B: { entry: second } },
      }),
    chart: () => w.flowchart({ start: 'A', nodes: { A: { do: first, next: 'B' }, B: { do: second } } }),
  };
  return makers[kind]();
}

test('random trees give one trace, whether kept in memory, reloaded at every save or moved between hosts', async () => {
  const stimulus = fc.constantFrom('poke', 'ask', 'wait 1h', 'wait 3h', 'resume', 'resume', 'suspend', 'cancel');
  const policy = fc.constantFrom('suspend', 'suspend', 'cancel');
  await fc.assert(
    fc.asyncProperty(
      shape,
      fc.array(stimulus, { minLength: 4, maxLength: 10 }),
      policy,
      async (tree, stimuli, onUnhandledFault) => {
        const scenario = { tree: (w, t) => grow(w, t, tree), stimuli, settings: { onUnhandledFault } };
        const { inMemory, reloaded, moved } = await threeWays(scenario, database);
        expect({ reloaded, moved }).toEqual({ reloaded: inMemory, moved: inMemory });
        expect(inMemory).not.toContain('=active');
      },
    ),
    { seed: 20_270_102, numRuns: 120 },
  );
});
