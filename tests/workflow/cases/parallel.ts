import { guarded } from './subtrees.ts';

export const PARALLEL = [
  {
    name: 'parallel runs steps together and waits for all',
    tree: (w, t) =>
      w.sequence(
        w.parallel([t.slow('a', '2m'), w.sequence(t.slow('b', '1m'), t.log('c'))]),
        w.parallel([]),
        t.log('d'),
      ),
    stimuli: ['wait 1m', 'wait 1m'],
    trace: 'a< b< =active | b> c =active | a> d =completed',
  },
  {
    name: 'parallel cancels the rest once its condition holds, aborting a running step',
    tree: (w, t) =>
      w.sequence(w.parallel([guarded(w, t, t.slow('a', '5m')), w.delay('1m')], { until: () => true }), t.log('b')),
    stimuli: ['wait 1m'],
    trace: 'a< =active | a~ undo b =completed',
  },
  {
    name: 'parallel never starts a branch after its condition holds',
    tree: (w, t) => w.parallel([t.count(), guarded(w, t, t.log('a'))], { until: ({ vars }) => vars.n > 0 }),
    trace: '=completed',
  },
  {
    name: 'parallelForEach keeps to its limit, with variables of its own for each item',
    tree: (w, t) =>
      w.parallelForEach(
        () => [3, 1, 1],
        () =>
          w.scope(
            ({ item, index }) => ({ n: index * 10, hours: item }),
            () =>
              w.sequence(
                t.count(),
                w.delay(({ vars }) => `${vars.hours}h`),
                t.log('a', ({ vars }) => `n${vars.n}`),
              ),
          ),
        { concurrency: 2 },
      ),
    stimuli: ['wait 1h', 'wait 1h', 'wait 1h'],
    trace: '=idle | n11 =idle | n21 =idle | n1 =completed',
  },
  {
    name: 'a key that an iteration initializes leads to that iteration',
    tree: (w, t) =>
      w.parallelForEach(
        () => ['x', 'y'],
        () =>
          w.sequence(
            w.initializeKeys({ part: ({ item }) => ['one', item] }),
            t.on('poke', { correlatesOn: { part: (request) => [request.id, request.text] } }),
            t.log('got', ({ item }) => item),
          ),
      ),
    stimuli: ['poke y', 'poke y', 'poke z', 'poke x'],
    trace: '=idle | y =idle | (operation-not-available) =idle | (instance-not-found) =idle | x =completed',
  },
  {
    name: 'a resume runs only the failed steps of parallel branches again',
    tree: (w, t) =>
      w.parallel([t.fail('x', { times: 1 }), w.sequence(t.slow('a', '1m'), t.log('b')), t.fail('y', { times: 2 })]),
    stimuli: ['wait 1m', 'resume', 'resume'],
    trace: 'x! a< y! =active | a> =suspended | x b y! =suspended | y =completed',
  },
  {
    name: 'a loop that never waits lets its sibling run and cancel it',
    tree: (w, t) => w.parallel([w.while(() => true, t.count()), t.log('a')], { until: () => true }),
    settings: { monitoring: 'off' },
    trace: 'a =completed',
  },
];
