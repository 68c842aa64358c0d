import { defineComposite } from 'perdure';
import { caught, guarded } from './subtrees.ts';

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

export const NESTING = Object.entries(CONTAINERS).flatMap(([kind, around]) => [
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
