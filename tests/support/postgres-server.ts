import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, Database, disconnect } from '../../lib/db/database.ts';
import { startEmbedded } from '../../lib/db/embedded/server.ts';
import { prepareSchemas } from '../../lib/db/migrations.ts';

let shared: ReturnType<typeof start> | undefined;
let users = 0;

/** One PostgreSQL for the whole run. Its migrated `perdure` database is the template of each test's own. */
export default async function setup(project) {
  shared ??= start();
  users++;
  const { server, home } = await shared;
  project.provide('postgresUrl', server.adminUrl);
  project.provide('scratchFolder', home);
  return async () => {
    if (--users > 0) return;
    await server.stop();
    for (const folder of [server.folder, home]) rmSync(folder, { recursive: true, force: true });
  };
}

async function start() {
  const home = mkdtempSync(join(tmpdir(), 'perdure-test-'));
  const first = await startEmbedded(home);
  // Several farms share it.
  const settings = new Database('persistence', first.adminUrl);
  await settings.sql('alter system set max_connections = 400');
  await settings.close();
  await first.stop();

  const server = await startEmbedded(home);
  const databases = connect({ persistence: server.urls.persistence, tracking: server.urls.persistence });
  await prepareSchemas(databases, console.warn);
  await disconnect(databases);
  return { server, home };
}
