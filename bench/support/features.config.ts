import { setTimeout as sleep } from 'node:timers/promises';
import { defineConfig, defineService, z } from 'perdure';

const id = z.object({ id: z.string() });
const byId = { id: (request: { id: string }): string => request.id };
const lines = z.array(z.object({ article: z.string(), quantity: z.number(), note: z.string() }));

/** Keeps as many lines as it is given, and counts its calls. */
const basket = defineService({
  name: 'Basket',
  variables: z.object({ lines, touches: z.number().default(0) }),
  operations: { Fill: { request: id.extend({ lines }), reply: z.number() }, Touch: { request: id, reply: z.number() } },
  queries: { Touches: { request: id, reply: z.number(), correlatesOn: byId, answer: ({ vars }) => vars.touches } },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Fill', {
        createsInstance: true,
        correlatesOn: byId,
        handle: ({ request }) => ({ lines: request.lines }),
        reply: ({ vars }) => vars.lines.length,
      }),
      w.while(
        () => true,
        w.receiveAndReply('Touch', {
          correlatesOn: byId,
          handle: ({ vars }) => ({ touches: vars.touches + 1 }),
          reply: ({ vars }) => vars.touches,
        }),
      ),
    ),
});

const alarm = defineService({
  name: 'Alarm',
  variables: z.object({ at: z.number(), lateness: z.number() }),
  promote: ['lateness'],
  operations: { Set: { request: z.object({ at: z.number() }), reply: z.number() } },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Set', { createsInstance: true, handle: ({ request }) => request, reply: () => 0 }),
      w.delayUntil(({ vars }) => new Date(vars.at)),
      w.assign(({ vars, now }) => ({ lateness: now.getTime() - vars.at })),
    ),
});

/** Its steps end at different times, as real ones do. */
const fan = defineService({
  name: 'Fan',
  variables: z.object({ count: z.number() }),
  operations: { Spread: { request: z.object({ count: z.number() }), reply: z.string() } },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Spread', {
        createsInstance: true,
        handle: ({ request }) => request,
        reply: ({ instanceId }) => instanceId,
      }),
      w.parallelForEach(
        ({ vars }) => Array.from({ length: vars.count }, (_, number) => ({ number })),
        (w) => w.step('Work', ({ item }) => sleep(item.number % 10)),
      ),
    ),
});

/** Its messages wait in its inbox until it is told to take them. */
const collector = defineService({
  name: 'Collector',
  variables: z.object({ left: z.number() }),
  operations: {
    Expect: { request: id.extend({ count: z.number() }), reply: z.number() },
    Drop: { request: id.extend({ text: z.string() }), early: true },
    Collect: { request: id, reply: z.number() },
  },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Expect', {
        createsInstance: true,
        correlatesOn: byId,
        handle: ({ request }) => ({ left: request.count }),
        reply: () => 0,
      }),
      w.receiveAndReply('Collect', { correlatesOn: byId, reply: () => 0 }),
      w.while(
        ({ vars }) => vars.left > 0,
        w.receive('Drop', { correlatesOn: byId, handle: ({ vars }) => ({ left: vars.left - 1 }) }),
      ),
    ),
});

export default defineConfig({
  sites: { bench: { features: { open: true, services: [basket, alarm, fan, collector] } } },
});
