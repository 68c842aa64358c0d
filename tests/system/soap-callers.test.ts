import { resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createDatabase } from '../support/database.ts';
import { newFolder } from '../support/folders.ts';
import { launchHost, send } from '../support/processes.ts';

const SER = 'xmlns="http://schemas.microsoft.com/2003/10/Serialization/"';
const DATA = 'xmlns="http://schemas.datacontract.org/2004/07/Tickets"';
const TEMPURI = 'xmlns="http://tempuri.org/"';
const GZIP = { 'content-encoding': 'gzip' };

const variables = { PERDURE_HOME: newFolder(), PERDURE_DATABASE_URL: await createDatabase() };
const host = await launchHost(variables, resolve('tests/soap/bare.config.ts'));

const envelope = (body, header = '') =>
  `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" xmlns:i="http://www.w3.org/2001/XMLSchema-instance">${header}<s:Body>${body}</s:Body></s:Envelope>`;
const post = (service, message, headers = {}) =>
  host.call(`help/desk/${service}`, message, { 'content-type': 'text/xml', ...headers });
const call = (service, operation, body) =>
  post(service, envelope(body), { soapaction: `"http://tempuri.org/I${service}/${operation}"` });
const bodyOf = ({ text }) => /Body>(.*)<\/s:Body>/s.exec(text)[1];
const faultOf = ({ text }) =>
  /<faultcode.*?>(.*)<\/faultcode><faultstring.*?>(.*)<\/faultstring>/s.exec(text)?.slice(1).join(' ');
const int = (value) => `<int ${SER}>${value}</int>`;
const ticket = (id) => `<Ticket ${DATA}><Id>${id}</Id><Title>Lamp</Title></Ticket>`;

test('a bare value is a key by XPath, the same in SOAP and in JSON', async () => {
  const opened = await call('Tickets', 'Open', ticket(7));
  const { instance } = opened;
  expect(bodyOf(opened)).toBe(int(7));
  expect(bodyOf(await call('Tickets', 'Read', int(' 007 ')))).toBe(ticket(7));
  expect(await host.call('help/desk/Tickets/Touch', 7)).toMatchObject({ status: 202, instance });
  expect(await host.call('help/desk/Tickets/Close', { id: 7 })).toMatchObject({
    body: { outcome: 'closed Lamp' },
    instance,
  });
});

test('a bare zero or empty text is a value like any other', async () => {
  expect(bodyOf(await call('Tickets', 'Open', ticket(0)))).toBe(int(0));
  expect(bodyOf(await call('Tickets', 'Read', int(0)))).toBe(ticket(0));
  expect(bodyOf(await call('Values', 'Greet', `<string ${SER}/>`))).toBe(`<string ${SER}>Hello, </string>`);
});

test('an action also counts in WS-Addressing', async () => {
  const action = '<Action xmlns="http://www.w3.org/2005/08/addressing">http://tempuri.org/IWrapped/Subtract</Action>';
  const pair = `<Pair ${TEMPURI}><a>7</a><b>2</b></Pair>`;
  expect(bodyOf(await post('Wrapped', envelope(pair, `<s:Header>${action}</s:Header>`)))).toContain('>5<');
});

test('a bare value that only one operation takes needs no action, but a wrong action is refused', async () => {
  const name = `<string ${SER}>Zoë</string>`;
  expect(bodyOf(await post('Values', envelope(name), { soapaction: '""' }))).toBe(`<string ${SER}>Hello, Zoë</string>`);
  expect(faultOf(await call('Values', 'Insult', name))).toMatch(
    /^f:ActionNotSupported No operation has the action .*Insult\. With .* send the action .*IValues\/Greet\.$/,
  );
});

test('a shared element without an action is refused, with the actions to choose from', async () => {
  expect(faultOf(await post('Tickets', envelope(int(7))))).toMatch(
    /^f:ActionNotSupported The message has no action\. .*ITickets\/Read or .*ITickets\/Touch or urn:close\.$/,
  );
});

test.for([
  ['Read', int('seven'), 'f:DeserializationFailed int: Expected a whole number.'],
  ['Read', int(2 ** 31), 'Too big'],
  ['Read', `<int ${SER} i:nil="true"/>`, 'expected number'],
  ['Read', int(1) + int(2), 'must hold exactly one element'],
  ['Read', '', 'must hold exactly one element'],
  ['Read', '<int>7</int>', 'No operation takes &lt;int&gt; in no namespace'],
  ['Open', int(7), 'The action is that of Open, which does not take &lt;int&gt;'],
])('%s with the body "%s" gets a fault that names the cause', async ([operation, body, cause]) => {
  expect(faultOf(await call('Tickets', operation, body))).toContain(cause);
});

test('a message without content has an empty body, both ways', async () => {
  expect(await call('Values', 'Ping', '')).toMatchObject({ status: 200, text: expect.stringContaining('<s:Body/>') });
});

test.for(['2027-01-02T10:00:00.1234567+01:00', '2027-01-02T10:00:00.1234567Z', '2027-01-02T10:00:00'])(
  "the manual's recipe for a DateTime takes %s",
  async (time) => {
    const answer = await call('Wrapped', 'Stamp', `<Stamp ${TEMPURI}><at>${time}</at></Stamp>`);
    expect(bodyOf(answer)).toContain(`<StampResult>${time}</StampResult>`);
  },
);

test('the WSDL types a DateTime, and declares a shared bare element once', async () => {
  const wsdl = async (service) => (await send('GET', `${host.url}/help/desk/${service}?wsdl`)).text;
  expect(await wsdl('Wrapped')).toContain('<xs:element name="at" type="xs:dateTime"/>');
  const tickets = await wsdl('Tickets');
  expect(tickets.match(/<xs:element name="int" nillable="true" type="xs:int"\/>/g)).toHaveLength(1);
  expect(tickets.match(/<wsdl:part name="int" element="q\d:int"\/>/g)).toHaveLength(4);
});

const greet = (bytes, headers = GZIP) => host.call('help/desk/Values/Greet', bytes, headers);

test.for(['gzip', 'GZIP', 'x-gzip'])('a body in %s is inflated, in JSON and in SOAP', async (encoding) => {
  const headers = { 'content-encoding': encoding };
  expect((await greet(gzipSync('"Zoë"'), headers)).body).toBe('Hello, Zoë');
  const message = gzipSync(envelope(`<string ${SER}>Zoë</string>`));
  expect(bodyOf(await post('Values', message, headers))).toContain('Hello, Zoë');
});

test('the size limit holds to the byte after inflating', async () => {
  const padded = (size) => gzipSync('"a"'.padEnd(size));
  expect((await greet(padded(4096 * 1024))).body).toBe('Hello, a');
  expect((await greet(padded(4096 * 1024 + 1))).body).toMatchObject({
    status: 413,
    detail: 'The message is larger than 4096 KiB once it is inflated.',
  });
  expect(await post('Values', padded(4096 * 1024 + 1), GZIP)).toMatchObject({
    status: 413,
    text: expect.stringContaining('f:TooLarge'),
  });
});

test('an unknown Content-Encoding gets 415 with the cause, in JSON and in SOAP', async () => {
  const brotli = { 'content-encoding': 'br' };
  const detail = 'The Content-Encoding "br" is not supported. Use gzip, or leave the header out.';
  expect((await greet('"a"', brotli)).body).toMatchObject({ status: 415, code: 'unsupported-encoding', detail });
  const answer = await post('Values', envelope(''), brotli);
  expect([answer.status, faultOf(answer)]).toEqual([415, `f:UnsupportedEncoding ${detail}`]);
  expect((await greet('"a"', { 'content-encoding': 'identity' })).status).toBe(200);
});

test.for([
  ['is cut short', gzipSync('"a"').subarray(0, -4), GZIP, 'not valid gzip (unexpected end of file)'],
  ['is not compressed', '"a"', GZIP, 'not valid gzip (incorrect header check)'],
  ['lacks its header', gzipSync('"a"'), {}, 'Send it with the header Content-Encoding: gzip'],
])('a gzip body that %s is refused with the cause', async ([, bytes, headers, cause]) => {
  expect((await greet(bytes, headers)).body).toMatchObject({ status: 400, detail: expect.stringContaining(cause) });
});
