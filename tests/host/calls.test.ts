import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { createClient } from 'perdure/client';
import { expect, test } from 'vitest';
import { leaveRequest } from '../../examples/leave-request/service.ts';
import { EXPENSES, inParallel, LAB, startFarm } from '../support/farm.ts';
import { send } from '../support/processes.ts';

const farm = await startFarm({ config: LAB, variables: { PERDURE_METRICS_TOKEN: 'scraper' } });
const { api } = farm;
const call = (...args) => farm.host.call(...args);
const refusal = ({ status, body }) => `${status} ${body.code}`;

test('a report is idle, refuses Decide while suspended, completes after a resume, and is counted', async () => {
  const report = await farm.submit(75);
  expect(await api.get(`/instances/${report.instance}`)).toMatchObject({
    service: 'ExpenseReport',
    status: 'idle',
    variables: { id: report.id, amount: 75 },
  });
  expect(
    (await api.get(`/instances?scope=app:acme/finance&status=idle&key=${report.id}&limit=&cursor=`)).items,
  ).toMatchObject([{ id: report.instance }]);

  await api.post(`/instances/${report.instance}/suspend`, { reason: 'Audit' });
  expect(refusal(await report.decide())).toBe('423 instance-suspended');
  expect((await api.get('/dashboard')).persisted).toEqual({ active: 0, idle: 0, suspended: 1 });

  await api.post(`/instances/${report.instance}/resume`);
  expect(await report.decide()).toMatchObject({ body: { status: 'denied' }, instance: report.instance });
  await expect
    .poll(() => api.get('/dashboard?scope=farm&period=1h'))
    .toMatchObject({
      persisted: { active: 0, idle: 0, suspended: 0 },
      calls: { completed: 2, errors: 1, throttled: 0 },
      instances: { activations: 1, failures: 0, completions: 1 },
    });
  expect(refusal(await report.decide())).toBe('410 instance-completed');
  expect((await api.raw('POST', `/instances/${report.instance}/suspend`)).status).toBe(409);
  expect((await api.get('/audit?action=instance')).items).toMatchObject([
    { action: 'instance.resume' },
    { actor: 'token:tests', action: 'instance.suspend', reason: 'Audit' },
  ]);
  expect(await farm.sql('select status from examples.reports')).toEqual([{ status: 'denied' }]);
});

test('a refusal is a problem document that names its cause', async () => {
  const invalid = await call(`${EXPENSES}/Submit`, { amount: 'ten', description: '' });
  expect(invalid.headers.get('content-type')).toMatch(/^application\/problem\+json/);
  expect(invalid.body).toMatchObject({
    status: 400,
    code: 'invalid-message',
    detail: expect.stringMatching(/^amount: /),
  });
  expect(refusal(await call(`${EXPENSES}/Submit`, '{"amount":'))).toBe('400 invalid-message');
  expect(refusal(await call(`${EXPENSES}/Decide`, { id: 'R-none', approved: true }))).toBe('404 instance-not-found');
  expect(refusal(await call(`${EXPENSES}/constructor`, {}))).toBe('404 address-not-found');
  expect(refusal(await call('acme/hr/ExpenseReport/Submit', {}))).toBe('404 address-not-found');

  await call('lab/shop/Order/Place', { id: 'twice' });
  expect(refusal(await call('lab/shop/Order/Place', { id: 'twice' }))).toBe('409 duplicate-key');
  await call('lab/shop/Order/Ship', { id: 'twice' });
  expect((await call('lab/shop/Order/Place', { id: 'twice' })).status).toBe(200);
});

test('calls with one Idempotency-Key take effect once, also together, and are answered ahead of a 410', async () => {
  const submit = (amount) =>
    call(`${EXPENSES}/Submit`, { amount, description: 'Once' }, { 'idempotency-key': 'submit-1' });
  const answers = await inParallel(8, () => submit(9));
  expect(new Set(answers.map(({ status, text, instance }) => `${status} ${text} ${instance}`)).size).toBe(1);
  expect(await farm.sql('select from examples.reports where amount = 9')).toHaveLength(1);
  expect(refusal(await submit(10))).toBe('409 idempotency-mismatch');

  const [{ body, instance }] = answers;
  const decide = (request) => call(`${EXPENSES}/Decide`, request, { 'idempotency-key': 'decide-1' });
  await decide({ id: body.id, approved: false });
  await farm.reaches(instance, 'completed');
  expect(await decide({ approved: false, id: body.id })).toMatchObject({ status: 200, body: { status: 'denied' } });
});

test('of many decisions at once, one is taken', async () => {
  const report = await farm.submit();
  const statuses = (await inParallel(12, () => report.decide())).map(({ status }) => status);
  expect(statuses.sort()).toEqual([200, ...Array(11).fill(410)]);
});

test('the typed client gets replies and declared faults, and a real timer expires a request', async () => {
  const leave = createClient(leaveRequest, { url: `${farm.host.url}/acme/hr/LeaveRequest` });
  const { reply, instanceId } = await leave.Request({
    employee: 'e@example.com',
    days: 2,
    approvers: ['a@example.com', 'b@example.com'],
    answerWithin: '2s',
  });
  await expect(leave.Answer({ id: reply.id, approver: 'x', approved: true })).rejects.toMatchObject({
    status: 422,
    code: 'wrong-approver',
    data: { approvers: ['a@example.com', 'b@example.com'] },
  });
  await farm.reaches(instanceId, 'completed');
  expect((await api.get(`/instances/${instanceId}`)).variables.status).toBe('expired');
});

test('a service describes itself in OpenAPI, unless its metadata is turned off', async () => {
  const describe = () => send('GET', `${farm.host.url}/acme/hr/LeaveRequest/openapi.json`);
  const { body } = await describe();
  expect(body).toMatchObject({ openapi: '3.1.0', servers: [{ url: `${farm.host.url}/acme/hr/LeaveRequest` }] });
  expect(Object.keys(body.paths['/Answer'].post.responses)).toEqual(['200', '422', 'default']);
  expect(body.components.schemas.RequestRequest.required).toEqual(['employee', 'days', 'approvers']);

  await farm.configure('app:acme/hr', { publishMetadata: false });
  expect((await describe()).status).toBe(404);
});

test('an application that is not open needs a key, which may be limited to operations, and steps see the caller', async () => {
  const deposit = { id: 'keyed', note: '', label: '', pin: '1234' };
  const create = async (input) => (await api.post('/keys', input)).key;
  const [limited, whole, foreign] = [
    await create({ name: 'portal', scope: 'app:lab/safe', operations: 'Deposit' }),
    await create({ name: 'teller', scope: 'app:lab/safe' }),
    await create({ name: 'other', scope: 'app:acme/hr' }),
  ];
  await farm.applied();
  const bearer = (key) => ({ authorization: `Bearer ${key}` });

  expect(refusal(await call('lab/safe/Vault/Deposit', deposit))).toBe('401 key-required');
  expect((await send('GET', `${farm.host.url}/lab/safe/Vault/openapi.json`)).status).toBe(401);
  expect(refusal(await call('lab/safe/Vault/Deposit', deposit, bearer(foreign)))).toBe('403 not-allowed');
  expect((await call('lab/safe/Vault/Deposit', deposit, bearer(limited))).body).toEqual({ caller: 'portal' });
  expect(refusal(await call('lab/safe/Vault/Open', deposit, bearer(limited)))).toBe('403 not-allowed');
  expect(
    (await call('lab/safe/Vault/Open', deposit, { authorization: `Basic ${btoa(`anyone:${whole}`)}` })).body.pin,
  ).toBe('1234');

  await api.delete(`/keys/${(await api.get('/keys')).items.find(({ name }) => name === 'portal').id}`);
  await farm.applied();
  expect(refusal(await call('lab/safe/Vault/Deposit', deposit, bearer(limited)))).toBe('401 key-required');
});

test('a web page cannot call an open application', async () => {
  expect(
    refusal(
      await call(
        `${EXPENSES}/Submit`,
        { amount: 1, description: '' },
        { origin: 'https://example.com', 'content-type': 'text/plain' },
      ),
    ),
  ).toBe('403 not-allowed');
});

test('calls beyond the limit queue, those beyond the queue get 429, and the dashboard counts them', async () => {
  await farm.configure('service:lab/shop/Order', { maxConcurrentCalls: 2, maxQueuedCalls: 3 });
  const answers = await inParallel(8, (n) => call('lab/shop/Order/Place', { id: `rush-${n}`, takes: 700 }));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 200, 429, 429, 429]);
  expect(answers.find(({ status }) => status === 429).headers.get('retry-after')).toBe('1');
  await expect.poll(async () => (await api.get('/dashboard?scope=site:lab')).calls.throttled).toBe(3);

  expect((await send('GET', `${farm.host.url}/metrics`)).text).toContain(
    'perdure_calls_total{service="Order",outcome="throttled"} 3',
  );
});

test.for([
  ['HTTP/1.1', 'Accept: text/plain', 200],
  ['HTTP/1.1', 'X-Forwarded-For: 192.0.2.1', 401],
  ['HTTP/1.1', 'X-Forwarded-Proto: https', 401],
  ['HTTP/1.1', 'X-Real-IP: 192.0.2.1', 401],
  ['HTTP/1.1', 'Forwarded: for=192.0.2.1', 401],
  ['HTTP/1.1', 'Via: 1.1 proxy', 401],
  ['HTTP/1.0', 'Accept: text/plain', 401],
  ['HTTP/1.0', 'Authorization: Bearer another', 401],
  ['HTTP/1.0', 'Authorization: Bearer scraper', 200],
])('a local request for the metrics by %s with %s gets %i', async ([version, header, status]) => {
  const { host, hostname, port } = new URL(farm.host.url);
  const socket = connect(Number(port), hostname);
  socket.write(`GET /metrics ${version}\r\nHost: ${host}\r\n${header}\r\nConnection: close\r\n\r\n`);
  expect(await text(socket)).toMatch(new RegExp(`^HTTP/1.1 ${status} `));
});

test("a fault that suspends an instance is in the host's log, with its sensitive values masked", async () => {
  await api.post('/services/Vault/operations/Deposit', {
    request: { id: 'logged', note: '', label: '', pin: '48151623', error: 'Jammed' },
  });
  expect(JSON.parse(await farm.host.printed(/^(.*Jammed.*)$/m))).toMatchObject({
    service: 'Vault',
    activity: 'Inspect',
    msg: 'A fault has suspended an instance. Jammed with the pin ••••••',
  });
});
