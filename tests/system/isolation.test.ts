// Two applications are filled with marked data of every kind. Those with a role on the first then try every route and
// page. Inputs are made from the routes' own schemas, so a new route is tried with no change here.
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { ROLES } from '../../lib/admin/core/roles.ts';
import { ROUTES } from '../../lib/admin/routes.ts';
import { GROUP_FIELDS, SORT_FIELDS } from '../../lib/persistence/query/filter.ts';
import { callRoute, PAGES, signedInClient, throughCookie } from '../support/console-client.ts';
import { createDatabase, setDatabaseUp } from '../support/database.ts';
import { eventually, inParallel, startFarm } from '../support/farm.ts';

const SERVER = 'zebra-server';
const tracking = await createDatabase();
const farm = await startFarm({
  config: resolve('tests/system/isolation.config.ts'),
  variables: { PERDURE_SERVER: SERVER, PERDURE_TRACKING_URL: tracking },
});
const { api } = farm;

/** Resolves to the values that name its data, by the names of the fields that take them. */
async function fill(mark, application) {
  const [scope, service] = [`app:zoo/${application}`, `${mark}Service`];
  const serviceScope = `service:zoo/${application}/${service}`;
  const reason = `${mark} reason`;
  const call = (operation, id, more) =>
    farm.host.call(`zoo/${application}/${service}/${mark}${operation}`, { [`${mark}Id`]: `${mark}-${id}`, ...more });
  const start = async (id, fails = false) =>
    (await call('Start', id, { [`${mark}Note`]: `${mark}-note`, fails })).instance;

  await farm.configure(serviceScope, {
    monitoring: 'troubleshooting',
    trackedVariables: `${mark}Note`,
    persistence: false,
    reason,
  });
  const inMemory = await start('in-memory');
  await farm.configure(serviceScope, { persistence: null, reason });
  const [held, faulted, finished] = [await start('held'), await start('faulted', true), await start('finished')];
  await Promise.all([farm.reaches(held, 'idle'), farm.reaches(faulted, 'suspended'), farm.reaches(finished, 'idle')]);
  await Promise.all([call('End', 'finished'), call('End', 'unknown')]);
  await api.post(`/instances/${held}/suspend`, { reason });
  await call('End', 'held');
  await api.patch(`/instances/${held}/variables`, { changes: { [`${mark}Note`]: `${mark}-edited` }, reason });

  const made = await Promise.all([
    farm.bulk({ command: 'delete', filter: { scope, status: 'suspended', server: SERVER }, reason }),
    api.put('/views', { scope, name: `${mark} view`, query: `service=${service}`, reason }),
    api.post('/tokens', { scope, name: `${mark} token`, role: 'observer', reason }),
    api.post('/keys', { scope, name: `${mark} key`, reason }),
    api.post('/alerts/rules', { scope, kind: 'suspended-by-fault', webhook: `http://127.0.0.1:1/${mark}`, reason }),
  ]);
  await farm.reaches(finished, 'completed');
  await api.post(`/limits/${mark}Limit/pause`, { reason });
  await api.post(`/schedules/${service}/${mark}Schedule/run`, { reason });
  await eventually(async () => (await api.get(`/schedules?scope=${scope}`)).items[0].latestRuns[0].outcome, 'failed');
  await api.put('/views', { scope, name: 'By server', query: `server=${SERVER}` });
  await api.post('/users', { scope, name: `${mark}-user`, role: 'operator', reason });
  await api.post('/purge', { scope, what: 'records', before: '2000-01-01', reason });
  await farm.shipped();
  const { traceId } = (await api.get(`/events?instance=${faulted}&type=message.received`)).items[0];
  const tasks = (await api.get(`/tasks?scope=${scope}`)).items.map(({ id }) => id);
  const instances = [faulted, held, finished, inMemory];

  return {
    id: [...instances, ...made.map(({ id }) => id), traceId, ...tasks],
    person: [`${mark}-person`],
    user: [`${mark}-person`],
    as: [`${mark}-person`],
    group: [`${mark}-group`],
    ids: [instances.join()],
    instance: [faulted],
    trace: [traceId],
    target: [held],
    preview: [(await api.post('/bulk/preview', { filter: { scope }, hold: true })).preview],
    entry: [(await api.get(`/audit?action=settings&scope=${scope}`)).items[0].id],
    scope: [scope, serviceScope],
    open: [scope],
    service: [service],
    operation: [`${mark}End`],
    schedule: [`${mark}Schedule`],
    queuedFor: [`${mark}Limit`],
    name: [`${mark}-user`, service, `${mark}Limit`],
    text: [mark, `${mark}-note`, `${mark}-held`, held],
    key: [`${mark}-held`],
    where: [`${mark}Note = ${mark}-note`, 'absent = 1'],
    filter: [
      { scope, key: `${mark}-none` },
      { service, status: 'cancelled' },
    ],
    settings: [{ [scope]: {} }],
  };
}

const [ours, theirs] = await Promise.all([fill('ant', 'ant'), fill('zebra', 'ant-zebra')]);
await farm.configure(`server:${SERVER}`, { maxQueuedCalls: 987_654, reason: 'zebra' });
await api.post('/limits/shared/pause', { reason: 'zebra' });
await api.post('/alerts/rules', { scope: `server:${SERVER}`, kind: 'server-gone' });
await eventually(async () => (await api.get('/alerts')).items.length, 2);

const WIDER = {
  scope: ['farm', 'site:zoo', `server:${SERVER}`],
  open: ['site:zoo'],
  server: [SERVER],
  name: [SERVER, 'shared'],
  sort: SORT_FIELDS,
  group: GROUP_FIELDS,
  filter: [{}, { ids: theirs.ids[0] }, { server: SERVER }],
};
/** For the required fields that name nothing and offer no choice. */
const PLAIN = {
  before: '2000-01-01',
  from: '2000-01-01',
  answer: {},
  changes: {},
  values: {},
  request: {},
  query: '',
  current: '',
  password: 'long enough for it',
  frame: 99,
  position: 99,
  activity: 'None',
  to: 'None',
  reason: 'Trying',
  version: 2,
  disabled: false,
  running: true,
};

const MARK = new RegExp(
  ['zebra', '\\b987654\\b', new URL(farm.host.url).host, new URL(tracking).host, ...theirs.id, ...theirs.preview].join(
    '|',
  ),
  'i',
);

/** The least input that is aimed at our application, and that input with each other value of each field. */
function inputsOf(route) {
  const { properties = {}, required = [] } = z.toJSONSchema(route.input, { io: 'input', unrepresentable: 'any' });
  const choicesOf = (field) => properties[field].enum ?? properties[field].anyOf?.[0].enum;
  const least = Object.fromEntries(
    required.map((field) => {
      const value = ours[field]?.[0] ?? PLAIN[field] ?? choicesOf(field)?.[0];
      expect(value, `a value for the field "${field}" of ${route.name}`).toBeDefined();
      return [field, value];
    }),
  );
  const others = (field) => [
    ...(theirs[field] ?? []),
    ...(WIDER[field] ?? []),
    ...(ours[field] ?? []),
    ...(field === 'format' ? ['jsonl'] : []),
  ];
  return [
    least,
    Object.fromEntries(required.map((field) => [field, theirs[field]?.[0] ?? least[field]])),
    ...Object.keys(properties).flatMap((field) => others(field).map((value) => ({ ...least, [field]: value }))),
  ];
}

function addressesOf(page) {
  const parameters = Array.from(page.matchAll(/\[(\w+)\]/g), ([, name]) => name);
  if (parameters.length === 0)
    return ['farm', ours.scope[1], theirs.scope[0], `server:${SERVER}`].map((scope) => ({ page, scope }));
  const valuesOf = (side) =>
    side[parameters[0]].map((first) => [first, ...parameters.slice(1).map((name) => side[name][0])]);
  return [ours, theirs].flatMap(valuesOf).map((value) => ({ page: page.replace(/\[.+\]/, value.join('/')), value }));
}

/** The first mark in an answer. What was sent may come back, so that does not count. */
function markIn(text, input, mark) {
  const sent =
    JSON.stringify(Object.values(input)).match(/[\w-]*(zebra|antService|[\da-f]{8}-|[\da-f]{32})[\w-]*/gi) ?? [];
  const unsent = sent
    .sort((a, b) => b.length - a.length)
    .reduce((rest, word) => rest.replace(new RegExp(`(?<![a-z])${word}(?![\\w-])`, 'g'), ''), text);
  const at = unsent.search(mark);
  return at < 0 ? undefined : unsent.slice(Math.max(at - 100, 0), at + 40);
}

async function marksSeenBy({ api: client, browser }, routes, mark = MARK) {
  const calls = routes.flatMap((route) =>
    inputsOf(route).map((input) => [route.name, input, () => callRoute(client, route, input)]),
  );
  const visits = (browser ? PAGES.flatMap(addressesOf) : []).map((input) => [
    input.page,
    input,
    () => browser.request(`${input.page}?scope=${input.scope ?? 'farm'}`),
  ]);
  const tasks = [...calls, ...visits];
  const found = await inParallel(
    tasks.length,
    async (n) => {
      const [name, input, request] = tasks[n];
      const { status, text } = await request();
      const seen = status === 500 || /\\"digest\\":\\"\d/.test(text) ? 'a crash' : markIn(text, input, mark);
      return seen ? [{ name, input, seen }] : [];
    },
    8,
  );
  return found.flat();
}

const READS = ROUTES.filter(({ method }) => method === 'GET');
const CHANGES = ROUTES.filter(({ method }) => method !== 'GET');
const users = await inParallel(ROLES.length, async (n) => ({
  role: ROLES[n],
  api: await farm.apiAs(ROLES[n], ours.scope[0]),
  browser: await signedInClient(farm, ROLES[n], ROLES[n], ours.scope[0]),
}));

test('the marks are there to be found: a role on the farm sees some through every route that reads', async () => {
  const found = await marksSeenBy({ api }, READS);
  expect(found.filter(({ seen }) => seen === 'a crash')).toEqual([]);
  const blind = READS.map(({ name }) => name).filter((name) => !found.some((one) => one.name === name));
  expect(blind).toEqual(['whoAmI']);
});

test.for(users)('an $role of one application sees nothing of another, or of a server', async (user) => {
  expect(await marksSeenBy(user, READS)).toEqual([]);
  expect((await user.api.get('/instances')).total).toBe(4);
});

test('someone with no role sees their own tasks, and nothing else of either application', async () => {
  const browser = await signedInClient(farm, 'approver', null, 'farm', ['ant-group']);
  const ofInstances = ours.ids[0].replaceAll(',', '|');
  const mark = new RegExp(`${MARK.source}|antService|antTask|ant-person|ant reason|ant has failed|${ofInstances}`, 'i');
  expect(await marksSeenBy({ api: throughCookie(browser), browser }, READS, mark)).toEqual([]);

  const { items } = JSON.parse((await browser.request('/api/v1/tasks')).text);
  expect(items.map(({ title }) => title)).toEqual(['ant title', 'ant title']);
  for (const route of ROUTES.filter(({ role }) => role !== 'none'))
    expect((await browser.action('perform', route.name, {})).problem.code, route.name).toBe('not-allowed');
  for (const id of theirs.id) {
    for (const [name, input] of Object.entries({ answerTask: { answer: {} }, takeTask: { command: 'take' } }))
      expect((await browser.action('perform', name, { id, ...input })).problem.code).toMatch(/not-found|invalid-input/);
  }
});

test('only administrators find entries about access in the audit log', async () => {
  const kindsSeenBy = async ({ api: client }) =>
    [...new Set((await client.get('/audit?limit=1000')).items.map(({ action }) => action.split('.')[0]))].sort();
  const open = ['bulk', 'instance', 'limit', 'purge', 'schedule', 'settings'];
  expect(await Promise.all(users.map(kindsSeenBy))).toEqual([
    open,
    open,
    [...open, 'alert-rule', 'key', 'token', 'user', 'view'].sort(),
  ]);
});

test('no role on one application can change anything of another, or learn of it by trying', async () => {
  const theirThings = () =>
    Promise.all(
      ['instances', 'settings/export', 'keys', 'views', 'audit', 'bulk', 'schedules'].map((path) =>
        api.get(`/${path}?scope=${theirs.scope[0]}`),
      ),
    );
  const before = await theirThings();
  for (const { api: client } of users) expect(await marksSeenBy({ api: client }, CHANGES)).toEqual([]);
  await eventually(() => farm.sql('select from perdure.bulk_commands where finished_at is null'), []);
  expect(await theirThings()).toEqual(before);
});

test("an unreachable database's address is told only to those with a role on the farm", async () => {
  await setDatabaseUp(tracking, false);
  expect((await users[2].api.raw('GET', '/events')).body.detail).toBe('The tracking database cannot be reached.');
  expect((await api.raw('GET', '/events')).body.detail).toContain(new URL(tracking).host);
});
