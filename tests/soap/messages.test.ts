import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { startFarm } from '../support/farm.ts';
import { send } from '../support/processes.ts';

const SOAP_11 = 'http://schemas.xmlsoap.org/soap/envelope/';
const SOAP_12 = 'http://www.w3.org/2003/05/soap-envelope';
const ARRAYS = 'xmlns="http://schemas.microsoft.com/2003/10/Serialization/Arrays"';
const DATA = 'xmlns="http://schemas.datacontract.org/2004/07/Orders"';
const ORDERS = 'xmlns="http://example.com/orders"';

const farm = await startFarm({ config: resolve('tests/soap/legacy.config.ts') });

const envelope = (body, header = '', version = SOAP_11) =>
  `<e:Envelope xmlns:e="${version}" xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><e:Header>${header}</e:Header><e:Body>${body}</e:Body></e:Envelope>`;
const post = (path, message, headers = {}) => farm.host.call(path, message, { 'content-type': 'text/xml', ...headers });
const bodyOf = ({ text }) => /Body>(.*)<\/\w+:Body>/s.exec(text)[1];
const faultOf = ({ text }) =>
  /<faultcode.*?>(.*)<\/faultcode><faultstring.*?>(.*)<\/faultstring>/s.exec(text)?.slice(1).join(' ');

const FIELDS = {
  text: ' Zoë &amp; &lt;b&gt;&#xD;\n😀 ',
  flag: 'true',
  ratio: '0.1',
  price: '12345678901234567890.10',
  serial: '9223372036854775807',
  at: '2030-01-31T09:00:00.000Z',
  day: '2030-01-31',
  bytes: 'AP8Q',
  colour: 'dark blue',
  limit: '7',
  scores: `<int ${ARRAYS}>1</int><int ${ARRAYS} i:nil="true"/>`,
  grid: `<ArrayOfstring ${ARRAYS}><string>a</string><string/></ArrayOfstring><ArrayOfstring ${ARRAYS}/>`,
  lines: `<Line ${DATA}><sku>007</sku><count>2</count></Line>`,
  labels: `<KeyValueOfstringdouble ${ARRAYS}><Key>a b</Key><Value>1.5</Value></KeyValueOfstringdouble>`,
  tree: '<title>a</title><folders><Folder><title>b</title><folders/></Folder></folders>',
};
const fields = (changes = {}) =>
  Object.entries({ ...FIELDS, ...changes })
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join('');
const echoOf = (inner) => envelope(`<Echo xmlns="http://tempuri.org/">${inner}</Echo>`);
const echo = (message, headers = {}) => post('shop/front/Echo', message, headers);
const echoed = (inner) => `<EchoResponse xmlns="http://tempuri.org/">${inner}</EchoResponse>`;

test('every kind of value goes both ways unchanged', async () => {
  expect(bodyOf(await echo(echoOf(fields())))).toBe(echoed(fields()));
});

test.for([
  [{ flag: ' 1 ' }, { flag: 'true' }],
  [{ ratio: '+1E-1' }, { ratio: '0.1' }],
  [{ price: '+.50' }, { price: '0.50' }],
  [{ serial: '-0009223372036854775808' }, { serial: '-9223372036854775808' }],
  [{ at: '2030-01-31T10:00:00.1234567+01:00' }, { at: '2030-01-31T09:00:00.123Z' }],
  [{ bytes: 'AP\r\n  8Q' }, { bytes: 'AP8Q' }],
  [{ text: 'a<!-- no --><![CDATA[<&>]]>b<?pi?>' }, { text: 'a&lt;&amp;&gt;b' }],
  [{ unknown: '<x/>' }, {}],
])('%o is read right', async ([sent, expected]) => {
  expect(bodyOf(await echo(echoOf(fields(sent))))).toBe(echoed(fields(expected)));
});

test('nil is null where that is allowed, and otherwise not given', async () => {
  const withNil = fields().replace('<limit>7</limit>', '<limit i:nil="true"/>');
  expect(bodyOf(await echo(echoOf(`<note i:nil="1"/>${withNil}`)))).toBe(echoed(withNil));
});

const plain = echoOf(fields({ text: 'Zoë €' }));
test.for([
  ['a UTF-8 mark', Buffer.from(`\uFEFF${plain}`), ''],
  ['UTF-16LE', Buffer.from(`\uFEFF${plain}`, 'utf16le'), '; charset=utf-16'],
  ['UTF-16BE', Buffer.from(`\uFEFF${plain}`, 'utf16le').swap16(), ''],
  ['a charset', Buffer.from(plain.replace('€', '\x80'), 'latin1'), '; charset="windows-1252"'],
  [
    'a declaration',
    Buffer.from(`<?xml version="1.0" encoding="windows-1252"?>${plain.replace('€', '\x80')}`, 'latin1'),
    '',
  ],
])('a message with %s is decoded', async ([, bytes, parameter]) => {
  expect((await echo(bytes, { 'content-type': `text/xml${parameter}` })).text).toContain('<text>Zoë €</text>');
});

test.for([
  [echoOf(fields({ flag: 'yes' })), 'flag: Expected true or false.'],
  [echoOf(fields({ ratio: '1,5' })), 'ratio: Expected a finite number'],
  [echoOf(fields({ ratio: '' })), 'ratio: Expected a finite number'],
  [echoOf(fields({ serial: '9223372036854775808' })), 'serial: Too big'],
  [echoOf(fields({ at: '2030-01-31T09:00:00' })), 'at: Expected a time with its offset'],
  [echoOf(fields({ lines: `<Line ${DATA}><count>x</count></Line>` })), 'lines[0].count: Expected a whole number.'],
  [echoOf(fields({ grid: 'a' })), 'grid: Expected elements, not text.'],
  [echoOf(`${fields()}<flag>false</flag>`), 'flag: It appears more than once.'],
  [
    echoOf(`${fields()}<note xmlns="urn:other">n</note>`),
    'note: Expected &lt;note&gt; in the namespace http://tempuri.org/',
  ],
  [echoOf(''), 'text: Invalid input'],
  [`<!DOCTYPE e [<!ENTITY x SYSTEM "entity.txt">]>${echoOf(fields({ text: '&x;' }))}`, 'The message has a DTD.'],
  [echoOf('<a>'.repeat(500_000)), 'The message is nested more than 64 levels deep.'],
  [echoOf('<a>'), 'The message is not well-formed XML (line 1'],
  ['', 'The message is not well-formed XML'],
  [Buffer.from(plain, 'latin1'), 'The message is not valid UTF-8.'],
  ['<Echo/>', 'Expected the envelope of SOAP 1.1 or 1.2'],
  [envelope(''), "The envelope's Body must hold exactly one element."],
])('bad message %# gets a fault that names the cause', async ([message, cause]) => {
  const answer = await echo(message);
  expect(answer.status).toBe(500);
  expect(faultOf(answer)).toContain(`f:DeserializationFailed ${cause}`);
});

test("the size limit and SOAP's own rules hold", async () => {
  const large = await echo(echoOf(fields({ text: 'x'.repeat(4097 * 1024) })));
  expect([large.status, faultOf(large)]).toEqual([413, 'f:TooLarge The message is larger than 4096 KiB.']);
  expect(faultOf(await echo(envelope('', '', 'urn:soap-9')))).toMatch(/^s:VersionMismatch/);
  expect(faultOf(await echo(envelope('<Echo/>')))).toMatch(/^f:ActionNotSupported No operation takes .* no namespace/);
  expect(faultOf(await echo(plain, { 'content-type': 'multipart/related; boundary=b' }))).toContain('MTOM');
  expect(await echo(echoOf('<a/>'.repeat(500_000)))).toMatchObject({
    status: 413,
    text: expect.stringContaining('more than 500,000 elements'),
  });
  for (const type of ['xml', '', 'text/ xml'])
    expect(faultOf(await echo(plain, { 'content-type': type }))).toContain('Content-Type is malformed');

  const withHeader = (attributes) => plain.replace('<e:Header>', `<e:Header><Security xmlns="urn:s" ${attributes}/>`);
  expect(faultOf(await echo(withHeader('e:mustUnderstand="1"')))).toMatch(/^s:MustUnderstand/);
  expect((await echo(withHeader('e:mustUnderstand="1" e:actor="urn:gateway"'))).status).toBe(200);
});

const tenantOf = (name) => `<Tenant xmlns="urn:example:headers" e:mustUnderstand="1">${name}</Tenant>`;
const orders = (body, tenant, headers = {}) =>
  post('SHOP/orders.xamlx', envelope(body, tenant && tenantOf(tenant)), headers);
const place = (customer, headers = {}) =>
  orders(
    `<PlaceOrder ${ORDERS}><order><customer ${DATA}>${customer}</customer><lines ${DATA}/></order></PlaceOrder>`,
    '',
    headers,
  );
const note = (tenant) => orders(`<Note ${ORDERS}><number> +00 </number><note>by SOAP</note></Note>`, tenant);
const close = (tenant, more = '', headers = {}) =>
  orders(`<Close ${ORDERS}><number>0</number>${more}</Close>`, tenant, headers);
const json = (operation, body) => farm.host.call(`shop/front/Orders/${operation}`, body);

test('XPath keys over headers and body lead from JSON to SOAP and back', async () => {
  const tenant = randomUUID();
  const { instance } = await json('Place', { customer: tenant, lines: [] });
  expect(await note(tenant)).toMatchObject({ status: 202, text: '', instance });
  expect(await json('Close', { tenant, number: 0 })).toMatchObject({ body: ['by SOAP'], instance });
});

test('XPath keys lead from SOAP to JSON and back', async () => {
  const tenant = randomUUID();
  const placed = await place(tenant);
  expect(placed.text).toContain(`<s:Header><Tenant xmlns="urn:example:headers">${tenant}</Tenant></s:Header>`);
  expect(await json('Note', { tenant, number: 0, note: 'bell\x07' })).toMatchObject({
    status: 202,
    instance: placed.instance,
  });
  expect(bodyOf(await close(tenant, '', { soapaction: '"urn:close"' }))).toBe(
    `<CloseResponse ${ORDERS}><CloseResult><string ${ARRAYS}>bell\uFFFD</string></CloseResult></CloseResponse>`,
  );
});

test("errors come under WF's subcodes, and a held message keeps its header", async () => {
  const tenant = randomUUID();
  expect((await close(tenant)).text).toContain(
    '<faultcode xmlns:f="http://schemas.datacontract.org/2008/10/WorkflowServices">f:InstanceNotFound</faultcode>',
  );
  const { instance } = await place(tenant);
  expect(faultOf(await place(tenant))).toMatch(/^f:InstanceAborted/);
  expect(faultOf(await close(tenant))).toMatch(/^f:OperationNotAvailable .* waits for Note/);
  expect(faultOf(await close(''))).toMatch(/^f:DeserializationFailed tenant/);
  expect(faultOf(await place(tenant, { soapaction: 'urn:close' }))).toContain('The action is that of Close');

  await farm.api.post(`/instances/${instance}/suspend`, {});
  expect(faultOf(await close(tenant))).toMatch(/^f:InstanceSuspended/);
  expect((await note(tenant)).status).toBe(202);
  await farm.api.post(`/instances/${instance}/resume`, {});

  const declared = await close(tenant, '<fail>declared</fail>');
  expect(faultOf(declared)).toBe('f:not-now Not &lt;now&gt;.');
  expect(declared.text).toContain(
    `<detail><Postponed ${DATA}><until>1970-01-01T00:00:00.000Z</until></Postponed></detail>`,
  );
  const bug = await close(tenant, '<fail>bug</fail>');
  expect(faultOf(bug)).toMatch(/^f:InternalServiceFault/);
  expect(bug.text).not.toContain('internal detail');
  expect(bodyOf(await close(tenant))).toContain('by SOAP');
});

test('an Idempotency-Key counts across SOAP and JSON', async () => {
  const [customer, key] = [randomUUID(), { 'idempotency-key': randomUUID() }];
  const { instance } = await farm.host.call('shop/front/Orders/Place', { customer, lines: [] }, key);
  expect(await place(customer, key)).toMatchObject({ status: 200, instance });
});

test('SOAP 1.2 is answered in kind, with WS-Addressing if it was used', async () => {
  const wsa = (name, value) =>
    `<${name} xmlns="http://www.w3.org/2005/08/addressing" e:mustUnderstand="true">${value}</${name}>`;
  const header = wsa('Action', 'http://tempuri.org/IEcho/Echo') + wsa('MessageID', 'urn:uuid:1');
  const { headers, text } = await echo(
    envelope(`<Echo xmlns="http://tempuri.org/">${fields()}</Echo>`, header, SOAP_12),
  );
  expect(headers.get('content-type')).toBe('application/soap+xml; charset=utf-8');
  expect(text).toMatch(/>http:\/\/tempuri.org\/IEcho\/EchoResponse<\/a:Action>.*>urn:uuid:1<\/a:RelatesTo>/);
});

test('an application that is not open needs its key, for calls and for the WSDL', async () => {
  const ping = (headers) => post('shop/back/Guarded', envelope('<Ping xmlns="http://tempuri.org/"/>'), headers);
  const refused = await ping();
  expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([401, 'Bearer, Basic realm="Perdure"']);
  expect((await send('GET', `${farm.host.url}/shop/back/Guarded?wsdl`)).status).toBe(401);

  const { key } = await farm.api.post('/keys', { name: 'till', scope: 'app:shop/back' });
  const authorization = `Basic ${btoa(`anyone:${key}`)}`;
  await expect.poll(async () => (await ping({ authorization })).text).toContain('<PingResult>till</PingResult>');
});

test('the WSDL has the contracts, actions and faults, and the address in front of a proxy', async () => {
  const proxy = { 'x-forwarded-proto': 'https', 'x-forwarded-host': 'shop.example.com', 'x-forwarded-prefix': '/v1' };
  const wsdl = async (query) =>
    (await send('GET', `${farm.host.url}/Shop/Orders.xamlx?${query}`, undefined, proxy)).text;
  const text = await wsdl('wsdl');
  expect(await wsdl('singleWsdl')).toBe(text);
  for (const part of [
    '<soap:address location="https://shop.example.com/v1/Shop/Orders.xamlx"/>',
    '<wsdl:portType name="IBackOffice">',
    'soapAction="http://example.com/orders/IOrders/PlaceOrder"',
    'soapAction="urn:close"',
    '<soap:fault name="PostponedFault" use="literal"/>',
    '<soap:header message="tns:IOrders_Note_InputMessage_Headers" part="Tenant" use="literal"/>',
  ])
    expect(text).toContain(part);

  await farm.configure('service:shop/front/Orders', { publishMetadata: false });
  expect(await wsdl('wsdl')).toContain('does not publish its metadata');
});

test('a schema that XML cannot carry is named when the host starts, and JSON still works', async () => {
  expect(farm.host.stdout).toContain('cannot be called by SOAP: its request.value is a union.');
  expect(faultOf(await post('shop/front/Loose', envelope('<Take xmlns="http://tempuri.org/"/>')))).toContain(
    'is a union',
  );
  expect((await farm.host.call('shop/front/Loose/Take', { value: 1 })).status).toBe(202);
});
