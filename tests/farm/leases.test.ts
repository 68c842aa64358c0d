import { randomUUID } from 'node:crypto';
import { afterAll, expect, test } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { handOver, register } from '../../lib/persistence/postgres/processes.ts';
import { createDatabase, storeOn } from '../support/database.ts';
import { saveOf } from '../support/saves.ts';

const database = new Database('persistence', await createDatabase());
afterAll(() => database.close());

const running = () => saveOf({ keepsClaim: true, status: 'active', wakeAt: 1 });
const claim = (store, { id }) => store.claim({ target: { id }, token: randomUUID() });

test('hosts whose leases have run out together take nothing from each other', async () => {
  const [one, another] = [await storeOn(database, 0), await storeOn(database, 0)];
  const [save, reservation] = [running(), { id: randomUUID(), requestHash: randomUUID(), token: randomUUID() }];
  await Promise.all([one.commit(save), one.reserve(reservation)]);

  expect(await claim(another, save)).toMatchObject({ kind: 'busy' });
  expect(await another.reserve({ ...reservation, token: randomUUID() })).toEqual({ kind: 'busy' });
});

test('a replaced lease passes on the claims of running turns, and frees the rest without counting a crash', async () => {
  const [host, other] = [await storeOn(database), await storeOn(database)];
  const [known, stray] = [running(), running()];
  await Promise.all([host.commit(known), host.commit(stray)]);

  const id = randomUUID();
  await register(database.sql, { id, server: host.owner.server, services: {} }, {}, 3_600_000, host.owner.id);
  expect(await claim(other, stray)).toMatchObject({ kind: 'busy' });
  await handOver(database.sql, host.owner.id, id, [known]);

  expect(await claim(other, known)).toMatchObject({ kind: 'busy' });
  expect(await claim(other, stray)).toMatchObject({ kind: 'claimed', crashes: 0 });
});

test('a new instance never overwrites one with the same id', async () => {
  const [store, save] = [await storeOn(database), saveOf({ state: 'first' })];
  await store.commit(save);
  await expect(store.commit({ ...save, state: 'second' })).rejects.toMatchObject({ name: 'StoreError' });
  expect(await store.get([save.id])).toMatchObject([{ state: 'first', revision: 1 }]);
});
