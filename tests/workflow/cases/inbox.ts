export const INBOX = [
  {
    name: 'messages from the inbox arrive in order, and one that came in time beats the deadline',
    tree: (w, t) =>
      w.sequence(
        t.fail('x', { times: 1 }),
        t.on('poke', { body: () => t.log('first', ({ request }) => request.text) }),
        w.pick(
          t.on('poke', { body: () => t.log('second', ({ request }) => request.text) }),
          w.branch(w.delay('1h'), t.log('late')),
        ),
      ),
    stimuli: ['poke a', 'poke b', 'wait 2h', 'resume'],
    trace: 'x! =suspended | =suspended | =suspended | =suspended | x a b =completed',
  },
  {
    name: 'a deadline beats a message that came to the inbox after it',
    tree: (w, t) => w.pick(w.branch(t.on('poke'), t.log('a')), w.branch(w.delay('1h'), t.log('late'))),
    stimuli: ['suspend', 'wait 2h', 'poke', 'resume'],
    trace: '=idle | =suspended | =suspended | =suspended | late =completed',
  },
  {
    name: 'a message that finds no receive when the instance comes to rest is set aside',
    tree: (w, t) => w.sequence(t.on('poke'), t.on('nudge'), t.log('a')),
    stimuli: ['suspend', 'nudge', 'resume', 'poke', 'nudge'],
    trace: '=idle | =suspended | =suspended | =idle | =idle | a =completed',
  },
  {
    name: 'early messages wait for their receives, in order and past a delay',
    tree: (w, t) =>
      w.sequence(
        t.on('poke'),
        w.delay('1h'),
        w.forEach(
          () => [1, 2],
          () => t.on('paper', { body: () => t.log('took', ({ request }) => request.text) }),
        ),
      ),
    stimuli: ['paper one', 'poke', 'paper two', 'wait 1h'],
    trace: '=idle | =idle | =idle | =idle | one two =completed',
  },
  {
    name: 'a message that comes during a retry wait is taken after it, and a request is told to try again',
    tree: (w, t) =>
      w.sequence(t.fail('x', { times: 1, retry: { attempts: 2, delay: '1h' } }), t.on('poke'), t.log('a'), t.on('ask')),
    stimuli: ['poke', 'ask', 'wait 2h', 'ask'],
    trace: 'x! =idle | =idle | (throttled) =idle | x a =idle | =completed',
  },
  {
    name: 'a second click does not approve a later round',
    tree: (w, t) =>
      w.sequence(
        t.fail('x', { times: 1, retry: { attempts: 2, delay: '1h' } }),
        t.on('poke'),
        t.log('first'),
        w.delay('1 min'),
        t.on('poke'),
        t.log('second'),
      ),
    stimuli: ['poke', 'poke', 'wait 1d'],
    trace: 'x! =idle | =idle | =idle | x first =idle',
  },
  {
    name: 'a message that came to a suspended instance before a delay ended does not reach the receive behind it',
    tree: (w, t) => w.sequence(w.delay('1h'), t.on('poke'), t.log('a')),
    stimuli: ['suspend', 'poke', 'wait 2h', 'resume'],
    trace: '=idle | =suspended | =suspended | =suspended | =idle',
  },
  {
    name: 'one that came after the delay ended does',
    tree: (w, t) => w.sequence(w.delay('1h'), t.on('poke'), t.log('a')),
    stimuli: ['suspend', 'wait 2h', 'poke', 'resume'],
    trace: '=idle | =suspended | =suspended | =suspended | a =completed',
  },
  {
    name: 'a message reaches its receive while a step runs beside it, and cancels that step',
    tree: (w, t) => w.parallel([t.slow('s', '1 min'), t.on('poke', { body: () => t.log('a') })], { until: () => true }),
    stimuli: ['poke'],
    trace: 's< =active | a s~ =completed',
  },
  {
    name: 'a declared fault sets a message of the inbox aside, and a step beside it is not disturbed',
    tree: (w, t) =>
      w.sequence(
        w.parallel([
          t.slow('s', '1 min'),
          t.on('nudge', { body: () => w.sequence(t.count(), t.fail('x', { times: 1, code: 'declared' })) }),
        ]),
        t.log('n', ({ vars }) => `n=${vars.n}`),
      ),
    stimuli: ['nudge', 'nudge', 'wait 1h'],
    trace: 's< =active | x! =active | x =active | s> n=1 =completed',
  },
  {
    name: 'a message from the inbox whose handling fails is kept for the next resume',
    tree: (_w, t) => t.on('poke', { body: () => t.fail('x', { times: 1 }) }),
    stimuli: ['suspend', 'poke', 'resume', 'resume'],
    trace: '=idle | =suspended | =suspended | x! =suspended | x =completed',
  },
];
