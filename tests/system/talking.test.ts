import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, inParallel, startFarm } from '../support/farm.ts';
import { launchHost } from '../support/processes.ts';
import { listen } from '../support/servers.ts';

const CONFIG = resolve('tests/system/talking.config.ts');

// The host that stays has only the parents. Each test starts the others that it needs.
const farm = await startFarm({ config: CONFIG, variables: { TALK_SERVICES: 'Foreman Approval' } });
const { api } = farm;
await farm.configure('farm', { lease: '2s' });
const inHome = (name) => join(farm.variables.PERDURE_HOME, name);
const call = (host, path, body, headers = {}) => host.call(`test/talk/${path}`, body, headers);
const attention = async () => (await api.get('/dashboard/live')).attention;

async function hostOf(server, services, more = {}) {
  const host = await launchHost(
    { ...farm.variables, PERDURE_SERVER: server, TALK_SERVICES: services, ...more },
    CONFIG,
  );
  onTestFinished(() => host.stop());
  return host;
}

test('a send reaches a service that only another host has, once, and waits while that host is down', async () => {
  const [clerks, ledgers] = await Promise.all([hostOf('clerks', 'Clerk'), hostOf('ledgers', 'Ledger')]);
  const write = async () => (await call(clerks, 'Clerk/Write', { id: 'remote' })).instance;
  const early = await inParallel(20, write);
  await ledgers.stop('SIGKILL');
  const late = await write();

  const again = await hostOf('ledgers', 'Ledger');
  for (const id of [...early, late]) await farm.reaches(id, 'completed');
  await eventually(async () => (await call(again, 'Ledger/Entries', { id: 'remote' })).body, Array(21).fill('written'));
});

test('a send that went by its address, with a key, does not act again when another host delivers it itself', async () => {
  const both = await hostOf('both', 'Ledger');
  // It passes the message on, and never answers.
  const proxy = createServer();
  const { key } = await api.post('/keys', { name: 'clerks', scope: 'app:test/talk' });
  await farm.applied();
  const address = { url: `http://127.0.0.1:${await listen(proxy)}`, key };
  const far = await hostOf('far', 'Clerk', { TALK_LEDGER: JSON.stringify(address) });

  const arriving = once(proxy, 'request');
  const { instance } = await call(far, 'Clerk/Write', { id: 'two ways' });
  const [request] = await arriving;
  const headers = Object.entries(request.headers).filter(([name]) => /^(authorization|idempotency|perdure)/.test(name));
  expect((await call(both, 'Ledger/Enter', await json(request), Object.fromEntries(headers))).status).toBe(202);
  await far.stop('SIGKILL');
  await hostOf('near', 'Clerk Ledger');
  await farm.reaches(instance, 'completed');
  expect((await call(both, 'Ledger/Entries', { id: 'two ways' })).body).toEqual(['written']);
});

test('a start that has told its id to another service keeps that id when its host dies', async () => {
  const [dying, other] = await Promise.all([hostOf('dying', 'Clerk'), hostOf('other', 'Clerk Ledger')]);
  const introduce = (host) => call(host, 'Clerk/Introduce', { id: 'ids' }, { 'idempotency-key': 'the key' });
  const entries = async () => (await call(other, 'Ledger/Entries', { id: 'ids' })).body;
  introduce(dying).catch(() => {});
  await expect.poll(entries).toHaveLength(1);
  await dying.stop('SIGKILL');
  writeFileSync(inHome('gate'), '');

  const { status, instance } = await introduce(other);
  expect([status, await entries()]).toEqual([202, [instance]]);
});

test('children wait for a host of their service, run there, and are repaired while their parent holds no claim', async () => {
  const ids = ['a', 'b', 'c broken'];
  const { instance: parent } = await call(farm.host, 'Foreman/Hire', { ids });
  await eventually(async () => (await attention()).unhostedChildren, [{ name: 'Worker', count: 3 }]);

  const workers = await hostOf('workers', 'Worker');
  const children = async () => (await api.get(`/instances/${parent}`)).children;
  await expect.poll(children).toMatchObject({ idle: 2, suspended: 1 });
  expect(await farm.sql('select status, claim from perdure.instances where id = $1', [parent])).toEqual([
    { status: 'idle', claim: null },
  ]);
  const listed = (await api.get(`/instances?parent=${parent}`)).items;
  expect(listed.map(({ parentId }) => parentId)).toEqual([parent, parent, parent]);
  expect((await api.get('/instances?roots=true&service=Foreman,Worker')).items).toMatchObject([{ id: parent }]);

  writeFileSync(inHome('repaired'), '');
  await api.post(`/instances/${listed.find(({ status }) => status === 'suspended').id}/resume`);
  for (const id of ids) expect((await call(workers, 'Worker/End', { id })).status).toBe(202);
  await farm.reaches(parent, 'completed');
  expect(readFileSync(inHome('work'), 'utf8').trim().split('\n').sort()).toEqual(ids.map((id) => `${id} on workers`));
  expect((await attention()).unhostedChildren).toEqual([]);
});

test('children that start together are shared among the hosts of their service', async () => {
  // In this order the first host knows of the second from its start.
  await hostOf('second', 'Foreman Worker');
  const first = await hostOf('first', 'Foreman Worker');
  let servers = [];
  // A sweep that falls between the save and the offer takes a whole family, so there are a few tries.
  for (let family = 0; family < 3 && servers.length < 2; family++) {
    const ids = Array.from({ length: 30 }, (_, index) => `shared ${family} ${index}`);
    const { instance: parent } = await call(first, 'Foreman/Hire', { ids });
    await expect.poll(async () => (await api.get(`/instances/${parent}`)).children.idle).toBe(30);
    servers = (await api.get(`/instances?parent=${parent}&group=server`)).groups.map(({ value }) => value);
  }
  expect(servers.sort()).toEqual(['first', 'second']);
});

test("a console's terminate of a child faults its parent, and of the parent ends the other children", async () => {
  await hostOf('workers', 'Worker');
  const { instance: parent } = await call(farm.host, 'Foreman/Hire', { ids: ['d', 'e'] });
  const children = async () => (await api.get(`/instances?parent=${parent}&status=idle`)).items;
  await expect.poll(children).toHaveLength(2);
  const [first, second] = await children();

  await api.post(`/instances/${first.id}/terminate`, { reason: 'A test' });
  await expect.poll(() => api.get(`/instances/${parent}`)).toMatchObject({ fault: 'child-terminated' });
  await api.post(`/instances/${parent}/terminate`, { reason: 'A private reason' });
  expect(await api.get(`/instances/${second.id}`)).toMatchObject({
    status: 'terminated',
    reason: 'Its parent was terminated.',
  });
  await farm.shipped();
  expect((await api.get(`/events?instance=${second.id}&type=instance.terminated`)).items).toMatchObject([
    { detail: { by: 'its parent' } },
  ]);
});

test.for([
  ['in the database', true],
  ['with persistence off', false],
])('%s, an operator sees what is set aside, and delivers or discards it', async ([id, persistence]) => {
  await farm.configure('service:test/talk/Approval', { persistence });
  const { instance } = await call(farm.host, 'Approval/Ask', { id });
  const path = `/instances/${instance}`;
  await api.post(`${path}/suspend`);
  for (const note of ['first', 'second', 'third']) await call(farm.host, 'Approval/Approve', { id, note, pin: '4711' });
  await api.post(`${path}/resume`);
  await eventually(async () => (await attention()).setAside, [{ name: 'Approval', count: 1 }]);
  expect((await api.get('/instances?setAside=true')).items).toMatchObject([{ id: instance, setAsideMessages: 3 }]);

  const { items } = await api.get(`${path}/messages`);
  expect(items[0]).toMatchObject({ position: 1, state: 'set-aside', operation: 'Approve', request: { note: 'first' } });
  expect(JSON.stringify(items)).not.toContain('4711');

  await api.post(`${path}/messages/2/deliver`, { reason: 'It was meant' });
  expect((await api.raw('POST', `${path}/messages/2/deliver`, {})).body.detail).toMatch(/no longer in the inbox/);
  await call(farm.host, 'Approval/Review', { id });
  await expect.poll(() => api.get(path)).toMatchObject({ status: 'completed', variables: { notes: ['second'] } });

  expect((await farm.cli(['instances', 'messages', instance])).stdout).toMatch(/^3 +set-aside +Approve .*third/m);
  expect((await farm.cli(['instances', 'discard', instance, '--yes'])).code).toBe(0);
  await eventually(async () => (await attention()).setAside, []);
  expect((await api.get(`/audit?target=${instance}`)).items).toContainEqual(
    expect.objectContaining({ action: 'instance.deliver-message', reason: 'It was meant' }),
  );
});

test('a query is described and answered like an operation, under the same keys, and writes nothing', async () => {
  const host = await hostOf('ledgers', 'Ledger');
  await call(host, 'Ledger/Enter', { id: 'asked', text: 'one' });
  const at = `${host.url}/test/talk/Ledger`;
  const written = () =>
    farm.sql(`select (select array_agg(xmin::text || xmax::text order by id) from perdure.instances where service = 'Ledger'),
                     (select count(*) from perdure.answers) as answers, (select count(*) from perdure.outbox) as outbox`);
  await farm.shipped();
  const before = await written();

  expect((await call(host, 'Ledger/Entries', { id: 'asked' }, { 'idempotency-key': 'k' })).body).toEqual(['one']);
  const envelope = '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>';
  const body = `${envelope}<Entries xmlns="http://tempuri.org/"><id>asked</id></Entries></s:Body></s:Envelope>`;
  const soap = await fetch(at, { method: 'POST', headers: { 'content-type': 'text/xml' }, body });
  expect(await soap.text()).toMatch(/<EntriesResponse.*>one</);
  expect(await written()).toEqual(before);

  expect((await (await fetch(`${at}/openapi.json`)).json()).paths['/Entries'].post.summary).toMatch(/^A query/);
  expect(await (await fetch(`${at}?wsdl`)).text()).toContain('operation name="Entries"');
  const { key } = await api.post('/keys', { name: 'writers', scope: 'app:test/talk', operations: 'Enter' });
  await farm.applied();
  expect((await call(host, 'Ledger/Entries', { id: 'asked' }, { authorization: `Bearer ${key}` })).status).toBe(403);
  expect((await api.post('/services/Ledger/operations/Entries', { request: { id: 'asked' } })).body).toEqual(['one']);
});
