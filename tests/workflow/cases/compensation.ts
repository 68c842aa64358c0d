import { booking } from './subtrees.ts';

export const COMPENSATION = [
  {
    name: 'success confirms, newest first',
    tree: (w, t) => w.sequence(booking(w, t, 'a'), booking(w, t, 'b')),
    trace: 'a b ok-b ok-a =completed',
  },
  {
    name: 'a cancel compensates what is unconfirmed, newest first',
    tree: (w, t) =>
      w.sequence(booking(w, t, 'a'), booking(w, t, 'b'), booking(w, t, 'c'), w.confirm('book b'), w.delay('1h')),
    stimuli: ['cancel'],
    trace: 'a b c ok-b =idle | un-c un-a =cancelled',
  },
  {
    name: 'compensate undoes each round of a loop with its own item, once',
    tree: (w, t) =>
      w.sequence(
        w.forEach(
          () => [1, 2],
          () => w.compensable('book', w.sequence(), { compensate: t.log('un', ({ item }) => `un-${item}`) }),
        ),
        w.delay('1h'),
        w.compensate('book'),
        w.compensate(),
      ),
    stimuli: ['wait 1h'],
    trace: '=idle | un-2 un-1 =completed',
  },
  {
    name: 'a parent with no handler compensates its children; one with a handler confirms those it leaves',
    tree: (w, t) =>
      w.sequence(
        w.compensable('plain', booking(w, t, 'a'), {}),
        w.compensable('own', w.sequence(booking(w, t, 'b'), booking(w, t, 'c')), {
          compensate: w.compensate('book b'),
        }),
        w.compensate(),
      ),
    trace: 'a b c un-b ok-c un-a =completed',
  },
  {
    name: 'an interrupted compensable runs its cancel handler, or else compensates its children',
    tree: (w, t) =>
      w.parallel([
        w.compensable('plain', w.sequence(booking(w, t, 'a'), w.delay('1h')), { compensate: t.log('never') }),
        w.compensable('own', w.delay('1h'), { onCancel: t.log('stop') }),
      ]),
    stimuli: ['cancel'],
    trace: 'a =idle | un-a stop =cancelled',
  },
  {
    name: 'a compensation that fails during a cancel suspends, and goes on after a resume',
    tree: (w, t) =>
      w.sequence(
        booking(w, t, 'a'),
        w.compensable('b', w.sequence(), { compensate: t.fail('x', { times: 1 }) }),
        w.delay('1h'),
      ),
    stimuli: ['cancel', 'resume'],
    trace: 'a =idle | x! =suspended | x un-a =cancelled',
  },
  {
    name: 'a compensation sees its scope as that has ended, and what an earlier one has written there',
    tree: (w, t) => {
      const show = (name) => t.log(name, ({ vars, item }) => `${item}:${vars.booking}`);
      const strike = w.assign(({ vars }) => ({ booking: `${vars.booking}-` }));
      const round = w.sequence(
        w.compensable('Flight', w.sequence(), { compensate: show('free flight') }),
        w.compensable('Hotel', w.sequence(), { compensate: w.sequence(show('free hotel'), strike) }),
        w.assign(({ item }) => ({ booking: `B${item}` })),
        w.delay('1h'),
      );
      const rounds = w.forEach(
        () => [1, 2],
        () =>
          w.scope(
            () => ({ booking: 'none' }),
            () => round,
          ),
      );
      return w.sequence(
        rounds,
        w.scope(
          () => ({ booking: 'another' }),
          () => w.compensate(),
        ),
      );
    },
    stimuli: ['wait 1h', 'wait 1h'],
    trace: '=idle | =idle | 2:B2 2:B2- 1:B1 1:B1- =completed',
  },
  {
    name: "a compensation's write to a scope that is still under way stays",
    tree: (w, t) =>
      w.scope(
        () => ({ refunded: 0 }),
        () =>
          w.sequence(
            w.compensable('Pay', w.delay('1h'), { compensate: w.assign(() => ({ refunded: 5 })) }),
            w.delay('1h'),
            w.compensate(),
            t.log('show', ({ vars }) => vars.refunded),
          ),
      ),
    stimuli: ['wait 1h', 'wait 1h'],
    trace: '=idle | =idle | 5 =completed',
  },
  ...[
    ['confirm', 'compensate', 'already-confirmed'],
    ['compensate', 'confirm', 'already-compensated'],
  ].map(([first, second, code]) => ({
    name: `to ${second} after a ${first} is the fault ${code}`,
    tree: (w, t) =>
      w.sequence(
        w.compensable('Book', t.log('a'), { compensate: t.log('compensate'), confirm: t.log('confirm') }),
        w[first](),
        w.delay('1h'),
        w[first]('Book'),
        w.try(w[second]('Book'), { catch: { [code]: () => t.log('caught') } }),
      ),
    stimuli: ['wait 1h'],
    trace: `a ${first} =idle | caught =completed`,
  })),
  {
    name: 'what an earlier round has confirmed is no fault for a round that did not get as far',
    tree: (w, t) =>
      w.forEach(
        () => [1, 2],
        () =>
          w.try(
            w.sequence(
              w.if(({ item }) => item === 2, w.throw('early')),
              w.compensable('Book', t.log('a'), { compensate: t.log('undo') }),
              w.confirm('Book'),
            ),
            { catch: { early: () => w.compensate('Book') } },
          ),
      ),
    trace: 'a =completed',
  },
];
