export const WAITING = [
  {
    name: 'pick takes the message and withdraws the timer',
    tree: (w, t) =>
      w.sequence(w.pick(w.branch(t.on('poke'), t.log('a')), w.branch(w.delay('1h'), t.log('b'))), w.delay('1 day')),
    stimuli: ['poke', 'wait 2h'],
    trace: '=idle | a =idle | =idle',
  },
  {
    name: 'pick takes the timer, and a late message is refused',
    tree: (w, t) => w.sequence(w.pick(t.on('ask'), w.branch(w.delay('1h'), t.log('late'))), w.delay('1h')),
    stimuli: ['wait 1h', 'ask', 'wait 1h', 'ask'],
    trace: '=idle | late =idle | (operation-not-available) =idle | =completed | (instance-completed) =completed',
  },
  {
    name: 'of two receives for one message, the first in the tree takes it',
    tree: (w, t) =>
      w.parallel([w.sequence(w.delay('1h'), t.on('poke'), t.log('a')), w.sequence(t.on('poke'), t.log('b'))]),
    stimuli: ['wait 1h', 'poke', 'poke'],
    trace: '=idle | =idle | a =idle | b =completed',
  },
  {
    name: 'delayUntil waits for a time, and not for one that has passed',
    tree: (w, t) =>
      w.sequence(
        w.delayUntil(() => new Date(0)),
        t.log('a'),
        w.delayUntil(({ now }) => new Date(now.getTime() + 60_000)),
        t.log('b'),
      ),
    stimuli: ['wait 59s', 'wait 1s'],
    trace: 'a =idle | =idle | b =completed',
  },
  { name: 'a negative delay is a fault', tree: (w) => w.delay(() => '-1s'), trace: '=suspended' },
];
