import { randomUUID } from 'node:crypto';
import { inject } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { register } from '../../lib/persistence/postgres/processes.ts';
import { PostgresStore } from '../../lib/persistence/postgres/store.ts';

export const quietLog = { info() {}, warn() {}, error() {} };

export async function query(url: string, text: string, values?: unknown[]) {
  const database = new Database('persistence', url);
  try {
    return await database.sql(text, values);
  } finally {
    await database.close();
  }
}

/** A database of the test's own, with both schemas unless it is to be empty. */
export async function createDatabase({ empty = false } = {}) {
  const name = `test_${randomUUID().slice(0, 8)}`;
  const server = inject('postgresUrl');
  await query(server, `create database ${name} ${empty ? '' : 'template perdure'}`);
  return server.replace(/\w+$/, name);
}

/** The store as a host with a lease of that many milliseconds has it. */
export async function storeOn(database: Database, lease = 3_600_000) {
  const owner = { id: randomUUID(), server: `host-${randomUUID().slice(0, 4)}` };
  const report = { loadedInstances: 0, revision: 0, keepsInstances: false, kept: [], droppedRecords: 0 };
  await register(database.sql, { ...owner, services: {} }, report, lease);
  return Object.assign(new PostgresStore(database, owner), { owner });
}

/** While it is down, the database refuses connections and has lost those that it had. */
export async function setDatabaseUp(url: string, isUp: boolean) {
  const name = url.split('/').at(-1);
  await query(inject('postgresUrl'), `alter database ${name} allow_connections ${isUp}`);
  if (!isUp)
    await query(inject('postgresUrl'), 'select pg_terminate_backend(pid) from pg_stat_activity where datname = $1', [
      name,
    ]);
}
