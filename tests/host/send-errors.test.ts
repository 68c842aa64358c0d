import { defineContract, defineService, z } from 'perdure';
import { TestKit } from 'perdure/testing';
import { expect, test } from 'vitest';

const empty = { request: z.object({}) };
const payment = defineContract({ name: 'Payment', operations: { Pay: empty } });
const STOPPED = { code: 'application-stopped', detail: 'It is stopped.' };

test.for([
  [{ url: 'https://bank.example/pay', operation: empty }, 'text/plain', 'bank.example answered 503.'],
  [{ to: payment, operation: 'Pay' }, 'text/plain', 'Payment.Pay: farm.example answered 503.'],
  [{ to: payment, operation: 'Pay' }, 'application/problem+json', 'Payment.Pay: It is stopped.'],
])('the error of a send that may be retried names its receiver once: %#', async ([target, type, reason]) => {
  const shop = defineService({
    name: 'Shop',
    operations: { Buy: empty },
    body: (w) =>
      w.sequence(
        w.receive('Buy', { createsInstance: true }),
        w.send('Charge', { ...target, request: () => ({}), retry: { attempts: 1 } }),
      ),
  });
  const kit = new TestKit({
    services: [shop],
    addresses: { Payment: { url: 'https://farm.example/acme/finance/Payment' } },
    http: () => Response.json(STOPPED, { status: 503, headers: { 'content-type': type } }),
  });
  const { instanceId } = await kit.client(shop).Buy({});
  expect((await kit.instance(instanceId)).suspension.reason).toBe(reason);
});
