import { TestKit } from 'perdure/testing';
import { expect, test } from 'vitest';
import { BankUnavailable } from './bank.ts';
import { payment } from './service.ts';

test('a payment is suspended while the bank stays down, and a resume pays it under the same key', async () => {
  const keys = [];
  const bank = {
    isDown: true,
    async transfer({ idempotencyKey }) {
      keys.push(idempotencyKey);
      if (bank.isDown) throw new BankUnavailable('The bank refused the connection.');
    },
  };
  const kit = new TestKit({ services: [payment], dependencies: { bank } });
  const { instanceId } = await kit.client(payment).Pay({ reference: 'R-1', amount: 10 });
  await kit.advance('1 min');
  expect(await kit.instance(instanceId)).toMatchObject({
    status: 'suspended',
    suspension: { code: 'BankUnavailable', activity: 'Transfer money' },
  });

  bank.isDown = false;
  await kit.command(instanceId, 'resume');
  expect((await kit.instance(instanceId)).status).toBe('completed');
  expect(keys).toEqual(Array(4).fill(keys[0]));
});
