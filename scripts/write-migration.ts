// Writes what has changed since the migrations before the named one: the Prisma schemas into its migration.sql, and the
// store's functions into its functions.sql. Prisma would drop what is renamed, so write its renames.sql first.
// Usage: npm run migration -- 0002_some_name

import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, disconnect } from '../lib/db/database.ts';
import { startEmbedded } from '../lib/db/embedded/server.ts';
import { migrationsOf } from '../lib/db/migrations.ts';
import { changedFunctions } from './changed-functions.ts';
import { schemaDiff } from './schema-diff.ts';

const name = process.argv[2];
if (!name) throw new Error('Name the migration, as in: npm run migration -- 0002_some_name');

const home = mkdtempSync(join(tmpdir(), 'perdure-'));
const server = await startEmbedded(home);
const databases = connect(server.urls);
try {
  for (const database of [databases.persistence, databases.tracking]) {
    for (const earlier of migrationsOf(database.name)) if (earlier.name < name) await database.sql(earlier.script);
    const folder = join('prisma', database.name, 'migrations', name);
    const renames = join(folder, 'renames.sql');
    if (existsSync(renames)) await database.sql(readFileSync(renames, 'utf8'));
    const tables = (await schemaDiff(database.name, database.url)) ?? '';
    await database.sql(tables);
    const functions = database.name === 'persistence' ? await changedFunctions(database) : [];
    if (!tables && functions.length === 0) continue;

    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'migration.sql'), `${tables.trim()}\n`);
    if (functions.length > 0) writeFileSync(join(folder, 'functions.sql'), functions.join('\n'));
    console.log(`Wrote ${folder}`);
  }
} finally {
  await disconnect(databases);
  await server.stop();
  rmSync(home, { recursive: true });
}
