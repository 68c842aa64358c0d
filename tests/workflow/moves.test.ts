import fc from 'fast-check';
import { TestKit } from 'perdure/testing';
import { expect, test } from 'vitest';
import { groupBy } from '../../lib/db/grouping.ts';
import { startLoan } from './loan.ts';

const start = (tree) => startLoan((options) => new TestKit(options), tree);

const hold = (w, t) => w.compensable('Hold', t.log('Reserve'), { compensate: t.log('Release') });
const count = (w) => w.assign(({ vars }) => ({ rate: vars.rate + 1 }));
const check = (t) => t.fail('Check', ({ vars }) => vars.rate === 2);

test.for([
  ['a while', (w, t) => w.while(() => true, w.sequence(check(t), hold(w, t), count(w))), ['Work']],
  [
    "a flowchart's cycle",
    (w, t) =>
      w.flowchart({
        start: 'A',
        nodes: { A: { do: check(t), next: 'B' }, B: { do: w.sequence(hold(w, t), count(w)), next: 'A' } },
      }),
    ['Work', 'Hold', 'Reserve'],
  ],
  [
    "a transition's action",
    (w, t) =>
      w.stateMachine({
        initial: 'A',
        states: {
          A: { entry: t.log('Enter'), transitions: [{ to: 'B', action: w.sequence(hold(w, t), t.fail('Pay')) }] },
          B: {},
        },
      }),
    ['Work', 'Enter', 'Hold'],
  ],
  [
    'a catch',
    (w, t) => w.try(t.fail('Try'), { catch: { '*': (w) => w.sequence(hold(w, t), t.fail('Pay')) } }),
    ['Work', 'Try', 'Hold'],
  ],
])('a move does not run an unsettled compensable of %s again', async ([, tree, targets]) => {
  const { kit, id, trace, move } = await start((w, t) => [w.named('Work', tree(w, t)), t.wait('Rest')]);
  for (const to of targets) await expect(move(to), to).rejects.toThrow('"Hold" would run again');
  await move('Rest');
  await kit.command(id, 'cancel');
  expect(trace.filter((name) => /^Re/.test(name))).toEqual(['Reserve', 'Release']);
});

test("an unsettled compensable in a cycle does not keep a state's timer from being set anew", async () => {
  const { kit, id, trace, planOf, move } = await start((w, t) => [
    w.stateMachine({
      initial: 'A',
      states: {
        A: { entry: hold(w, t), transitions: [{ to: 'B' }] },
        B: { transitions: [{ on: t.wait('Rest'), to: 'A' }] },
      },
    }),
  ]);
  await kit.command(id, 'suspend');
  expect((await planOf('Hold')).obstacles).toEqual([expect.stringContaining('"Hold" would run again')]);
  await move('Rest');
  expect(trace).toEqual(['Reserve']);
});

test("a move's plan names a compensate that it passes over", async () => {
  const { planOf } = await start((w, t) => [hold(w, t), t.fail('Pay'), w.compensate('Hold'), t.wait('Rest')]);
  expect(await planOf('Rest')).toMatchObject({ passesOver: ['Compensate Hold'] });
});

const trees = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4, depthSize: 'small' },
    fc.constantFrom(['step'], ['compensable', ['step']]),
    fc.tuple(fc.constant('sequence'), tie('tree'), tie('tree'), tie('tree')),
    fc.tuple(fc.constantFrom('forEach', 'parallelForEach', 'compensable'), tie('tree')),
    fc.tuple(fc.constantFrom('parallel', 'try'), tie('tree'), fc.constant(['step'])),
  ),
})).tree;

/** Builds a random tree, whose nodes go to `names`. Each step calls `run` with its name and the rounds that it is in. */
function build(w, [kind, ...parts], names, run) {
  const name = `${kind} ${names.length}`;
  names.push(name);
  const inner = (w, part = parts[0]) => build(w, part, names, run);
  const step = (own) => w.step(own, ({ item = '' }) => run(own, item));
  const rounds = ({ item = '' }) => [`${item}a`, `${item}b`];
  if (kind === 'step') return step(name);
  if (kind === 'compensable')
    return w.compensable(name, w.sequence(inner(w), step(`book ${name}`)), {
      compensate: w.sequence(w.compensate(), step(`free ${name}`)),
    });
  if (kind === 'sequence') return w.named(name, w.sequence(...parts.map((part) => inner(w, part))));
  if (kind === 'parallel') return w.named(name, w.parallel(parts.map((part) => inner(w, part))));
  if (kind === 'try') return w.named(name, w.try(inner(w), { finally: inner(w, parts[1]) }));
  return w.named(name, w[kind](rounds, inner));
}

test('a random move is refused, or books nothing twice and does only what its plan says', async () => {
  let moves = 0;
  const property = fc.asyncProperty(
    trees,
    trees,
    fc.array(fc.nat(), { minLength: 1, maxLength: 3 }),
    fc.nat(),
    async (first, second, failures, pick) => {
      const names = [];
      let [runs, failing] = [[], []];
      const run = (name, item) => {
        if (failing.includes(`${name}:${item}`)) throw new Error('Broken');
        runs.push(`${name}:${item}`);
      };
      const tree = (w, t) => {
        names.length = 0;
        return [build(w, first, names, run), build(w, second, names, run), t.wait('Rest')];
      };
      await start(tree);
      const undisturbed = runs;

      [runs, failing] = [[], failures.map((n) => undisturbed[n % undisturbed.length])];
      const { kit, id, planOf, move } = await start(tree);
      const to = [...names, 'Rest'][pick % (names.length + 1)];
      const { obstacles, cancels, cleansUp, runsAgain, passesOver } = await planOf(to);
      if (obstacles.length > 0) return;
      moves++;
      const before = [...runs];
      failing = [];
      await move(to);
      if ((await kit.instance(id)).status === 'suspended') await kit.command(id, 'resume');

      const stepsOf = (some) => some.map((own) => own.split(':')[0]);
      const after = runs.slice(before.length);
      expect(runsAgain).toEqual(expect.arrayContaining(stepsOf(after.filter((own) => before.includes(own)))));
      expect(cleansUp).toEqual(expect.arrayContaining(stepsOf(after.filter((own) => own.startsWith('free')))));
      expect([...passesOver, ...cancels]).toEqual(
        expect.arrayContaining(stepsOf(undisturbed.filter((own) => !runs.includes(own)))),
      );

      await kit.command(id, 'cancel');
      for (const [booking, own] of groupBy(
        runs.filter((own) => /^(book|free)/.test(own)),
        (own) => own.slice(5),
      ))
        expect(own.map((entry) => entry.slice(0, 4)).join(' '), booking).toMatch(/^book free( book free)*$/);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
  expect(moves).toBeGreaterThan(100);
});
