import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually, inParallel } from '../support/farm.ts';
import { startPacedFarm } from './pacing.ts';

const farm = await startPacedFarm();
const { api } = farm;
const second = await farm.addHost();

const start = (host, service, body) =>
  host.call(`test/${service === 'Refunder' ? 'office' : 'shop'}/${service}/Do`, body);
const begun = (prefix) => farm.notes(prefix).filter(({ is }) => is === 'begun');
const limitNamed = async (wanted, client = api) =>
  (await client.get('/limits')).items.find(({ name }) => name === wanted);

/** Its steps note their time a moment after their permit, which a busy machine stretches. */
const WINDOW = 900;
const mostInWindow = (notes) =>
  Math.max(...notes.map(({ at: from }) => notes.filter(({ at }) => at >= from && at < from + WINDOW).length));

test('a rate holds for two hosts and two services together, also where one has persistence off', async () => {
  await farm.configure('app:test/office', { persistence: false });
  await inParallel(80, (n) =>
    start(n % 2 ? second : farm.host, n % 4 < 2 ? 'Payer' : 'Refunder', { name: `rate ${n}` }),
  );
  await eventually(() => begun('rate').length, 80);
  expect(mostInWindow(begun('rate'))).toBeLessThanOrEqual(20);
});

test('a pause holds every step, with no claim and no memory, and the resume serves them in order', async () => {
  expect((await farm.cli(['limits', 'pause', 'printer', '--reason', 'Out of paper'])).stdout).toMatch(/isPaused +true/);
  const instances = [];
  for (let n = 0; n < 12; n++)
    instances.push((await start(n % 2 ? second : farm.host, 'Printer', { name: `pause ${n}` })).instance);
  await eventually(async () => (await limitNamed('printer')).waiting, 12);
  // Long enough for a step to begin, if the pause let it.
  await sleep(500);

  expect(begun('pause')).toEqual([]);
  expect(await limitNamed('printer')).toMatchObject({
    isPaused: true,
    waiting: 12,
    running: 0,
    pause: { reason: 'Out of paper' },
  });
  expect(await api.get(`/instances/${instances[0]}`)).toMatchObject({
    status: 'idle',
    waits: [{ kind: 'limit', limit: 'printer' }],
  });
  expect((await api.get('/instances?queuedFor=printer')).total).toBe(12);
  expect((await api.get('/dashboard/live')).attention.pausedLimits).toMatchObject([{ name: 'printer', waiting: 12 }]);
  expect(await farm.sql('select from perdure.instances where claim is not null')).toEqual([]);

  await farm.cli(['limits', 'set', 'printer', '--concurrency', '1']);
  await api.post('/limits/printer/resume');
  await eventually(() => begun('pause').length, 12);
  expect(begun('pause').map(({ name }) => name)).toEqual(instances.map((_, n) => `pause ${n}`));
});

test('what waits with persistence off is counted and listed too', async () => {
  await api.post('/limits/bank/pause');
  await start(second, 'Refunder', { name: 'kept' });
  await eventually(async () => (await limitNamed('bank')).waiting, 1);
  expect((await api.get('/instances?queuedFor=bank')).items).toMatchObject([{ storage: 'host' }]);
  await api.post('/limits/bank/resume');
  await eventually(() => begun('kept').length, 1);
});

test('a change outlasts a restart until it is reset, and is refused if it has two readings', async () => {
  await farm.restart('SIGTERM');
  expect(await limitNamed('printer')).toMatchObject({ concurrency: 1, isChanged: true, declared: { concurrency: 2 } });
  expect(await api.patch('/limits/printer', { perSecond: ' 0,5 ' })).toMatchObject({ perSecond: 0.5, concurrency: 1 });
  for (const wrong of [
    { perSecond: '1.000' },
    { perSecond: 0 },
    { concurrency: 'many' },
    { perSecond: 'none', concurrency: null },
    {},
  ])
    expect((await api.raw('PATCH', '/limits/printer', wrong)).status, JSON.stringify(wrong)).toBe(400);
  expect(await api.post('/limits/printer/reset')).toEqual({ name: 'printer', concurrency: 2, isPaused: false });
  expect((await api.get('/audit?action=limit.change')).items[0]).toMatchObject({
    before: { concurrency: 1 },
    after: { perSecond: 0.5 },
  });
});

test("a new host's config counts until that host is withdrawn", async () => {
  const rate = async () => (await limitNamed('bank')).perSecond;
  const trial = await farm.addHost({ PERDURE_SERVER: 'web-3', BANK_RATE: '50' });
  await eventually(rate, 50);
  await trial.stop('SIGTERM');
  await eventually(rate, 20);
});

test('it takes a role on every service that has a limit to pause it', async () => {
  const operator = await farm.apiAs('operator', 'app:test/office');
  expect((await operator.get('/limits')).items).toMatchObject([{ name: 'bank', services: ['Refunder'], role: null }]);
  const statuses = ['bank', 'printer', 'unused', 'absent'].map(
    async (name) => (await operator.raw('POST', `/limits/${name}/pause`, {})).status,
  );
  expect(await Promise.all(statuses)).toEqual([403, 404, 404, 404]);
});

test("a dead host's permits return with its lease, and no sooner", async () => {
  await second.stop();
  await inParallel(2, (n) => start(farm.host, 'Printer', { name: `held ${n}`, takes: 1500 }));
  await eventually(async () => (await limitNamed('printer')).running, 2);
  await farm.host.stop('SIGKILL');
  const killedAt = Date.now();
  await farm.restart();
  await start(farm.host, 'Printer', { name: 'held 2' });

  await eventually(() => farm.notes('held').filter(({ is }) => is === 'ended').length, 3);
  const later = begun('held').filter(({ pid }) => pid === farm.host.pid);
  expect(Math.min(...later.map(({ at }) => at)) - killedAt).toBeGreaterThan(800);
});

test("one service's transactions leave a connection for another's, and for every save", async () => {
  let hogsDone = 0;
  const hogs = inParallel(9, (n) =>
    start(farm.host, 'Hog', { name: `hog ${n}`, takes: 3000 }).then(({ status }) => ++hogsDone && status),
  );
  await eventually(
    async () =>
      (await farm.sql("select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()"))
        .length,
    3,
  );
  const others = await Promise.all(['Modest', 'Payer'].map((service) => start(farm.host, service, { name: 'other' })));
  expect([others.map(({ status }) => status), hogsDone]).toEqual([[202, 202], 0]);
  expect(new Set(await hogs)).toEqual(new Set([202]));
});

test('a step that kills its host is found out, though it waits for its limit in between', async () => {
  await start(farm.host, 'Printer', { name: 'poison', crashes: true }).catch(() => {});
  const faults = async () => (await api.get('/instances?fault=host-crash')).total;
  for (let restarts = 0; restarts < 8 && (await faults()) === 0; restarts++) {
    await Promise.race([farm.host.ended, eventually(faults, 1).catch(() => {})]);
    await farm.restart().catch(() => {});
  }
  expect(await faults()).toBe(1);
});
