import { defineService, needs, z } from 'perdure';
import type { Bank } from './bank.ts';

const order = z.object({ reference: z.string(), amount: z.number().positive() });

export const payment = defineService({
  name: 'Payment',
  version: 1,
  needs: needs<{ bank: Bank }>(),
  variables: order,
  promote: ['reference', 'amount'],
  operations: { Pay: { request: order } },
  body: (w) =>
    w.sequence(
      w.receive('Pay', {
        createsInstance: true,
        correlatesOn: { reference: (request) => request.reference },
        handle: ({ request }) => request,
      }),

      // If the bank stays down the instance is suspended here, and a resume tries again with the same key.
      w.step('Transfer money', ({ vars, deps, idempotencyKey }) => deps.bank.transfer({ idempotencyKey, ...vars }), {
        timeout: '30s',
        retry: { attempts: 3, delay: '500ms' },
      }),
    ),
});
