import { randomUUID } from 'node:crypto';
import { openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineConfig, defineService, z } from 'perdure';
import { LIMITS } from './billing-rules.ts';
import { billing, booked } from './billing-service.ts';
import { dealServices } from './deal-services.ts';
import { reviewServices } from './review-service.ts';
import { trip } from './trip-service.ts';

const ledger = openSync(join(process.env.STEP_LEDGERS, `${process.pid}.steps`), 'a');

/** Each run of a step writes down what it saw before it does anything, and leaves its own mark in the state. */
const noted = (w, step: string) =>
  w.step(step, async ({ vars, instanceId, idempotencyKey: key }) => {
    const mark = `${step} ${randomUUID().slice(0, 8)}`;
    const run = { instanceId, step, mark, key, saw: vars.trail, pid: process.pid, at: Date.now() };
    writeSync(ledger, `${JSON.stringify(run)}\n`);
    if (step === 'Ship') await sleep(vars.pause / 2);
    return { trail: [...vars.trail, mark] };
  });

const item = z.object({ id: z.string(), item: z.string() });
const correlatesOn = { order: ({ id }) => id };
const append = ({ vars, request }) => ({ items: [...vars.items, request.item] });

/** Every effect is appended to a list, so that whatever happens twice, or not at all, shows in the end. */
const order = defineService({
  name: 'Order',
  variables: z.object({
    name: z.string(),
    pause: z.number(),
    padding: z.string().default(''),
    items: z.array(z.string()).default([]),
    trail: z.array(z.string()).default([]),
    decidedAt: z.number().optional(),
    firedAt: z.array(z.number()).default([]),
  }),
  promote: ['name'],
  operations: {
    Submit: { request: z.object({ name: z.string(), pause: z.number() }), reply: z.object({ id: z.string() }) },
    Add: { request: item, reply: z.object({ position: z.number() }) },
    Note: { request: item },
    Decide: { request: item, reply: z.object({ position: z.number() }) },
  },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Submit', {
        createsInstance: true,
        body: (w) =>
          w.sequence(
            booked(w, 'opened'),
            w.assign(({ request }) => request),
          ),
        reply: ({ instanceId }) => ({ id: instanceId }),
        initializes: { order: ({ reply }) => reply.id },
      }),
      // One in sixteen is large, and so keeps its changes apart while it waits.
      w.assign(({ instanceId }) => ({ padding: instanceId.endsWith('0') ? '-'.repeat(20_000) : '' })),
      noted(w, 'Reserve'),
      noted(w, 'Check'),
      noted(w, 'Price'),
      w.while(
        ({ vars }) => vars.decidedAt === undefined,
        w.pick(
          w.receiveAndReply('Add', {
            correlatesOn,
            handle: append,
            reply: ({ vars }) => ({ position: vars.items.length - 1 }),
          }),
          w.receive('Note', { correlatesOn, handle: append }),
          w.receiveAndReply('Decide', {
            correlatesOn,
            handle: (context) => ({ ...append(context), decidedAt: context.now.getTime() }),
            reply: ({ vars }) => ({ position: vars.items.length - 1 }),
          }),
        ),
      ),
      noted(w, 'Ship'),
      w.delayUntil(({ vars }) => new Date(vars.decidedAt + vars.pause)),
      w.assign(({ vars, now }) => ({ firedAt: [...vars.firedAt, now.getTime()] })),
      noted(w, 'Bill'),
      booked(w, 'closed'),
    ),
});

const neighbour = (name: string, forEver) =>
  defineService({
    name,
    operations: { Go: { request: z.object({}) } },
    body: (w) =>
      w.sequence(
        w.receive('Go', { createsInstance: true }),
        w.while(() => true, forEver(w)),
      ),
  });

const neighbours = [
  neighbour('Slow', (w) => w.step('Wait', () => sleep(2000))),
  neighbour('Spinner', (w) => w.step('Poll', () => {})),
];

export default defineConfig({
  limits: LIMITS,
  sites: {
    test: {
      shop: { open: true, services: [order] },
      deals: { open: true, services: dealServices },
      reviews: { open: true, services: reviewServices },
      trips: { open: true, services: [trip] },
      billing: [billing],
      neighbours: { open: true, services: neighbours },
    },
  },
});
