import { caught } from './subtrees.ts';

export const SAVING = [
  {
    name: 'a failed call changes nothing, not even the deadline',
    tree: (w, t) =>
      w.pick(
        t.on('ask', {
          body: () =>
            w.sequence(t.count(), w.try(t.fail('x', { times: 1 }), { finally: t.log('fin') }), w.throw('declared')),
        }),
        w.branch(
          w.delay('2h'),
          t.log('n', ({ vars }) => `n${vars.n}`),
        ),
      ),
    stimuli: ['wait 1h', 'ask', 'ask', 'wait 1h'],
    trace: '=idle | =idle | x! fin (workflow-fault) =idle | x fin (declared) =idle | n0 =completed',
  },
  {
    name: 'a fault that leaves a zone does not reach a catch outside it',
    tree: (w, t) => caught(w, t, t.on('ask', { body: () => t.fail('x') })),
    stimuli: ['ask'],
    trace: '=idle | x! (workflow-fault) =idle',
  },
  {
    name: 'persist saves and goes on',
    tree: (w, t) => w.sequence(t.count(), w.persist(), t.log('a')),
    trace: 'a =completed',
  },
  {
    name: 'a no-persist scope runs again as a whole, from the variables before it',
    tree: (w, t) =>
      w.sequence(
        w.noPersist(w.sequence(t.count(), t.log('a'), t.fail('x', { times: 1 }))),
        t.log('n', ({ vars }) => `n${vars.n}`),
      ),
    stimuli: ['resume'],
    trace: 'a x! =suspended | a x n1 =completed',
  },
  {
    name: 'a fault leaves a no-persist scope to the catch outside',
    tree: (w, t) =>
      w.sequence(
        caught(w, t, w.noPersist(w.sequence(t.count(), t.fail('x')))),
        t.log('n', ({ vars }) => `n${vars.n}`),
      ),
    trace: 'x! catch:x n0 =completed',
  },
  {
    name: 'nothing else advances, not even a cancel, while a no-persist scope is open',
    tree: (w, t) =>
      w.parallel([
        w.sequence(w.delay('1m'), t.log('b'), w.delay('1h')),
        w.noPersist(w.sequence(t.slow('a', '2m'), t.log('c'))),
      ]),
    stimuli: ['wait 1m', 'cancel', 'wait 1m'],
    trace: 'a< =active | =active | =active | a> c =cancelled',
  },
];
