// A case has a tree, the stimuli that its instance gets, and the trace that must follow. three-ways.ts runs it.
// In a trace, `a!` is a step that threw; `a<`, `a>` and `a~` are a slow step's start, end and abort.
import { CANCEL_IN_STEP } from './cancel-in-step.ts';
import { CANCELLATION } from './cancellation.ts';
import { COMMANDS } from './commands.ts';
import { COMPENSATION } from './compensation.ts';
import { FAULTS } from './faults.ts';
import { GRAPHS } from './graphs.ts';
import { INBOX } from './inbox.ts';
import { NESTING } from './nesting.ts';
import { ORDER_AND_CHOICE } from './order-and-choice.ts';
import { PARALLEL } from './parallel.ts';
import { SAVING } from './saving.ts';
import { STEPS } from './steps.ts';
import { WAITING } from './waiting.ts';

export const CASES = [
  ...NESTING,
  ...ORDER_AND_CHOICE,
  ...PARALLEL,
  ...WAITING,
  ...SAVING,
  ...STEPS,
  ...FAULTS,
  ...CANCELLATION,
  ...CANCEL_IN_STEP,
  ...COMPENSATION,
  ...GRAPHS,
  ...COMMANDS,
  ...INBOX,
];
