import { expect, test } from 'vitest';
import { EXPENSES, LAB, startFarm } from '../support/farm.ts';

const farm = await startFarm({ config: LAB });
const call = (path, body, key) => farm.host.call(path, body, { 'idempotency-key': key });
const submit = (key) => call(`${EXPENSES}/Submit`, { amount: 1, description: '' }, key);
const persist = (persistence) => farm.configure('farm', { persistence });

test.for([true, false])(
  'a start that is sent again gets its first answer after persistence was turned from %s',
  async (wasOn) => {
    await persist(wasOn);
    const first = await submit(`start ${wasOn}`);
    await persist(!wasOn);
    const again = await Promise.all([submit(`start ${wasOn}`), submit(`start ${wasOn}`)]);
    expect(again.map(({ instance, body }) => [instance, body])).toEqual(Array(2).fill([first.instance, first.body]));
    await expect.poll(() => farm.sql('select from perdure.answers where claim is not null')).toEqual([]);
  },
);

test.for([true, false])(
  'a message that is sent again does not reach a later instance in the other store: %s',
  async (wasOn) => {
    const order = { id: `order ${wasOn}` };
    await persist(wasOn);
    await farm.host.call('lab/shop/Order/Place', order);
    const shipped = await call('lab/shop/Order/Ship', order, order.id);
    await persist(!wasOn);
    const later = await farm.host.call('lab/shop/Order/Place', order);

    expect((await call('lab/shop/Order/Ship', order, order.id)).instance).toBe(shipped.instance);
    expect((await farm.api.get(`/instances/${later.instance}`)).status).toBe('idle');
  },
);

test.for([true, false])(
  'a key outlives the deletion and the erasure of its instance, with persistence %s',
  async (isOn) => {
    await persist(isOn);
    const first = await submit(`deleted ${isOn}`);
    for (const command of ['terminate', 'delete']) await farm.api.post(`/instances/${first.instance}/${command}`);
    expect(await submit(`deleted ${isOn}`)).toMatchObject({ instance: first.instance, body: first.body });

    await expect.poll(async () => (await farm.api.raw('POST', `/instances/${first.instance}/erase`)).status).toBe(200);
    expect(await submit(`deleted ${isOn}`)).toMatchObject({ status: 410, instance: first.instance });
  },
);

test('an answer that 0.1.0 has kept is given again for its body, and for no other', async () => {
  await persist(true);
  const send = (amount) => call(`${EXPENSES}/Submit`, { amount, description: 'Taxi' }, 'from 0.1.0');
  const first = await send(12);
  // What the code of 0.1.0 makes of that body.
  const hash = '82e38ef9-d215-833c-a324-d585f3526b1c';
  await farm.sql('update perdure.answers set request_hash = $1 where instance_id = $2', [hash, first.instance]);

  expect(await send(12)).toMatchObject({ instance: first.instance, body: first.body });
  expect((await send(13)).body.code).toBe('idempotency-mismatch');
});
