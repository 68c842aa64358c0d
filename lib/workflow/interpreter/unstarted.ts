import { ROOT_NAME } from '../definition/tree.ts';
import { frameData } from './snapshot.ts';
import { storedFormOf, writeWhole } from './state-format.ts';

/** The state that a child is created with. It fits every definition, so the parent's host need not have the child's. */
export const UNSTARTED_STATE = writeWhole(
  storedFormOf({
    nextFrame: 1,
    frames: [frameData(0, undefined, { activity: ROOT_NAME, kind: 'workflow' }, { keys: {} })],
    agenda: [{ frame: 0, hook: 'start' }],
  }),
);
