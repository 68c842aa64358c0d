import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { migrationsOf, SCHEMAS } from '../../lib/db/migrations.ts';
import { createDatabase, query } from '../support/database.ts';
import { startFarm } from '../support/farm.ts';
import { runCommand } from '../support/processes.ts';
import { ENCRYPTION_KEY } from './encryption-key.ts';

const COPIES = readdirSync('tests/saved').filter((file) => file.endsWith('.json'));

/** The schemas as the migrations of that time made them, with the rows that were saved. */
async function restore(file) {
  const url = await createDatabase({ empty: true });
  for (const [database, tables] of Object.entries(JSON.parse(readFileSync(join('tests/saved', file), 'utf8')))) {
    for (const { name, checksum } of tables[`${SCHEMAS[database]}.migrations`]) {
      const migration = migrationsOf(database).find((known) => known.name === name);
      expect(migration?.checksum, `${database} migration ${name}, which users have applied`).toBe(checksum);
      await query(url, migration.script);
    }
    await query(url, `truncate ${Object.keys(tables)}`);
    for (const [table, rows] of Object.entries(tables))
      await query(url, `insert into ${table} select * from json_populate_recordset(null::${table}, $1)`, [
        JSON.stringify(rows),
      ]);
  }
  await query(url, "select setval(schemaname || '.' || sequencename, 1000) from pg_sequences");
  // A kept answer is deleted after a week, and the copy is older than that.
  await query(url, 'update perdure.answers set created_at = now()');
  return url;
}

test('there is a saved copy of the databases for each version that the changelog does not call unreleased', () => {
  const released = readFileSync('CHANGELOG.md', 'utf8').match(/(?<=^## )[\d.]+$/gm);
  expect(COPIES.sort()).toEqual(released.map((version) => `${version}.json`).sort());
});

test.for(COPIES)('the databases saved in %s open whole, and their instances finish', async (file) => {
  const variables = { PERDURE_DATABASE_URL: await restore(file), PERDURE_DECRYPTION_KEYS: ENCRYPTION_KEY };
  expect((await runCommand(['db', 'migrate'], variables)).code).toBe(0);
  const farm = await startFarm({ config: resolve('tests/saved/perdure.config.ts'), variables });

  // The first release had no inbox. A message that it held counts as early.
  const isFirstRelease = file === '0.1.0.json';
  await finishTrips(farm, isFirstRelease ? 'early' : 'waiting');
  if (!isFirstRelease) await finishTours(farm);
  await expect
    .poll(async () => (await farm.api.get('/dashboard')).persisted)
    .toEqual({ active: 0, idle: 0, suspended: 0 });
});

async function finishTrips(farm, stateOfHeld) {
  const { api } = farm;
  const trip = async (key) => api.get(`/instances/${(await api.get(`/instances?key=${key}`)).items[0].id}`);
  const call = (operation, id) => farm.host.call(`saved/travel/Trip/${operation}`, { id });

  expect(await trip('waiting')).toMatchObject({
    status: 'idle',
    variables: { extras: { departs: '1970-01-01T00:00:00.000Z', miles: '1180591620717411303424', seats: { Zoë: 7 } } },
  });
  expect(await trip('faulted')).toMatchObject({ status: 'suspended', cause: 'fault', reason: 'Below zero' });
  expect(await trip('holding')).toMatchObject({ status: 'suspended', cause: 'operator' });
  const held = (await api.get(`/instances/${(await trip('holding')).id}/messages`)).items;
  expect(held).toMatchObject([{ operation: 'Pay', state: stateOfHeld, request: { id: 'holding' } }]);
  expect(await trip('cancelled')).toMatchObject({ status: 'cancelled', variables: { log: ['held', 'freed'] } });
  expect(await trip('terminated')).toMatchObject({ status: 'terminated', reason: 'For the saved copy' });
  expect(await trip('completed')).toMatchObject({ status: 'completed', variables: { log: ['held', 'paid'] } });
  expect((await call('Pay', 'completed')).status).toBe(410);
  expect((await api.get('/instances?where=price>1000')).total).toBe(1);
  expect((await api.get('/settings?scope=app:saved/travel')).idleUnload.value).toBe('5s');
  expect((await api.get(`/audit?action=instance.suspend&target=${(await trip('holding')).id}`)).items).toMatchObject([
    { reason: 'For the saved copy' },
  ]);

  writeFileSync(join(farm.variables.PERDURE_HOME, 'repaired'), '');
  for (const key of ['faulted', 'holding']) await api.post(`/instances/${(await trip(key)).id}/resume`);
  await api.post(`/instances/${(await trip('to-cancel')).id}/cancel`);
  for (const key of ['waiting', 'faulted']) expect((await call('Pay', key)).status).toBe(202);
  for (const key of ['waiting', 'faulted', 'holding'])
    expect((await call('Close', key)).body).toEqual(['held', 'paid']);
  await expect
    .poll(() => trip('to-cancel'))
    .toMatchObject({ status: 'cancelled', variables: { log: ['held', 'freed'] } });

  await farm.shipped();
  for (const [type, count] of Object.entries({ 'instance.started': 7, 'instance.completed': 4 })) {
    const { items, total } = await api.get(`/events?scope=service:saved/travel/Trip&type=${type}`);
    expect([items.length, total], type).toEqual([count, count]);
  }
}

async function finishTours({ api, host }) {
  const tours = 'scope=service:saved/travel/Tour';
  const tour = async (key) => api.get(`/instances/${(await api.get(`/instances?${tours}&key=${key}`)).items[0].id}`);
  const call = (path, body, headers = {}) => host.call(`saved/travel/${path}`, body, headers);
  const answer = async (key) => {
    const tasks = async () =>
      (await api.get(`/tasks?${tours}`)).items.filter(({ title }) => title === `Approve ${key}`);
    await expect.poll(tasks).toHaveLength(1);
    await api.post(`/tasks/${(await tasks())[0].id}/answer`, { answer: { comment: 'approved' }, as: 'manager' });
  };

  const asking = await tour('asking');
  expect(asking).toMatchObject({ title: 'Tour asking', variables: { log: ['reserved', 'guided'] } });
  expect((await api.get(`/instances/${asking.id}/messages`)).items).toMatchObject([
    { state: 'early', request: { text: 'signed' } },
    { state: 'set-aside', request: { text: 'too soon' } },
  ]);
  const again = await call('Tour/Plan', { id: 'asking' }, { 'idempotency-key': 'asking' });
  expect(again).toMatchObject({ status: 200, instance: asking.id });
  expect((await api.get('/users')).items).toMatchObject([{ name: 'manager' }]);
  expect(JSON.stringify(await api.get('/alerts'))).toContain('server-gone');
  expect(JSON.stringify(await api.get('/schedules/Tour/Leap'))).toContain((await tour('scheduled')).id);

  expect((await tour('queued')).variables.log).toEqual([]);
  await api.post('/limits/agency/resume');
  for (const id of ['scheduled', 'queued']) {
    await expect.poll(async () => (await call('Guide/Accept', { id, text: 'guided' })).status).toBe(202);
    await call('Tour/Sign', { id, text: 'signed' });
  }
  for (const key of ['asking', 'scheduled', 'queued']) {
    await answer(key);
    await expect
      .poll(() => tour(key))
      .toMatchObject({ status: 'completed', variables: { log: ['reserved', 'guided', 'approved', 'signed'] } });
  }
}
