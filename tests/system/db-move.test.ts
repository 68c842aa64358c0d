import { mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Cluster } from '../../examples/farm/cluster.ts';
import { Database } from '../../lib/db/database.ts';
import { startEmbedded } from '../../lib/db/embedded/server.ts';
import { listTables } from '../../lib/db/table-copy.ts';
import { JOB, JOBS } from '../farm/jobs.ts';
import { query } from '../support/database.ts';
import { startFarm } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { runCommand } from '../support/processes.ts';

const OWN_TABLE = `
  create table public.ledger (
    id int generated always as identity, code char(3), amount numeric, ratio float8, file bytea, note json, tags text[],
    twice numeric generated always as (amount * 2) stored)`;

async function embeddedHome() {
  const home = newFolder();
  const server = await startEmbedded(home);
  onTestFinished(async () => {
    await server.stop();
    rmSync(realpathSync(join(home, 'postgres')), { recursive: true });
  });
  return { home, server, db: (...args) => runCommand(['db', ...args], { PERDURE_HOME: home }) };
}

/** A digest of each table's rows. */
async function contentsOf(url) {
  const database = new Database('persistence', url);
  const contents = {};
  for (const { name } of await listTables(database.sql)) {
    [contents[name]] = await database.sql(
      `select count(*), md5(string_agg(md5(row(t.*)::text), '' order by md5(row(t.*)::text) collate "C")) from ${name} t`,
    );
  }
  await database.close();
  return contents;
}

test('the embedded farm moves whole to a PostgreSQL of another version, and goes on there', async () => {
  const folder = newFolder();
  const cluster = new Cluster(folder);
  onTestFinished(() => cluster.stop().then(() => rmSync(folder, { recursive: true })));
  const [{ home, server, db }] = await Promise.all([embeddedHome(), cluster.start()]);
  const { persistence, tracking } = server.urls;
  const majorOf = async (url) => Number.parseInt((await query(url, 'show server_version'))[0].server_version, 10);
  expect(await majorOf(cluster.url())).not.toBe(await majorOf(persistence));

  const before = await startFarm({
    config: JOBS,
    variables: { PERDURE_DATABASE_URL: persistence, PERDURE_TRACKING_URL: tracking },
  });
  const text = 'Taxi \u0000 "é" \\ 🚕';
  const { instance } = await before.host.call(`${JOB}/Start`, { key: 'moving', text });
  await before.reaches(instance, 'idle');
  await before.shipped();
  await Promise.all([before.host.stop(), before.console.stop()]);
  await before.sql(`${OWN_TABLE}; create table public.scratch (id int);
    insert into public.ledger (code, amount, ratio, file, note, tags)
    select 'EUR', n + 0.10, n / 3.0, convert_to(repeat('x', case when n < 4 then 3000000 else 1 end), 'UTF8'),
           case when n > 1 then 'null'::json end, array['a,b', null]
    from generate_series(1, 4500) n`);

  const backup = join(newFolder(), 'backup');
  await db('backup', backup);

  const move = (...more) => db('move', '--url', cluster.url(), ...more);
  const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
  expect(await move()).toMatchObject(refusal('is running. Stop it first.'));
  // The move changes one value: tracking no longer has a database of its own.
  await query(persistence, 'update perdure.farm set tracking_address = null');
  const { 'public.scratch': _left, ...expected } = {
    ...(await contentsOf(persistence)),
    ...(await contentsOf(tracking)),
  };
  await query(persistence, "update perdure.farm set tracking_address = 'embedded'");
  await server.stop();

  expect(await move()).toMatchObject(refusal('public.ledger is missing, public.scratch is missing'));
  await cluster.query(`${OWN_TABLE}; create schema perdure_tracking; create table perdure_tracking.entries ()`);
  expect(await move('--leave', 'public.scratch')).toMatchObject(refusal('is not empty'));
  // The persistence database had been copied by then, and nothing of it is left.
  expect(Object.keys(await contentsOf(cluster.url()))).toEqual(['public.ledger', 'perdure_tracking.entries']);

  await cluster.query('drop table perdure_tracking.entries');
  // The search path is that of a user with any name but perdure.
  // What psql's variables ask for is not meant for the embedded server.
  const moved = await runCommand(
    [
      'db',
      'move',
      '--url',
      `${cluster.url()}?sslmode=disable&options=-c%20search_path%3Dpublic`,
      '--leave',
      'public.scratch',
    ],
    {
      PERDURE_HOME: home,
      PGSSLMODE: 'verify-full',
      PGSSLROOTCERT: 'system',
    },
  );
  expect(moved).toMatchObject({ code: 0, stderr: '' });
  expect(moved.stdout).not.toContain(cluster.password);
  expect(await contentsOf(cluster.url())).toEqual(expected);
  expect(await cluster.query('insert into public.ledger default values returning id')).toEqual([{ id: 4501 }]);
  expect(await runCommand(['start', '--config', 'examples/perdure.config.ts'], { PERDURE_HOME: home })).toMatchObject(
    refusal('This farm has moved to 127.0.0.1'),
  );
  expect(await db('restore', backup)).toMatchObject(refusal('This farm has moved'));

  const after = await startFarm({ config: JOBS, variables: { PERDURE_DATABASE_URL: cluster.url() } });
  expect((await after.host.call(`${JOB}/Finish`, { key: 'moving' })).body).toEqual({ text });
  await after.reaches(instance, 'completed');
  await Promise.all([after.host.stop(), after.console.stop()]);
});

test('data or a backup of another major version is refused, and nothing is changed', async () => {
  const { home, server, db } = await embeddedHome();
  await server.stop();
  const versionFile = join(home, 'postgres/data/PG_VERSION');
  const version = readFileSync(versionFile, 'utf8');
  const refusal = {
    code: 1,
    stderr: expect.stringMatching(/is of PostgreSQL 17, .* embeds PostgreSQL 18\..*db move\n$/),
  };

  const backup = newFolder();
  mkdirSync(join(backup, 'data'));
  writeFileSync(join(backup, 'data/backup_label'), '');
  writeFileSync(join(backup, 'data/PG_VERSION'), '17\n');
  expect(await db('restore', backup)).toMatchObject(refusal);
  expect(readFileSync(versionFile, 'utf8')).toBe(version);

  writeFileSync(versionFile, '17\n');
  expect(await runCommand(['start', '--config', 'examples/perdure.config.ts'], { PERDURE_HOME: home })).toMatchObject(
    refusal,
  );
});
