import { booking, guarded } from './subtrees.ts';

export const COMMANDS = [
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
];
