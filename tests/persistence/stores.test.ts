import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LocalStore } from 'perdure';
import { storeChecks } from 'perdure/testing';
import { afterAll, describe, expect, test } from 'vitest';
import { fileStore } from '../../examples/file-store/store.ts';
import { Database } from '../../lib/db/database.ts';
import { commandInstances } from '../../lib/persistence/postgres/commands.ts';
import { register } from '../../lib/persistence/postgres/processes.ts';
import { foldStatusDeltas, statusTotals } from '../../lib/persistence/postgres/totals.ts';
import { createDatabase, storeOn } from '../support/database.ts';
import { newFolder } from '../support/folders.ts';
import { saveOf } from '../support/saves.ts';

const database = new Database('persistence', await createDatabase());
afterAll(() => database.close());

describe.for([
  ['the PostgreSQL store', () => storeOn(database)],
  ['the memory store', () => new LocalStore()],
  ['the file store', () => fileStore(newFolder())],
])('%s', ([, open]) => {
  for (const { name, run } of storeChecks) test(name, async () => run(await open()));
});

test('the conformance suite fails a store that lets a lost claim commit', async () => {
  const careless = new LocalStore();
  const commit = careless.commit.bind(careless);
  careless.commit = async (save) => {
    const result = await commit(save);
    return result.kind === 'lost' ? { kind: 'saved', suspendRequested: false, cancelRequested: false } : result;
  };
  const results = await Promise.allSettled(storeChecks.map(({ run }) => run(careless)));
  expect(results.filter(({ status }) => status === 'rejected').length).toBeGreaterThanOrEqual(3);
});

test('the file store has its instances, keys and answers after a restart', async () => {
  const [place, key] = [newFolder(), { name: 'order', value: '7' }];
  const reservation = { id: randomUUID(), requestHash: randomUUID(), token: randomUUID() };
  const save = saveOf({ newKeys: [key], answer: { ...reservation, reply: '"done"' }, keepsClaim: true });
  const before = fileStore(place);
  await before.reserve(reservation);
  await before.commit(save);

  const after = fileStore(place);
  expect(await after.claim({ target: { service: save.service, key }, token: 'new' })).toMatchObject({
    kind: 'claimed',
    state: save.state,
  });
  expect(await after.reserve(reservation)).toEqual({ kind: 'answered', instanceId: save.id, reply: '"done"' });
});

test("the file store has a deleted instance's answers after a restart, and nothing else of it", async () => {
  const place = newFolder();
  const reservation = { id: randomUUID(), requestHash: randomUUID(), token: randomUUID() };
  const save = saveOf({ status: 'completed', state: 'private', answer: { ...reservation, reply: '1' } });
  const before = fileStore(place);
  await before.reserve(reservation);
  await before.commit(save);
  await before.command([save.id], { name: 'delete', reason: '', by: '', at: Date.now() });

  const after = fileStore(place);
  expect(await after.reserve(reservation)).toEqual({ kind: 'answered', instanceId: save.id, reply: '1' });
  expect([await after.get([save.id]), await after.count()]).toEqual([[], []]);
  expect(readFileSync(join(place, `${save.id}.json`), 'utf8')).not.toContain('private');
});

test('a host whose lease has ended loses its claim and its reservation to another', async () => {
  const [dead, alive] = [await storeOn(database), await storeOn(database)];
  const save = saveOf({ keepsClaim: true, status: 'active', wakeAt: 1 });
  const reservation = { id: randomUUID(), requestHash: randomUUID(), token: randomUUID() };
  await dead.commit(save);
  await dead.reserve(reservation);
  const [target, token] = [{ id: save.id }, randomUUID()];
  expect(await alive.claim({ target, token })).toMatchObject({ kind: 'busy' });

  await database.sql('update perdure.processes set lease_until = now() where id = $1', [dead.owner.id]);
  expect(await alive.due([save], 2, 10)).toMatchObject([target]);
  expect(await alive.claim({ target, token })).toMatchObject({ kind: 'claimed', crashes: 1 });
  expect(await alive.reserve({ ...reservation, token })).toEqual({ kind: 'reserved' });
  expect(await dead.commit({ ...save, revision: 1 })).toEqual({ kind: 'lost' });
});

test('leases that ran out together, while the database was away, are no crash', async () => {
  const [late, early] = [await storeOn(database), await storeOn(database)];
  const save = saveOf({ keepsClaim: true, status: 'active' });
  await late.commit(save);
  await database.sql("update perdure.processes set lease_until = now() - interval '1 min' where id = any ($1)", [
    [late.owner.id, early.owner.id],
  ]);

  const formerId = early.owner.id;
  early.owner.id = randomUUID();
  await register(database.sql, { ...early.owner, services: {} }, {}, 60_000, formerId);
  expect(await early.claim({ target: { id: save.id }, token: randomUUID() })).toMatchObject({
    kind: 'claimed',
    crashes: 0,
  });
});

test('a shared commit puts only the records of the turns that passed their fence in the outbox, as one row', async () => {
  const store = await storeOn(database);
  await Promise.all(
    [
      saveOf({ effects: [{ kind: 'records', lines: 'first' }] }),
      saveOf({ effects: [{ kind: 'records', lines: 'fenced' }], revision: 3 }),
      saveOf({ effects: [{ kind: 'records', lines: 'second' }] }),
    ].map((save) => store.commit(save)),
  );
  expect(await database.sql('select entries from perdure.outbox')).toEqual([{ entries: 'first\nsecond' }]);
});

test('a commit that had to wait for a suspend is saved, with that suspend', async () => {
  const store = await storeOn(database);
  const save = saveOf({ keepsClaim: true, status: 'active' });
  await store.commit(save);

  let saving: Promise<unknown>;
  await database.transaction(async (sql) => {
    await commandInstances(sql, [save.id], { name: 'suspend', reason: 'Audit', by: 'tests', at: Date.now() });
    saving = store.commit({ ...save, revision: 1, keepsClaim: false, status: 'idle' });
    await expect
      .poll(() =>
        database.sql("select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"),
      )
      .toHaveLength(1);
  });
  expect(await saving).toEqual({ kind: 'saved', suspendRequested: true, cancelRequested: false });
  expect(await store.get([save.id])).toMatchObject([{ status: 'suspended', revision: 2 }]);
});

test("a server's totals follow its unfinished instances through saves, releases, commands and folding", async () => {
  const [first, second] = [await storeOn(database), await storeOn(database)];
  const [moved, released, suspended, ended, left] = Array.from({ length: 5 }, () => saveOf());
  for (const save of [moved, released, suspended, ended, left]) await first.commit(save);
  for (const { id, token } of [moved, released]) await second.claim({ target: { id }, token });
  await second.commit({ ...moved, revision: 1 });
  const suspension = { cause: 'fault', code: 'broken', reason: '' };
  await second.release({ target: { id: released.id }, token: released.token, suspension });
  for (const [name, { id }] of Object.entries({ suspend: suspended, terminate: ended }))
    await second.command([id], { name, reason: '', by: 'tests', at: Date.now() });

  const totalsOf = async ({ owner }) =>
    Object.fromEntries((await statusTotals(database.sql, owner.server)).map(({ status, count }) => [status, count]));
  const expected = [{ idle: 1, suspended: 2 }, { idle: 1 }];
  expect(await Promise.all([first, second].map(totalsOf))).toEqual(expected);
  await foldStatusDeltas(database.sql);
  expect(await Promise.all([first, second].map(totalsOf))).toEqual(expected);
});
