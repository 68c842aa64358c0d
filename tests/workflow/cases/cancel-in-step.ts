// An operator's cancel that comes while a step runs: before a confirmation, during one, and beside a crash.
import { booking } from './subtrees.ts';

const slowBooking = (w, t, name) => booking(w, t, name, t.slow(name, '1m'));
const slowlySettled = (w, t, name) =>
  w.compensable(`book ${name}`, t.log(name), {
    confirm: t.slow(`ok-${name}`, '1m'),
    compensate: t.slow(`un-${name}`, '1m'),
  });

export const CANCEL_IN_STEP = [
  ...Object.entries({
    'the end': (w) => w.sequence(),
    'a confirm': (w) => w.sequence(w.confirm(), w.delay('1d')),
    'a confirm by name': (w) => w.sequence(w.confirm('book b'), w.delay('1d')),
  }).map(([what, rest]) => ({
    name: `a cancel during the last step before ${what} compensates, and confirms nothing`,
    tree: (w, t) => w.sequence(booking(w, t, 'a'), slowBooking(w, t, 'b'), rest(w)),
    stimuli: ['cancel', 'wait 1m'],
    trace: 'a b< =active | =active | b> un-b un-a =cancelled',
  })),
  {
    name: 'a cancel during the last step compensates, though nothing has a confirm handler',
    tree: (w, t) => w.sequence(w.compensable('A', t.log('a'), { compensate: t.log('un-a') }), t.slow('b', '1m')),
    stimuli: ['cancel', 'wait 1m'],
    trace: 'a b< =active | =active | b> un-a =cancelled',
  },
  {
    name: 'a cancel during a last no-persist scope compensates',
    tree: (w, t) => w.sequence(booking(w, t, 'a'), w.noPersist(t.slow('b', '1m'))),
    stimuli: ['cancel', 'wait 1m'],
    trace: 'a b< =active | =active | b> un-a =cancelled',
  },
  {
    name: 'a cancel during the last step comes too late if there is nothing to undo',
    tree: (_w, t) => t.slow('a', '1m'),
    stimuli: ['cancel', 'wait 1m'],
    trace: 'a< =active | =active | a> =completed',
  },
  ...[
    ['resume', 'ok-a =completed'],
    ['cancel', 'un-a =cancelled'],
  ].map(([command, end]) => ({
    name: `a suspend during the last step holds back the confirmation, and a ${command} decides`,
    tree: (w, t) => slowBooking(w, t, 'a'),
    stimuli: ['suspend', 'wait 1m', command],
    trace: `a< =active | =active | a> =suspended | ${end}`,
  })),
  {
    name: 'a cancel comes too late for an instance that has begun its last confirmations',
    tree: (w, t) => w.sequence(booking(w, t, 'a'), booking(w, t, 'b'), slowlySettled(w, t, 'c')),
    stimuli: ['cancel', 'wait 1m'],
    trace: 'a b c ok-c< =active | =active | ok-c> ok-b ok-a =completed',
  },
  {
    name: 'a confirm that has begun settles all, though it is cancelled',
    tree: (w, t) =>
      w.sequence(booking(w, t, 'a'), booking(w, t, 'b'), slowlySettled(w, t, 'c'), w.confirm(), t.log('never')),
    stimuli: ['cancel', 'wait 1m'],
    trace: 'a b c ok-c< =active | =active | ok-c> ok-b ok-a =cancelled',
  },
  {
    name: 'a compensate that has begun settles all, though another branch wins',
    tree: (w, t) =>
      w.sequence(
        booking(w, t, 'a'),
        slowlySettled(w, t, 'b'),
        w.parallel([w.compensate(), w.delay('1s')], { until: () => true }),
      ),
    stimuli: ['wait 1m'],
    trace: 'a b un-b< =active | un-b> un-a =completed',
  },
  ...[
    [['cancel', 'crash'], '=active | a~ a< =active'],
    [['crash cancel'], 'a~ a< =active'],
    [['crash cancel', 'crash'], 'a~ a< =active | a~ a< =active'],
    [['suspend', 'crash', 'cancel'], '=active | a~ =suspended | a< =active'],
  ].map(([stimuli, between]) => ({
    name: `a step in a compensable runs again and is compensated after: ${stimuli.join(', ')}`,
    tree: (w, t) => w.sequence(slowBooking(w, t, 'a'), t.log('never')),
    stimuli: [...stimuli, 'wait 1m'],
    trace: `a< =active | ${between} | a> un-a =cancelled`,
  })),
  {
    name: 'after a crash, a cancel runs nothing but the steps that it can undo',
    tree: (w, t) =>
      w.parallel([slowBooking(w, t, 'a'), t.slow('b', '1m'), w.sequence(w.delay('30s'), booking(w, t, 'never'))]),
    stimuli: ['crash cancel', 'wait 1m'],
    trace: 'a< b< =active | a~ b~ a< =active | a> un-a =cancelled',
  },
  {
    name: 'a cancel does not run the step that a suspend has kept from beginning',
    tree: (w, t) => w.sequence(t.slow('a', '1m'), booking(w, t, 'never')),
    stimuli: ['suspend', 'wait 1m', 'crash cancel'],
    trace: 'a< =active | =active | a> =suspended | =cancelled',
  },
  {
    name: 'a step that fails when it runs again is left to the cancel handler',
    tree: (w, t) =>
      w.compensable('A', t.slow('a', '1h', { timeout: '1m', retry: { attempts: 3 } }), {
        compensate: t.log('never'),
        onCancel: t.log('void'),
      }),
    stimuli: ['crash cancel', 'wait 1h'],
    trace: 'a< =active | a~ a< =active | a~ void =cancelled',
  },
];
