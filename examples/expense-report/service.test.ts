import { TestKit } from 'perdure/testing';
import { expect, test } from 'vitest';
import { payment } from '../payment/service.ts';
import { expenseReport } from './service.ts';

async function submit() {
  const statuses = new Map();
  const transfers = [];
  const kit = new TestKit({
    services: [expenseReport, payment],
    dependencies: {
      reports: {
        add: async ({ id }) => void statuses.set(id, 'submitted'),
        setStatus: async (id, status) => void statuses.set(id, status),
      },
      bank: { transfer: async (transfer) => void transfers.push(transfer) },
    },
  });
  const client = kit.client(expenseReport);
  const { id } = (await client.Submit({ amount: 42.5, description: 'Taxi' })).reply;
  return { kit, id, transfers, status: () => statuses.get(id), decide: (approved) => client.Decide({ id, approved }) };
}

test('an approved report is paid', async () => {
  const { id, transfers, status, decide } = await submit();
  expect((await decide(true)).reply).toEqual({ status: 'approved' });
  expect([status(), transfers]).toMatchObject(['approved', [{ reference: id, amount: 42.5 }]]);
});

test('a denied report is not', async () => {
  const { transfers, status, decide } = await submit();
  await decide(false);
  expect([status(), transfers]).toEqual(['denied', []]);
});

test('a report expires after 7 days', async () => {
  const { kit, status, decide } = await submit();
  await kit.advance('6 days 23h');
  expect(status()).toBe('submitted');
  await kit.advance('1h');
  expect(status()).toBe('expired');
  await expect(decide(true)).rejects.toMatchObject({ code: 'instance-completed' });
});
