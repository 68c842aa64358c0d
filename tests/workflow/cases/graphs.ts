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

export const GRAPHS = [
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
];
