import { randomUUID } from 'node:crypto';
import { defineConfig, defineService, z } from 'perdure';

/** The expense cycle: a start with one step and a key from its reply, a wait with a timer, and a decision with one step. */
export const expense = defineService({
  name: 'Expense',
  variables: z.object({ id: z.string(), amount: z.number(), description: z.string(), status: z.string() }),
  operations: {
    create: {
      request: z.object({ amount: z.number(), description: z.string() }),
      reply: z.object({ id: z.string() }),
    },
    decide: {
      request: z.object({ id: z.string(), approved: z.boolean() }),
      reply: z.object({ status: z.string() }),
    },
  },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('create', {
        createsInstance: true,
        handle: ({ request }) => ({ id: `R-${randomUUID()}`, ...request }),
        reply: ({ vars }) => ({ id: vars.id }),
        initializes: { report: ({ reply }) => reply.id },
      }),
      w.pick(
        w.receiveAndReply('decide', {
          correlatesOn: { report: (request) => request.id },
          handle: ({ request }) => ({ status: request.approved ? 'approved' : 'rejected' }),
          reply: ({ vars }) => ({ status: vars.status }),
        }),
        w.branch(
          w.delay('7 days'),
          w.assign(() => ({ status: 'expired' })),
        ),
      ),
    ),
});

export default defineConfig({ sites: { bench: { expenses: { open: true, services: [expense] } } } });
