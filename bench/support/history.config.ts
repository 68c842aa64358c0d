import { type Contract, defineConfig, defineService, type Service, z } from 'perdure';

const id = z.object({ id: z.string() });
const byId = { id: (request: { id: string }): string => request.id };

const claim = (name: string): Service<Contract['operations'], unknown> =>
  defineService({
    name,
    variables: z.object({ amount: z.number(), rounds: z.number(), status: z.string() }),
    promote: ['amount', 'status'],
    operations: {
      Open: { request: id.extend({ amount: z.number(), rounds: z.number().default(0) }), reply: id },
      Close: { request: id, reply: id },
    },
    body: (w) =>
      w.sequence(
        w.receiveAndReply('Open', {
          createsInstance: true,
          correlatesOn: byId,
          handle: ({ request: { amount, rounds } }) => ({ amount, rounds, status: 'open' }),
          reply: ({ request }) => request,
        }),
        w.while(
          ({ vars }) => vars.rounds > 0,
          w.assign(({ vars }) => ({ rounds: vars.rounds - 1 })),
        ),
        w.if(({ vars }) => vars.amount < 0, w.throw('negative-amount')),
        w.pick(
          w.receiveAndReply('Close', {
            correlatesOn: byId,
            handle: () => ({ status: 'closed' }),
            reply: ({ request }) => request,
          }),
          w.delay('1 year'),
        ),
      ),
  });

/** One large application, and one that has a thousandth of the instances. */
export default defineConfig({
  sites: {
    bench: { large: { open: true, services: [claim('Claim')] }, small: { open: true, services: [claim('Appeal')] } },
  },
});
