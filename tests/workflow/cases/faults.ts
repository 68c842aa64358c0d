import { Fault } from 'perdure';
import { booking, caught, guarded } from './subtrees.ts';

export const FAULTS = [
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
    name: 'throw can make its fault from the variables',
    tree: (w, t) =>
      w.try(
        w.throw(({ vars }) => new Fault('no', 'No.', { n: vars.n })),
        { catch: { no: () => t.log('c', ({ fault }) => `n${fault.data.n}`) } },
      ),
    trace: 'n0 =completed',
  },
];
