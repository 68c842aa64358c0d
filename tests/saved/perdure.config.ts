// The service that the saved databases hold instances of. It stays as it is, like a user's.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig, defineService, z } from 'perdure';
import { guide, tour } from './tour.ts';

const id = z.object({ id: z.string() });
const correlatesOn = { trip: (request) => request.id };
const noting =
  (line) =>
  ({ vars }) => ({ log: [...vars.log, line] });

const trip = defineService({
  name: 'Trip',
  variables: z.object({
    id: z.string(),
    price: z.number(),
    log: z.array(z.string()).default([]),
    extras: z.object({ departs: z.date(), miles: z.bigint(), seats: z.map(z.string(), z.number()) }),
  }),
  promote: ['price'],
  operations: {
    Book: { request: id.extend({ price: z.number() }), reply: id },
    Pay: { request: id },
    Close: { request: id, reply: z.array(z.string()) },
  },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Book', {
        createsInstance: true,
        correlatesOn,
        // An expensive trip also holds what JSON cannot.
        handle: ({ request }) =>
          request.price < 1000
            ? request
            : { ...request, extras: { departs: new Date(0), miles: 2n ** 70n, seats: new Map([['Zoë', 7]]) } },
        reply: ({ request }) => request,
      }),
      w.compensable('Room', w.step('Hold room', noting('held')), { compensate: w.step('Free room', noting('freed')) }),
      w.step('Check price', ({ vars }) => {
        if (vars.price < 0 && !existsSync(join(process.env.PERDURE_HOME, 'repaired'))) throw new Error('Below zero');
      }),
      w.pick(
        w.receive('Pay', { correlatesOn, handle: noting('paid') }),
        w.branch(w.delay('100 years'), w.terminate('Unpaid')),
      ),
      w.receiveAndReply('Close', { correlatesOn, reply: ({ vars }) => vars.log }),
    ),
});

export default defineConfig({
  limits: { agency: { concurrency: 1 } },
  sites: { saved: { travel: { open: true, services: [trip, tour, guide] } } },
});
