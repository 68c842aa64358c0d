import { defineActivity, defineComposite } from 'perdure';

const double = defineActivity({ name: 'Double', run: (input) => input * 2 });
const slowSum = defineComposite({
  name: 'Sum',
  variables: (numbers) => ({ numbers, n: 0 }),
  body: (w) =>
    w.forEach(
      ({ vars }) => vars.numbers,
      (w) =>
        w.sequence(
          w.delay('1h'),
          w.step('Add', ({ vars, item }) => ({ n: vars.n + item })),
        ),
    ),
  result: ({ n }) => n,
});

export const STEPS = [
  {
    name: 'a step is retried after growing, durable waits',
    tree: (_w, t) => t.fail('x', { times: 2, retry: { attempts: 3, delay: '1h' } }),
    stimuli: ['wait 1h', 'wait 1h', 'wait 1h'],
    trace: 'x! =idle | x! =idle | =idle | x =completed',
  },
  {
    name: 'a step that runs out of attempts suspends, and a resume starts its policy afresh',
    tree: (_w, t) => t.fail('x', { times: 3, retry: { attempts: 2, delay: '1h' } }),
    stimuli: ['wait 1h', 'resume', 'wait 1h'],
    trace: 'x! =idle | x! =suspended | x! =idle | x =completed',
  },
  {
    name: 'a Fault is not retried',
    tree: (_w, t) => t.fail('x', { code: 'no', retry: { attempts: 3 } }),
    trace: 'x! =suspended',
  },
  {
    name: 'a step that times out is aborted and faults',
    tree: (w, t) => w.try(t.slow('a', '5m', { timeout: '1m' }), { catch: { TimeoutError: () => t.log('late') } }),
    stimuli: ['wait 1m'],
    trace: 'a< =active | a~ late =completed',
  },
  {
    name: 'a step times out after 10 minutes unless told',
    tree: (_w, t) => t.slow('a', '1h'),
    stimuli: ['wait 599s', 'wait 1s'],
    trace: 'a< =active | =active | a~ =suspended',
  },
  {
    name: 'reusable activities take inputs and give results, and a composite keeps its variables to itself',
    tree: (w, t) =>
      w.sequence(
        w.run(double, { input: () => 4, output: (n) => ({ n }) }),
        w.run(slowSum, { input: ({ vars }) => [vars.n, 1], output: (sum, { vars }) => ({ n: vars.n + sum }) }),
        w.run(slowSum, { name: 'Again', input: () => [] }),
        t.log('n', ({ vars }) => `n${vars.n}`),
      ),
    stimuli: ['wait 2h'],
    trace: '=idle | n17 =completed',
  },
];
