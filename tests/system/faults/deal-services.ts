import { setTimeout as sleep } from 'node:timers/promises';
import { defineContract, defineService, z } from 'perdure';

export const PAPERS = ['paper 0', 'paper 1', 'paper 2'];

const message = z.object({ name: z.string(), text: z.string() });
/** A part works for `pause` ms. One that is held first waits for longer than any run. */
const work = { pause: z.number(), isHeld: z.boolean() };
const correlatesOn = { deal: ({ name }) => name };
const texts = z.array(z.string()).default([]);
const appendTo = (list: string) => ({
  correlatesOn,
  handle: ({ vars, request }) => ({ [list]: [...vars[list], request.text] }),
});

const deals = defineContract({
  name: 'Deal',
  operations: {
    Open: {
      request: z.object({ name: z.string(), partner: z.string(), parts: z.array(z.string()), ...work }),
    },
    Go: { request: message },
    Greet: { request: message, early: true },
    Paper: { request: message, early: true },
    Progress: { request: message },
  },
});

/** It tells its parent of its progress, and so crosses whatever the parent does to it. */
const part = defineService({
  name: 'Part',
  variables: message.extend(work),
  operations: { Begin: { request: message.extend(work) } },
  body: (w) =>
    w.sequence(
      w.receive('Begin', { createsInstance: true, handle: ({ request }) => request }),
      w.cancellationScope(
        w.sequence(
          w.if(({ vars }) => vars.isHeld, w.delay('1 day')),
          w.step('Work', ({ vars }) => sleep(vars.pause)),
          w.send('Tell', { to: deals, operation: 'Progress', request: ({ vars: { name, text } }) => ({ name, text }) }),
        ),
        w.step('Undo', () => sleep(20)),
      ),
    ),
});

/** Two deals greet each other at once. Each then has its parts done by children, and takes the papers that came early. */
const deal = defineService({
  ...deals,
  variables: deals.operations.Open.request.extend({ greetings: texts, progress: texts, outputs: texts, papers: texts }),
  queries: {
    IsGreeted: { request: message, reply: z.boolean(), correlatesOn, answer: ({ vars }) => vars.greetings.length > 0 },
  },
  body: (w) =>
    w.sequence(
      w.receive('Open', { createsInstance: true, correlatesOn, handle: ({ request }) => request }),
      w.receive('Go', { correlatesOn }),
      w.send('Greet partner', {
        to: deals,
        operation: 'Greet',
        request: ({ vars }) => ({ name: vars.partner, text: vars.name }),
      }),
      w.receive('Greet', appendTo('greetings')),
      w.parallel(
        [
          w.parallelForEach(
            ({ vars }) => vars.parts,
            (w) =>
              w.child('Do part', {
                to: part,
                operation: 'Begin',
                request: ({ vars: { name, pause, isHeld }, item }) => ({ name, text: item, pause, isHeld }),
                output: ({ text }, { vars }) => ({ outputs: [...vars.outputs, text] }),
              }),
          ),
          w.while(() => true, w.receive('Progress', appendTo('progress'))),
        ],
        { until: () => true },
      ),
      w.forEach(
        () => PAPERS,
        (w) => w.receive('Paper', appendTo('papers')),
      ),
    ),
});

export const dealServices = [deal, part];
