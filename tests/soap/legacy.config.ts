import { binary, dateTime, decimal, defineConfig, defineService, Fault, int64, xml, xpath, z } from 'perdure';

const DATA = 'http://schemas.datacontract.org/2004/07/Orders';
const ORDERS = 'http://example.com/orders';
const names = { o: ORDERS, d: DATA, h: 'urn:example:headers' };

const line = xml(z.object({ sku: z.string(), count: z.int32() }), { type: 'Line', namespace: DATA });
const folder = xml(
  z.object({
    title: z.string(),
    get folders() {
      return z.array(folder);
    },
  }),
  { type: 'Folder' },
);

const everything = z.object({
  text: z.string(),
  flag: z.boolean(),
  ratio: z.number(),
  price: decimal(),
  serial: int64(),
  at: dateTime(),
  day: z.iso.date(),
  bytes: binary(),
  colour: z.enum(['red', 'dark blue']),
  note: z.string().optional(),
  limit: z.int().nullable(),
  scores: z.array(z.int32().nullable()),
  grid: z.array(z.array(z.string())),
  lines: z.array(line),
  labels: z.record(z.string(), z.number()),
  tree: folder,
});

const echo = defineService({
  name: 'Echo',
  operations: { Echo: { request: everything, reply: xml(everything, { spread: true }) } },
  body: (w) => w.receiveAndReply('Echo', { createsInstance: true, reply: ({ request }) => request }),
});

const tenant = xml(z.string(), { header: true, name: 'Tenant', namespace: names.h });
const byTenantAndNumber = (element: string) =>
  xpath(`(sm:header()/h:Tenant, /s12:Envelope/s12:Body/o:${element}/o:number)`, names);

const orders = defineService({
  name: 'Orders',
  variables: z.object({ notes: z.array(z.string()).default([]) }),
  operations: {
    Place: {
      request: xml(xml(z.object({ customer: z.string(), lines: z.array(line) }), { type: 'Order', namespace: DATA }), {
        name: 'order',
      }),
      reply: z.object({ tenant, number: z.int32() }),
    },
    Note: { request: z.object({ tenant, number: z.int32(), note: z.string() }) },
    Close: {
      request: z.object({ tenant, number: z.int32(), fail: z.enum(['declared', 'bug']).optional() }),
      reply: z.array(z.string()),
      faults: { 'not-now': xml(z.object({ until: dateTime() }), { type: 'Postponed', namespace: DATA }) },
    },
  },
  soap: {
    contract: 'IOrders',
    namespace: ORDERS,
    path: '/Shop/Orders.xamlx',
    operations: { Place: { name: 'PlaceOrder' }, Close: { contract: 'IBackOffice', action: 'urn:close' } },
  },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Place', {
        createsInstance: true,
        reply: ({ request }) => ({ tenant: request.customer, number: request.lines.length }),
        initializes: { order: byTenantAndNumber('PlaceOrderResponse') },
      }),
      w.receive('Note', {
        correlatesOn: { order: byTenantAndNumber('Note') },
        handle: ({ request }) => ({ notes: [request.note] }),
      }),
      w.receiveAndReply('Close', {
        correlatesOn: { order: byTenantAndNumber('Close') },
        handle: ({ request }) => {
          if (request.fail === 'declared') throw new Fault('not-now', 'Not <now>.', { until: new Date(0) });
          if (request.fail === 'bug') throw new Error('an internal detail');
        },
        reply: ({ vars }) => vars.notes,
      }),
    ),
});

const loose = defineService({
  name: 'Loose',
  operations: { Take: { request: z.object({ value: z.union([z.string(), z.number()]) }) } },
  body: (w) => w.receive('Take', { createsInstance: true }),
});

const guarded = defineService({
  name: 'Guarded',
  operations: { Ping: { request: z.object({}), reply: z.string() } },
  body: (w) => w.receiveAndReply('Ping', { createsInstance: true, reply: ({ caller }) => caller ?? '' }),
});

export default defineConfig({
  sites: { shop: { front: { open: true, services: [echo, orders, loose] }, back: [guarded] } },
});
