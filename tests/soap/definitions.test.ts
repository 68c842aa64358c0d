import { defineService, LocalStore, sensitive, startHost, xpath, z } from 'perdure';
import { expect, test } from 'vitest';
import { quietLog } from '../support/database.ts';
import { send } from '../support/processes.ts';

const define = ({ request = z.object({ id: z.string(), pin: sensitive(z.string()) }), key = undefined, ...options }) =>
  defineService({
    name: 'S',
    operations: { Go: { request } },
    body: (w) => w.receive('Go', { createsInstance: true, correlatesOn: key ? { k: key } : {} }),
    ...options,
  });

test.for([
  [{ soap: {}, request: z.object({ a: z.array(z.tuple([z.string()])) }) }, 'its request.a.item is a tuple'],
  [{ soap: {}, request: z.object({ a: z.unknown() }) }, 'its request.a has no fixed type'],
  [{ soap: {}, request: z.object({ 'a b': z.string() }) }, 'needs a name that XML allows, in place of "a b"'],
  [{ soap: { path: 'Service.xamlx' } }, 'cannot be the SOAP path'],
  [{ soap: { operations: { Stop: {} } } }, 'name "Stop", which is no operation'],
  [{ key: xpath('sm:body()/Go/id') }, 'matches nothing in the request'],
  [{ key: xpath('//x:id') }, 'XPST0081'],
  [{ key: xpath('//[') }, 'XPST0003'],
  [{ key: xpath('//tempuri:pin') }, 'reads a sensitive field'],
  [{ key: xpath('sm:body()') }, 'reads a sensitive field'],
  [{ key: xpath('//tempuri:id'), soap: false }, 'XPath needs SOAP'],
])('mistake %# is named when the definition loads', ([options, mistake]) => {
  expect(() => define(options)).toThrow(mistake);
});

test('an instance on an older version is read and answered in its own terms', async () => {
  const version = (number, field) =>
    defineService({
      name: 'S',
      version: number,
      operations: {
        Start: { request: z.object({ id: z.string() }) },
        End: { request: z.object({ id: z.string(), [field]: z.int() }), reply: z.object({ [field]: z.int() }) },
      },
      body: (w) =>
        w.sequence(
          w.receive('Start', { createsInstance: true, correlatesOn: { k: xpath('//tempuri:id') } }),
          w.receiveAndReply('End', { correlatesOn: { k: xpath('//tempuri:id') }, reply: ({ request }) => request }),
        ),
    });
  const store = new LocalStore();
  const start = (...services) =>
    startHost({
      config: { sites: { a: { b: services } }, store: () => store },
      port: 0,
      needsNoKeys: true,
      log: quietLog,
    });

  const before = await start(version(1, 'old'));
  await send('POST', `${before.url}/a/b/S/Start`, { id: 'x' });
  await before.stop();

  const after = await start(version(1, 'old'), version(2, 'new'));
  const message = `<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body><End xmlns="http://tempuri.org/"><id>x</id><old>5</old></End></Body></Envelope>`;
  const { text } = await send('POST', `${after.url}/a/b/S`, message, { 'content-type': 'text/xml' });
  await after.stop();
  expect(text).toContain('<EndResponse xmlns="http://tempuri.org/"><EndResult><old>5</old></EndResult></EndResponse>');
});

test.for([
  ['sm:body()/*/tempuri:lines/*[last()]', 'c'],
  ['//tempuri:id/following-sibling::*/*[2]/text()', 'b'],
  ['(//*[. = "c"])[last()]/preceding::*[1]', 'b'],
  ['//*[text() = "a"]/ancestor::tempuri:Go/tempuri:id', 'x'],
  ['(//tempuri:lines/*[3] | //tempuri:id)', ['x', 'c']],
  ['//*[@*:nil = "true"]/local-name()', 'note'],
  ['//tempuri:note[1]/@*/(name(), name(..))', ['i:nil', 'note']],
  ['name(/*)', 's:Envelope'],
])('the query %s finds its way through a message', ([query, expected]) => {
  const request = z.object({ id: z.string(), lines: z.array(z.string()), note: z.string().nullable() });
  const messages = { request: { id: 'x', lines: ['a', 'b', 'c'], note: null } };
  expect(xpath(query).read(define({ request }).definition, 'Go', messages)).toEqual(expected);
});
