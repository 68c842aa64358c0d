import { TestKit } from 'perdure/testing';
import { afterAll, onTestFinished } from 'vitest';
import { fileStore } from '../../examples/file-store/store.ts';
import { Database } from '../../lib/db/database.ts';
import { createDatabase, storeOn } from './database.ts';
import { newFolder } from './folders.ts';

const TABLES = 'instances keys inbox answers limits limit_waits schedules schedule_runs tasks task_assignees'.split(
  ' ',
);

/**
 * For `describe.for`: each kind of store, with a function that makes a test kit on it. That has the `database`, which
 * is also the one of transaction steps, and each kit has its `store`.
 */
export async function kitsOnEveryStore() {
  const database = new Database('persistence', await createDatabase());
  afterAll(() => database.close());
  const stores = {
    'with persistence off': () => undefined,
    'in the file store': () => fileStore(newFolder()),
    'in PostgreSQL': async () => {
      await database.sql(TABLES.map((table) => `delete from perdure.${table}`).join(';'));
      return storeOn(database);
    },
  };
  return Object.entries(stores).map(([name, open]) => {
    const newKit = async (options) => {
      const store = options.store ?? (await open());
      const kit = new TestKit({ databaseUrl: database.url, ...options, store });
      onTestFinished(() => kit.stop());
      return Object.assign(kit, { store });
    };
    return [name, Object.assign(newKit, { database })];
  });
}

export async function instancesOf(kit, { name }) {
  const instances = [];
  for await (const { id } of kit.storedInstances({ services: [name] })) instances.unshift(await kit.instance(id));
  return instances;
}
