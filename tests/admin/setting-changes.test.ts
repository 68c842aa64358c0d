import { expect, test } from 'vitest';
import { EXPENSES, startFarm } from '../support/farm.ts';

const farm = await startFarm();
const { api } = farm;
const FINANCE = 'app:acme/finance';
const read = async (name, scope = FINANCE) => (await api.get(`/settings?scope=${scope}`))[name];
const set = (values, scope = FINANCE) => api.patch(`/settings?scope=${scope}`, values);
const lastEntry = async () => (await api.get('/audit?action=settings')).items[0];
const revertLast = async (dryRun = false) =>
  (await api.post('/settings/revert', { entry: (await lastEntry()).id, dryRun })).changes;
const status = async () => (await farm.host.call(`${EXPENSES}/Submit`, { amount: 1, description: '' })).status;

test('inheriting again for a while takes effect in the host, and then ends', async () => {
  await set({ running: false });
  await farm.configure(FINANCE, { running: null, for: '1h' });
  expect([await read('running'), await status()]).toMatchObject([
    { value: true, from: 'default', until: expect.any(String) },
    200,
  ]);
  expect((await read('running', 'farm')).overriddenAt).toEqual([]);

  await farm.sql('update perdure.settings set until = now() where temporary');
  await expect.poll(status).toBe(503);
  await set({ running: null });
});

test('a change whose scope is left empty is refused, and does not reach the whole farm', async () => {
  const { status } = await api.raw('PATCH', '/settings?scope=', { idleUnload: '7s' });
  expect([status, (await read('idleUnload', 'farm')).from]).toEqual([400, 'default']);
});

test('the value before a change is the temporary one in force, and a revert brings it back with its end', async () => {
  await set({ running: false, for: '1h' });
  const stopped = await read('running');
  expect((await api.post('/settings/preview', { scope: FINANCE, values: { running: true } })).changes).toMatchObject([
    { before: false, beforeUntil: stopped.until, after: true, affects: ['ExpenseReport', 'Payment'] },
  ]);
  await set({ running: true });
  expect(await lastEntry()).toMatchObject({ before: { running: false }, after: { running: true } });

  await revertLast();
  expect(await read('running')).toEqual(stopped);
  expect(await api.get('/settings/export')).toEqual({});
});

test('an import leaves a temporary value in force, and is refused if it would do more than its dry run showed', async () => {
  const settings = { [FINANCE]: { running: true } };
  const { digest } = await api.post('/settings/import', { settings, dryRun: true });
  await set({ idleUnload: '5s' });
  expect((await api.raw('POST', '/settings/import', { settings, confirmed: digest })).status).toBe(409);

  await api.post('/settings/import', { settings });
  expect([(await read('running')).value, await api.get('/settings/export')]).toEqual([false, settings]);
});

test('a revert says first that it will turn persistence off or remove data', async () => {
  await set({ persistence: false, keepCompleted: '3 months' }, 'site:acme');
  await set({ persistence: null, keepCompleted: null }, 'site:acme');
  expect((await revertLast(true)).flatMap(({ warnings }) => warnings).sort()).toEqual([
    expect.stringContaining('ended more than 3 months ago are removed'),
    expect.stringContaining('live in the memory of one host'),
  ]);
  expect((await read('persistence')).value).toBe(true);
});

test('a retention with two readings is refused, by settings and by a purge, and others show as people say them', async () => {
  for (const typed of ['6M', '6m', '30', 30])
    await expect(set({ keepTracking: typed }), typed).rejects.toThrow(/minutes or months|its unit/);
  expect((await farm.cli(['tracking', 'purge', '--older-than', '6m', '--yes'])).stderr).toMatch(/minutes or months/);

  const spellings = { '1 year': '1 year', '131490m': '3 months', '6 minutes': '6 min', '6 min': '6 min', 0: '0s' };
  for (const [typed, shown] of Object.entries(spellings))
    expect((await set({ keepTracking: typed })).keepTracking.value).toBe(shown);
});
