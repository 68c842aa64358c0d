export const ORDER_AND_CHOICE = [
  {
    name: 'sequence runs in order, and may be empty',
    tree: (w, t) => w.sequence(t.log('a'), w.sequence(), t.log('b')),
    trace: 'a b =completed',
  },
  {
    name: 'if takes one side',
    tree: (w, t) =>
      w.sequence(
        w.if(() => true, t.log('a'), t.log('b')),
        w.if(() => false, t.log('c'), t.log('d')),
        w.if(() => false, t.log('e')),
      ),
    trace: 'a d =completed',
  },
  {
    name: 'switch takes its case, or otherwise, or nothing',
    tree: (w, t) =>
      w.sequence(
        w.switch(() => 2, { 1: t.log('a'), 2: t.log('b') }),
        w.switch(() => 'toString', { x: t.log('c') }, t.log('d')),
        w.switch(() => 'y', {}),
      ),
    trace: 'b d =completed',
  },
  {
    name: 'while tests first, doWhile afterwards',
    tree: (w, t) =>
      w.sequence(
        w.while(({ vars }) => vars.n < 2, w.sequence(t.log('a'), t.count())),
        w.while(() => false, t.log('b')),
        w.doWhile(t.log('c'), () => false),
      ),
    trace: 'a a c =completed',
  },
  {
    name: 'a condition that throws suspends, and only the condition is tried again',
    tree: (w, t) => w.doWhile(t.log('a'), ({ vars }) => vars.text.length > 0),
    stimuli: ['resume', 'cancel'],
    trace: 'a =suspended | =suspended | =cancelled',
  },
  {
    name: 'forEach hands down item and index across waits',
    tree: (w, t) =>
      w.forEach(
        () => new Set(['x', 'y']),
        () =>
          w.sequence(
            w.delay('1h'),
            t.log('a', ({ item, index }) => `${index}${item}`),
          ),
      ),
    stimuli: ['wait 1h', 'wait 1h'],
    trace: '=idle | 0x =idle | 1y =completed',
  },
  {
    name: 'a case that matches and has no activity does nothing',
    tree: (w, t) => w.switch(() => 'a', { a: undefined, b: t.log('b') }, t.log('otherwise')),
    trace: '=completed',
  },
];
