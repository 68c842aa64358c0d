// Writes the migration.sql of the named migration, for each database whose Prisma schema has changed
// since the migrations before it. Usage: npm run migration -- 0002_some_name
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, disconnect } from '../lib/db/database.ts';
import { startEmbedded } from '../lib/db/embedded/server.ts';
import { migrationsOf } from '../lib/db/migrations.ts';
import { schemaDiff } from './schema-diff.ts';

const name = process.argv[2];
if (!name) throw new Error('Name the migration, as in: npm run migration -- 0002_some_name');

const home = mkdtempSync(join(tmpdir(), 'perdure-'));
const server = await startEmbedded(home);
const databases = connect(server.urls);
try {
  for (const database of [databases.persistence, databases.tracking]) {
    for (const earlier of migrationsOf(database.name)) if (earlier.name < name) await database.sql(earlier.script);
    const script = await schemaDiff(database.name, database.url);
    if (!script) continue;

    const folder = join('prisma', database.name, 'migrations', name);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'migration.sql'), `${script.trim()}\n`);
    console.log(`Wrote ${folder}/migration.sql`);
  }
} finally {
  await disconnect(databases);
  await server.stop();
  rmSync(home, { recursive: true });
}
