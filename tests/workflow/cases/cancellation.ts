import { caught, guarded } from './subtrees.ts';

export const CANCELLATION = [
  {
    name: 'cancellation handlers run from the inside out, and only if cancelled',
    tree: (w, t) =>
      w.sequence(guarded(w, t, t.log('a'), 'never'), guarded(w, t, guarded(w, t, w.delay('1h'), 'inner'), 'outer')),
    stimuli: ['cancel', 'cancel'],
    trace: 'a =idle | inner outer =cancelled | (refused) =cancelled',
  },
  ...['suspend', 'cancel', 'terminate'].map((onUnhandledFault) => ({
    name: `a fault in a cancellation handler suspends under the policy ${onUnhandledFault}`,
    settings: { onUnhandledFault },
    tree: (w, t) => caught(w, t, w.cancellationScope(w.delay('1h'), t.fail('x', { times: 1 }))),
    stimuli: ['cancel', 'resume'],
    trace: '=idle | x! =suspended | x =cancelled',
  })),
  {
    name: 'a cancel reaches a catch that waits, and finally still runs',
    tree: (w, t) =>
      w.try(w.throw('declined'), {
        catch: { declined: () => w.sequence(w.delay('3d'), t.log('charge')) },
        finally: w.sequence(w.delay('1h'), t.log('f')),
      }),
    stimuli: ['cancel', 'wait 9d'],
    trace: '=idle | =idle | f =cancelled',
  },
  {
    name: "a sibling's cancel lets the steps of a catch go on until it waits, also to retry",
    tree: (w, t) =>
      w.parallel(
        [
          w.try(w.throw('declined'), {
            catch: {
              declined: () =>
                w.sequence(
                  t.slow('refund', '5 min'),
                  t.log('tell'),
                  t.fail('charge', { retry: { attempts: 9, delay: '1d' } }),
                ),
            },
          }),
          w.delay('1 min'),
        ],
        { until: () => true },
      ),
    stimuli: ['wait 30d'],
    trace: 'refund< =active | refund> tell charge! =completed',
  },
  {
    name: 'a body that has run to its end in a finally gets no cancellation handler, and is compensated like any other',
    tree: (w, t) =>
      w.compensable(
        'Book',
        w.cancellationScope(w.sequence(t.log('a'), w.try(t.log('b'), { finally: w.delay('1h') })), t.log('handler')),
        { onCancel: t.log('onCancel'), compensate: t.log('undo') },
      ),
    stimuli: ['cancel', 'wait 1h'],
    trace: 'a b =idle | =idle | undo =cancelled',
  },
  {
    name: 'one with more to do after that finally gets its handler',
    tree: (w, t) =>
      w.cancellationScope(w.sequence(w.try(t.log('a'), { finally: w.delay('1h') }), t.log('b')), t.log('handler')),
    stimuli: ['cancel', 'wait 1h'],
    trace: 'a =idle | =idle | handler =cancelled',
  },
  {
    name: "an operator's cancel lets the running steps of all branches be saved, though a message comes meanwhile",
    tree: (w, t) =>
      w.parallel([
        w.compensable('A', t.slow('a', '1 min'), { compensate: t.log('undo a') }),
        w.compensable('B', t.slow('b', '2 min'), { compensate: t.log('undo b') }),
        t.on('paper'),
      ]),
    stimuli: ['cancel', 'paper', 'wait 1h'],
    trace: 'a< b< =active | =active | =active | a> b> undo b undo a =cancelled',
  },
];
