import { openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineService, z } from 'perdure';

const notes = openSync(join(process.env.STEP_LEDGERS, `${process.pid}.bookings`), 'a');

/** The provider acts in the middle of the step, so a crash can fall on either side of that. */
const ask = (w, deed: string, leg: string) =>
  w.step(`${deed} ${leg}`, async ({ vars, instanceId }) => {
    await sleep(vars.pause);
    writeSync(notes, `${JSON.stringify({ instanceId, deed, leg, at: Date.now() })}\n`);
    await sleep(vars.pause);
  });

const book = (w, leg: string) =>
  w.compensable(leg, ask(w, 'book', leg), { compensate: ask(w, 'release', leg), confirm: ask(w, 'confirm', leg) });

const plan = z.object({ name: z.string(), pause: z.number() });

/** Its last step is a booking, so a cancel can race the confirmations that end it. */
export const trip = defineService({
  name: 'Trip',
  variables: plan,
  operations: { Plan: { request: plan, reply: z.object({ id: z.string() }) } },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Plan', {
        createsInstance: true,
        handle: ({ request }) => request,
        reply: ({ instanceId }) => ({ id: instanceId }),
      }),
      w.parallel([book(w, 'flight'), book(w, 'hotel')]),
      w.delay('50ms'),
      book(w, 'car'),
    ),
});
