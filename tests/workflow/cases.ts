import { defineActivity, defineComposite, Fault } from 'perdure';

// In a trace, `a!` is a step that threw; `a<`, `a>` and `a~` are a slow step's start, end and abort.

const guarded = (w, t, body, name = 'undo') => w.cancellationScope(body, t.log(name));
const caught = (w, t, body) =>
  w.try(body, { catch: { '*': () => t.log('catch', ({ fault }) => `catch:${fault.activity}`) } });
const booking = (w, t, name, body = t.log(name)) =>
  w.compensable(`book ${name}`, body, { compensate: t.log(`un-${name}`), confirm: t.log(`ok-${name}`) });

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

const door = (w, t, extra = {}) => {
  const poke = t.on('poke', { handle: ({ request }) => ({ text: request.text }) });
  return w.stateMachine({
    initial: 'Shut',
    states: {
      Shut: {
        entry: t.log('in'),
        exit: t.log('out'),
        transitions: [
          { on: poke, when: ({ vars }) => vars.text === 'open', action: t.log('turn'), to: 'Open' },
          { on: poke, when: ({ vars }) => vars.text === 'knock', to: 'Shut' },
          { on: w.delay('2h'), to: 'Rusted' },
        ],
      },
      Open: { entry: t.log('open'), ...extra },
      Rusted: { entry: t.log('rusted') },
    },
  });
};

/** Every activity that has children, around one child. */
const CONTAINERS = {
  sequence: (w, t, inner) => w.sequence(inner, t.log('never')),
  if: (w, _t, inner) => w.if(() => true, inner),
  switch: (w, _t, inner) => w.switch(() => 'a', { a: inner }),
  while: (w, _t, inner) => w.while(() => true, inner),
  doWhile: (w, _t, inner) => w.doWhile(inner, () => true),
  forEach: (w, _t, inner) =>
    w.forEach(
      () => [1, 2],
      () => inner,
    ),
  parallel: (w, _t, inner) => w.parallel([inner, w.delay('1 day')]),
  parallelForEach: (w, _t, inner) =>
    w.parallelForEach(
      () => [1, 2],
      () => inner,
      { concurrency: 1 },
    ),
  pick: (w, _t, inner) => w.pick(w.branch(w.delay('0s'), inner), w.delay('1 day')),
  scope: (w, _t, inner) =>
    w.scope(
      () => ({ local: 1 }),
      () => inner,
    ),
  try: (w, t, inner) => w.try(inner, { catch: { other: () => t.log('never') } }),
  cancellationScope: (w, _t, inner) => w.cancellationScope(inner, w.sequence()),
  compensable: (w, t, inner) => w.compensable('work', inner, { compensate: t.log('never') }),
  stateMachine: (w, t, inner) =>
    w.stateMachine({ initial: 'A', states: { A: { entry: inner, exit: t.log('never') } } }),
  flowchart: (w, _t, inner) => w.flowchart({ start: 'A', nodes: { A: { do: inner, next: 'A' } } }),
  composite: (w, _t, inner) =>
    w.run(defineComposite({ name: 'C', variables: () => ({}), body: () => inner, result: () => 0 }), {
      input: () => 0,
    }),
};

const insideEach = Object.entries(CONTAINERS).flatMap(([kind, around]) => [
  {
    name: `${kind}: a cancel reaches the handler inside, and nothing goes on`,
    tree: (w, t) => around(w, t, guarded(w, t, w.delay('1h'))),
    stimuli: ['cancel', 'wait 2d'],
    trace: '=idle | undo =cancelled | =cancelled',
  },
  {
    name: `${kind}: a fault inside unwinds it and reaches the catch outside`,
    tree: (w, t) => caught(w, t, around(w, t, guarded(w, t, t.fail('x')))),
    trace: `x! undo catch:${kind === 'composite' ? 'C/x' : 'x'} =completed`,
  },
  {
    name: `${kind}: an unhandled fault inside suspends it there, and a resume goes on from there`,
    tree: (w, t) => around(w, t, w.sequence(t.log('a'), t.fail('x', { times: 1 }), w.terminate('enough'))),
    stimuli: ['resume'],
    trace: 'a x! =suspended | x =terminated',
  },
]);

export const CASES = [
  ...insideEach,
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
    name: 'try prefers the catch with the code, and runs finally after it',
    tree: (w, t) =>
      w.try(t.fail('x', { code: 'no' }), {
        catch: { '*': () => t.log('any'), no: () => t.log('no') },
        finally: t.log('fin'),
      }),
    trace: 'x! no fin =completed',
  },
  {
    name: 'finally runs after success',
    tree: (w, t) => w.try(t.log('a'), { finally: t.log('fin') }),
    trace: 'a fin =completed',
  },
  {
    name: 'finally waits while an unhandled fault keeps the instance suspended',
    tree: (w, t) => w.try(t.fail('x'), { finally: t.log('fin') }),
    stimuli: ['cancel'],
    trace: 'x! =suspended | fin =cancelled',
  },
  {
    name: 'a caught fault cancels the other branches before the catch runs',
    tree: (w, t) => caught(w, t, w.parallel([guarded(w, t, w.delay('1h')), w.throw('no')])),
    trace: 'undo catch:Throw no =completed',
  },
  {
    name: 'rethrow passes the same fault on, after the inner finally',
    tree: (w, t) =>
      caught(
        w,
        t,
        w.try(t.fail('x'), { catch: { '*': () => w.sequence(t.log('inner'), w.rethrow()) }, finally: t.log('fin') }),
      ),
    trace: 'x! inner fin catch:x =completed',
  },
  {
    name: 'terminate runs no handler and aborts running steps',
    tree: (w, t) => guarded(w, t, w.parallel([t.slow('a', '5m'), w.sequence(w.delay('1m'), w.terminate('over'))])),
    stimuli: ['wait 1m'],
    trace: 'a< =active | a~ =terminated',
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
    name: 'the policy cancel runs handlers and compensation',
    settings: { onUnhandledFault: 'cancel' },
    tree: (w, t) => w.sequence(booking(w, t, 'a'), guarded(w, t, t.fail('x'))),
    trace: 'a x! undo un-a =cancelled',
  },
  {
    name: 'the policy cancel also ends a catch that has failed',
    settings: { onUnhandledFault: 'cancel' },
    tree: (w, t) => w.try(w.throw('no'), { catch: { no: () => t.fail('x') }, finally: t.log('fin') }),
    trace: 'x! fin =cancelled',
  },
  {
    name: 'the policy terminate runs nothing more',
    settings: { onUnhandledFault: 'terminate' },
    tree: (w, t) => w.sequence(booking(w, t, 'a'), guarded(w, t, t.fail('x'))),
    trace: 'a x! =terminated',
  },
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
    name: 'a state machine runs exit, action and entry in order',
    tree: door,
    stimuli: ['poke knock', 'poke open'],
    trace: 'in =idle | out in =idle | out turn open =completed',
  },
  {
    name: "a trigger whose conditions fail leaves the state's deadline alone",
    tree: door,
    stimuli: ['wait 1h', 'poke shout', 'wait 1h'],
    trace: 'in =idle | =idle | =idle | out rusted =completed',
  },
  {
    name: 'a transition with no trigger is taken on entry, and a state with no way out faults',
    tree: (w, t) =>
      door(w, t, {
        transitions: [
          { when: () => false, to: 'Rusted' },
          { when: ({ vars }) => vars.n > 0, to: 'Shut' },
        ],
      }),
    stimuli: ['poke open'],
    trace: 'in =idle | out turn open =suspended',
  },
  {
    name: 'a flowchart follows the first route that holds, also backwards',
    tree: (w, t) =>
      w.flowchart({
        start: 'Work',
        nodes: {
          Work: { do: w.sequence(t.log('a'), t.count(), w.delay('1h')), next: 'Enough?' },
          'Enough?': { next: [{ when: ({ vars }) => vars.n < 2, to: 'Work' }, { to: 'End' }] },
          End: { do: t.log('end') },
        },
      }),
    stimuli: ['wait 1h', 'wait 1h'],
    trace: 'a =idle | a =idle | end =completed',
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
  {
    name: 'a suspend takes effect at the save after the running step',
    tree: (w, t) => w.sequence(t.slow('a', '1m'), t.log('b')),
    stimuli: ['suspend', 'wait 1m', 'resume'],
    trace: 'a< =active | =active | a> =suspended | b =completed',
  },
  {
    name: 'a resume withdraws a pending suspend',
    tree: (w, t) => w.sequence(t.slow('a', '1m'), t.log('b')),
    stimuli: ['suspend', 'resume', 'wait 1m'],
    trace: 'a< =active | =active | =active | a> b =completed',
  },
  {
    name: 'a turn that finishes wins over a suspend',
    tree: (_w, t) => t.slow('a', '1m'),
    stimuli: ['suspend', 'wait 1m'],
    trace: 'a< =active | =active | a> =completed',
  },
  {
    name: 'a cancel lets the running step be saved, so that it can be compensated',
    tree: (w, t) => w.sequence(booking(w, t, 'a', t.slow('a', '1m')), t.log('never')),
    stimuli: ['cancel', 'wait 1m'],
    trace: 'a< =active | =active | a> un-a =cancelled',
  },
  {
    name: 'the command terminate aborts the running step, and delete is refused until then',
    tree: (w, t) => guarded(w, t, t.slow('a', '1m')),
    stimuli: ['delete', 'terminate', 'wait 1m'],
    trace: 'a< =active | (refused) =active | a~ =terminated | =terminated',
  },
  {
    name: 'while suspended, calls are refused and an overdue timer fires once after the resume',
    tree: (w, t) => w.parallel([t.on('ask'), w.while(() => true, w.sequence(w.delay('1h'), t.log('tick')))]),
    stimuli: ['suspend', 'ask', 'wait 5h', 'resume'],
    trace: '=idle | =suspended | (instance-suspended) =suspended | =suspended | tick =idle',
  },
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
  {
    name: 'a case that matches and has no activity does nothing',
    tree: (w, t) => w.switch(() => 'a', { a: undefined, b: t.log('b') }, t.log('otherwise')),
    trace: '=completed',
  },
  {
    name: 'a loop that never waits lets its sibling run and cancel it',
    tree: (w, t) => w.parallel([w.while(() => true, t.count()), t.log('a')], { until: () => true }),
    settings: { monitoring: 'off' },
    trace: 'a =completed',
  },
  {
    name: 'throw can make its fault from the variables',
    tree: (w, t) =>
      w.try(
        w.throw(({ vars }) => new Fault('no', 'No.', { n: vars.n })),
        { catch: { no: () => t.log('c', ({ fault }) => `n${fault.data.n}`) } },
      ),
    trace: 'n0 =completed',
  },
];
