import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { defineContract, defineService, Fault, int64, startHost, z } from 'perdure';
import { TestKit } from 'perdure/testing';
import { expect, onTestFinished, test } from 'vitest';
import { quietLog } from '../support/database.ts';
import { inParallel } from '../support/farm.ts';
import { listen } from '../support/servers.ts';
import { serviceOf } from './three-ways.ts';

const basket = defineService({
  name: 'Basket',
  variables: z.object({ items: z.number().default(0) }),
  operations: {
    Add: {
      request: z.object({ shop: z.string(), customer: z.string() }),
      reply: z.object({ items: z.number() }),
      faults: { full: z.object({ most: z.number() }) },
    },
  },
  body: (w) =>
    w.while(
      () => true,
      w.receiveAndReply('Add', {
        createsInstance: true,
        correlatesOn: { basket: ({ shop, customer }) => [shop, customer] },
        async handle({ vars }) {
          if (vars.items === 20) throw new Fault('full', 'The basket is full.', { most: 20 });
          return { items: vars.items + 1 };
        },
        reply: ({ vars }) => vars,
      }),
    ),
});

const serve = async (handler) => `http://127.0.0.1:${await listen(createServer(handler))}`;

async function start(tree, options = {}) {
  const service = serviceOf(tree);
  const kit = new TestKit({ ...options, services: [service, ...(options.services ?? [])] });
  const { instanceId } = await kit.client(service).Start({ id: 'one' });
  return { kit, client: kit.client(service), instanceId, instance: () => kit.instance(instanceId) };
}

test('one operation starts an instance or continues it, by a key of several parts that cannot be confused', async () => {
  const client = new TestKit({ services: [basket] }).client(basket);
  const results = await inParallel(10, () => client.Add({ shop: 'a|b', customer: 'c' }));
  expect(results.map(({ reply }) => reply.items).sort((a, b) => a - b)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  expect((await client.Add({ shop: 'a', customer: 'b|c' })).reply).toEqual({ items: 1 });
  await expect(client.Add({ shop: '', customer: 'c' })).rejects.toMatchObject({
    code: 'invalid-message',
    message: 'The key "basket" has no value.',
  });
});

test("a callback finds its instance by the outgoing call's key, even before that call has returned", async () => {
  const callback = defineContract({
    name: 'Buyer',
    operations: {
      Begin: { request: z.object({}) },
      Quoted: { request: z.object({ ticket: z.string(), price: z.number() }) },
    },
  });
  const supplier = defineService({
    name: 'Supplier',
    variables: z.object({ ticket: z.string() }),
    operations: { Quote: { request: z.object({ ticket: z.string() }) } },
    body: (w) =>
      w.sequence(
        w.receive('Quote', { createsInstance: true, handle: ({ request }) => request }),
        w.send('Answer', {
          to: callback,
          operation: 'Quoted',
          request: ({ vars }) => ({ ticket: vars.ticket, price: vars.ticket.length }),
        }),
      ),
  });
  const buyer = defineService({
    ...callback,
    variables: z.object({ prices: z.record(z.string(), z.number()).default({}) }),
    body: (w) =>
      w.sequence(
        w.receive('Begin', { createsInstance: true }),
        w.parallelForEach(
          () => ['x', 'yy', 'zzz'],
          (w) =>
            w.sequence(
              w.send('Ask', {
                to: supplier,
                operation: 'Quote',
                request: ({ item }) => ({ ticket: item }),
                initializes: { ticket: ({ request }) => request.ticket },
              }),
              w.receive('Quoted', {
                correlatesOn: { ticket: ({ ticket }) => ticket },
                handle: ({ request, item, vars }) => ({ prices: { ...vars.prices, [item]: request.price } }),
              }),
            ),
        ),
      ),
  });
  const kit = new TestKit({ services: [buyer, supplier] });
  const { instanceId } = await kit.client(buyer).Begin({});
  expect(await kit.instance(instanceId)).toMatchObject({
    status: 'completed',
    variables: { prices: { x: 1, yy: 2, zzz: 3 } },
  });
});

test('a send whose answer is lost is retried, and acts once on a Perdure service', async () => {
  const host = await startHost({
    config: { sites: { shop: { web: { open: true, services: [basket] } } } },
    port: 0,
    log: quietLog,
  });
  onTestFinished(host.stop);
  let attempts = 0;
  const lossy = await serve(async (request, response) => {
    const headers = { 'idempotency-key': request.headers['idempotency-key'] };
    const answer = await fetch(host.url + request.url, {
      method: 'POST',
      headers,
      body: JSON.stringify(await json(request)),
    });
    if (++attempts < 3) response.destroy();
    else response.end(await answer.text());
  });

  const { kit, instance } = await start(
    (w) =>
      w.send('Add', {
        to: basket,
        operation: 'Add',
        request: () => ({ shop: 's', customer: 'c' }),
        output: ({ items }) => ({ n: items }),
      }),
    { addresses: { Basket: { url: `${lossy}/shop/web/Basket` } } },
  );
  await kit.advance('1 min');
  expect([attempts, await instance()]).toMatchObject([3, { status: 'completed', variables: { n: 1 } }]);
  expect((await host.client(basket).Add({ shop: 's', customer: 'c' })).reply).toEqual({ items: 2 });
});

test("another service's declared fault is caught by its code, and is not retried", async () => {
  const add = (w) => w.send('Add', { to: basket, operation: 'Add', request: () => ({ shop: 's', customer: 'c' }) });
  const { instance } = await start(
    (w) =>
      w.try(
        w.while(() => true, add(w)),
        { catch: { full: () => w.assign(({ fault }) => ({ n: fault.data.most })) } },
      ),
    { services: [basket] },
  );
  expect(await instance()).toMatchObject({ status: 'completed', variables: { n: 20 } });
});

test('a send to any address carries its headers and key, is not retried unless told, and has its reply checked', async () => {
  const seen = [];
  const answers = [
    [500, ''],
    [200, '{"rate": "high"}'],
    [200, '{"rate": 3}'],
  ];
  const url = await serve(async (request, response) => {
    seen.push({
      body: await json(request),
      token: request.headers.authorization,
      key: request.headers['idempotency-key'],
    });
    const [status, text] = answers.shift();
    response.writeHead(status).end(text);
  });
  const operation = { request: z.object({ of: z.string() }), reply: z.object({ rate: z.number() }) };
  const { kit, instance, instanceId } = await start(
    (w) =>
      w.send('Rate', {
        url,
        operation,
        headers: ({ deps }) => ({ authorization: deps.token }),
        request: () => ({ of: 'EUR' }),
        output: ({ rate }) => ({ n: rate }),
      }),
    { dependencies: { token: 'Bearer t' } },
  );
  for (const reason of [/answered 500/, /reply does not fit its schema: rate/]) {
    expect((await instance()).suspension.reason).toMatch(reason);
    await kit.command(instanceId, 'resume');
  }
  expect((await instance()).variables.n).toBe(3);
  expect(seen).toEqual(Array(3).fill({ body: { of: 'EUR' }, token: 'Bearer t', key: seen[0].key }));
});

test('a follow-up that is sent right after a one-way start waits for the steps between', async () => {
  const service = defineService({
    name: 'Intake',
    variables: z.object({}),
    operations: { Open: { request: z.object({ id: z.number() }) }, Close: { request: z.object({ id: z.number() }) } },
    body: (w) =>
      w.sequence(
        w.receive('Open', { createsInstance: true, correlatesOn: { id: ({ id }) => id } }),
        w.step('Prepare', () => new Promise((resolve) => setTimeout(resolve, 30))),
        w.receive('Close', { correlatesOn: { id: ({ id }) => id } }),
      ),
  });
  const host = await startHost({ config: { sites: { a: { b: [service] } } }, log: quietLog });
  onTestFinished(host.stop);
  const client = host.client(service);
  const ids = await inParallel(20, (id) =>
    client.Open({ id }).then(async () => (await client.Close({ id })).instanceId),
  );
  const { instanceId: waiting } = await client.Open({ id: 99 });

  const stored = [];
  for await (const { id } of host.storedInstances({ statuses: ['completed'] })) stored.push(id);
  expect(stored.sort()).toEqual(ids.sort());
  expect(await host.loadedInstances()).toMatchObject([{ id: waiting }]);
  expect(await host.instance(waiting)).toMatchObject({ keys: [{ name: 'id', value: '99' }] });
});

test("a start whose second key is taken is refused, also if that has the first key's value", async () => {
  const service = defineService({
    name: 'Orders',
    operations: { Open: { request: z.object({ order: z.number(), invoice: z.number() }) } },
    body: (w) =>
      w.sequence(
        w.receive('Open', {
          createsInstance: true,
          correlatesOn: { order: ({ order }) => order },
          initializes: { invoice: ({ request }) => request.invoice },
        }),
        w.delay('1h'),
      ),
  });
  const host = await startHost({ config: { sites: { a: { b: [service] } } }, log: quietLog });
  onTestFinished(host.stop);
  await host.client(service).Open({ order: 7, invoice: 42 });
  await expect(host.client(service).Open({ order: 42, invoice: 42 })).rejects.toMatchObject({ code: 'duplicate-key' });
});

test('a key that another instance has is a fault at the activity that wanted it', async () => {
  const claim = (w) => w.initializeKeys({ seat: () => '4A' });
  const { kit, client } = await start((w) =>
    w.sequence(
      w.try(claim(w), { catch: { 'duplicate-key': () => w.assign(() => ({ text: 'taken' })) } }),
      w.delay('1h'),
    ),
  );
  const { instanceId } = await client.Start({ id: 'two' });
  expect(await kit.instance(instanceId)).toMatchObject({
    status: 'idle',
    variables: { text: 'taken' },
    keys: [{ name: 'id' }],
  });
});

test('after a key is given anew, its old value no longer reaches the receive', async () => {
  const { client } = await start((w, t) =>
    w.forEach(
      () => ['a', 'b'],
      () =>
        w.sequence(
          w.initializeKeys({ round: ({ item }) => item }),
          t.on('poke', { correlatesOn: { round: ({ text }) => text } }),
        ),
    ),
  );
  await client.poke({ id: 'one', text: 'a' });
  await expect(client.poke({ id: 'one', text: 'a' })).rejects.toMatchObject({
    status: 409,
    message: expect.stringContaining('It waits for poke, with another key'),
  });
  await client.poke({ id: 'one', text: 'b' });
});

test("a step's idempotency key is the same on each attempt, differs for each round, and in a zone follows the caller's", async () => {
  const keys = [];
  const note = (w, name, failures) =>
    w.step(name, ({ idempotencyKey }) => {
      if (failures.includes(keys.push(idempotencyKey))) throw new Error('Once more');
    });
  const { kit, client, instanceId } = await start((w, t) =>
    w.sequence(
      w.forEach(
        () => [1, 2],
        () => note(w, 'Loop', [1]),
      ),
      w.while(() => true, t.on('ask', { body: () => note(w, 'Zone', [4]) })),
    ),
  );
  await kit.command(instanceId, 'resume');
  for (const idempotencyKey of ['k', 'k', 'k', 'other'])
    await client.ask({ id: 'one' }, { idempotencyKey }).catch(() => {});
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2, 3, 3, 5]);
});

test("the client and a send may leave out a request's defaulted fields, and the receiver's defaults count", async () => {
  const operationsWith = (unit) => ({
    Order: { request: z.object({ item: z.string(), unit: z.string().default(unit), count: int64().prefault('1') }) },
  });
  const contract = defineContract({ name: 'Shop', operations: operationsWith('stale') });
  const orders = [];
  const shop = defineService({
    name: 'Shop',
    operations: operationsWith('box'),
    body: (w) => w.receive('Order', { createsInstance: true, handle: ({ request }) => void orders.push(request) }),
  });

  const { kit } = await start(
    (w) => w.send('Buy', { to: contract, operation: 'Order', request: () => ({ item: 'ink' }) }),
    {
      services: [shop],
    },
  );
  await kit.client(contract).Order({ item: 'paper', count: 5n });

  expect(orders).toEqual([
    { item: 'ink', unit: 'box', count: 1n },
    { item: 'paper', unit: 'box', count: 5n },
  ]);
  await expect(kit.client(contract).Order({})).rejects.toThrow(/^item: /);
});

test('the test kit says why a call failed, also where the cause lies in a service that was sent to', async () => {
  const supplier = defineService({
    name: 'Supplier',
    operations: { Quote: { request: z.object({}) } },
    body: (w) =>
      w.receive('Quote', { createsInstance: true, handle: () => Promise.reject(new Error('No price list')) }),
  });
  const { kit, client } = await start(
    (w, t) => w.sequence(w.send('Ask', { to: supplier, operation: 'Quote', request: () => ({}) }), t.on('ask')),
    { services: [supplier] },
  );
  await kit.advance('1 day');

  const message = expect.stringContaining('Supplier at "Quote/handle": No price list');
  await expect(kit.client(supplier).Quote({})).rejects.toMatchObject({ code: 'workflow-fault', message });
  await expect(client.ask({ id: 'one' })).rejects.toMatchObject({ code: 'instance-suspended', message });
});
