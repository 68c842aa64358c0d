import { migrationsOf } from '../../lib/db/migrations.ts';
import { createDatabase, query } from './database.ts';

/** A persistence database with the schema of 0.1.0, and what takes it to that of 0.2. */
export async function databaseOfFirstRelease() {
  const url = await createDatabase({ empty: true });
  const [first, second] = migrationsOf('persistence');
  await query(url, first.script);
  return { url, upgrade: () => query(url, second.script) };
}
