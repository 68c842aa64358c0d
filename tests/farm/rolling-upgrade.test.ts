import { defineService, startHost, z } from 'perdure';
import { afterAll, expect, test } from 'vitest';
import { createDatabase, quietLog } from '../support/database.ts';
import { NO_KEEP_ALIVE } from '../support/no-keep-alive.ts';
import { send } from '../support/processes.ts';

const byId = z.object({ id: z.string() });
const correlatesOn = { id: ({ id }) => id };

/** Version 2 has one more size, and one more operation. */
const order = (version) =>
  defineService({
    name: 'Order',
    version,
    operations: {
      Place: { request: byId.extend({ size: z.enum(version === 1 ? ['small'] : ['small', 'large']) }) },
      Ship: { request: byId },
      ...(version === 2 && { Cancel: { request: byId } }),
    },
    body: (w) =>
      w.sequence(
        w.receive('Place', { createsInstance: true, correlatesOn }),
        w.pick(w.receive('Ship', { correlatesOn }), ...(version === 2 ? [w.receive('Cancel', { correlatesOn })] : [])),
      ),
  });

const databaseUrl = await createDatabase();
async function hostOf(server, versions) {
  const config = { sites: { test: { shop: { open: true, services: versions.map(order) } } } };
  const host = await startHost({ config, databaseUrl, server, port: 0, log: quietLog });
  afterAll(() => host.stop());
  return host;
}
const old = await hostOf('old', [1]);
const upgraded = await hostOf('upgraded', [1, 2]);

/** Each resolves to the status, the error's code and Retry-After. */
const CALLERS = {
  async JSON({ url }, operation, fields) {
    const { status, body, headers } = await send('POST', `${url}/test/shop/Order/${operation}`, fields, NO_KEEP_ALIVE);
    return [status, body?.code, headers.get('retry-after')];
  },
  async SOAP({ url }, operation, fields) {
    const elements = Object.entries(fields).map(([name, value]) => `<${name}>${value}</${name}>`);
    const body = `<${operation} xmlns="http://tempuri.org/">${elements.join('')}</${operation}>`;
    const envelope = `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>${body}</s:Body></s:Envelope>`;
    const { status, text, headers } = await send('POST', `${url}/test/shop/Order`, envelope, {
      'content-type': 'text/xml',
      ...NO_KEEP_ALIVE,
    });
    return [status, /<faultcode.*?>\w+:(.*)<\/faultcode>/.exec(text)?.[1], headers.get('retry-after')];
  },
};

const TAKEN = [202, undefined, null];

test.for([
  ['JSON', 'version-unavailable'],
  ['SOAP', 'VersionUnavailable'],
])(
  'by %s, an old host answers 503 for a value, an instance or an operation that only an upgraded one knows',
  async ([protocol, code]) => {
    const [call, id, tryAnother] = [CALLERS[protocol], `by ${protocol}`, [503, code, '1']];
    expect(await call(old, 'Place', { id, size: 'large' })).toEqual(tryAnother);
    expect(await call(upgraded, 'Place', { id, size: 'large' })).toEqual(TAKEN);
    expect(await call(old, 'Ship', { id })).toEqual(tryAnother);
    expect(await call(old, 'Cancel', { id })).toEqual(tryAnother);
    expect(await call(upgraded, 'Cancel', { id })).toEqual(TAKEN);
  },
);

test('what no host could take is refused for good, also during an upgrade', async () => {
  expect(await CALLERS.JSON(old, 'Place', { id: 'a', size: 'huge' })).toEqual([400, 'invalid-message', null]);
  expect(await CALLERS.SOAP(old, 'Place', { id: 'a', size: 'huge' })).toEqual([500, 'DeserializationFailed', null]);
  expect(await CALLERS.SOAP(old, 'Ship', {})).toEqual([500, 'DeserializationFailed', null]);
  expect(await CALLERS.SOAP(upgraded, 'Return', { id: 'a' })).toEqual([500, 'ActionNotSupported', null]);
});
