import { randomUUID } from 'node:crypto';
import { readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { startEmbedded } from '../../lib/db/embedded/server.ts';
import { jobFarm } from '../farm/jobs.ts';
import { createDatabase, query } from '../support/database.ts';
import { startFarm } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { launchHost, runCommand } from '../support/processes.ts';

const db = (args, url, options = {}) => runCommand(['db', ...args], url ? { PERDURE_DATABASE_URL: url } : {}, options);
const newName = () => `test_${randomUUID().slice(0, 8)}`;
const missingDatabase = () => inject('postgresUrl').replace(/\w+$/, newName());
const schemasOf = async (url) =>
  (await query(url, "select nspname from pg_namespace where nspname like 'perdure%' order by 1")).map(
    ({ nspname }) => nspname,
  );

test('init asks for what it was not told, and creates the databases that are missing', async () => {
  const [persistence, tracking] = [missingDatabase(), await createDatabase({ empty: true })];
  const { code, stdout, stderr } = await db(['init'], undefined, {
    input: `mysql://no\n${persistence}\n${tracking}\n`,
  });

  expect(code).toBe(0);
  expect(stderr).toMatch(/Where shall instances be kept.*Expected an address.*And tracking records/s);
  expect(stdout).toMatch(/persistence .* has been created\.\n.*tracking .* has been given its schema\./);
  expect(stdout).toContain('PERDURE_TRACKING_URL=postgres://perdure:PASSWORD@');
  expect([await schemasOf(persistence), await schemasOf(tracking)]).toEqual([['perdure'], ['perdure_tracking']]);

  const again = await db(['init', '--url', persistence, '--tracking-url', tracking], undefined);
  expect(again.stdout.match(/was set up already/g)).toHaveLength(2);
  expect(await db(['init'], undefined)).toMatchObject({ code: 1, stderr: expect.stringContaining('--url') });
});

test('a process that is not told of the tracking database does not begin a second history', async () => {
  const [persistence, tracking] = [missingDatabase(), missingDatabase()];
  await db(['init', '--url', persistence, '--tracking-url', tracking], undefined);
  const variables = { PERDURE_DATABASE_URL: persistence, PERDURE_HOME: newFolder() };
  for (const command of [['host', '--config', 'bench/perdure.config.ts'], ['console']]) {
    expect(await runCommand(command, variables)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`${new URL(tracking).pathname}. Set PERDURE_TRACKING_URL.`),
    });
  }
  expect(await schemasOf(persistence)).toEqual(['perdure']);

  await db(['init'], persistence);
  await (await launchHost(variables, 'bench/perdure.config.ts')).stop();
});

test("with an administrator's script, a farm runs as a user who may create nothing", async () => {
  const [asAdministrator, user] = [await createDatabase({ empty: true }), newName()];
  await query(asAdministrator, `create role ${user} login password 'test'`);
  const asUser = asAdministrator.replace(/\/\/.*@/, `//${user}:test@`);
  expect((await db(['init'], asUser)).stderr).toContain('perdure db init --print-sql');

  await query(asAdministrator, (await db(['init', '--print-sql'], asUser)).stdout);
  await expect(query(asUser, 'create table perdure.mine ()')).rejects.toThrow('permission denied');

  const config = 'bench/perdure.config.ts';
  const farm = await startFarm({ config, variables: { PERDURE_DATABASE_URL: asUser } });
  const { instance } = await farm.host.call('bench/expenses/Expense/create', { amount: 1, description: 'Tea' });
  await farm.api.post(`/instances/${instance}/cancel`, {});
  await farm.reaches(instance, 'cancelled');
  await expect.poll(async () => (await farm.api.get('/dashboard')).instances.completions).toBe(1);
  expect(farm.host.stdout + farm.console.stdout).not.toContain('permission denied');
});

test('a user who owns ready-made schemas needs no right on the database but to connect', async () => {
  const [asAdministrator, user] = [await createDatabase({ empty: true }), newName()];
  const asUser = asAdministrator.replace(/\/\/.*@/, `//${user}:test@`);
  await query(
    asAdministrator,
    `create role ${user} login password 'test';
     revoke create, temporary on database ${asUser.split('/').at(-1)} from public;
     create schema perdure authorization ${user}; create schema perdure_tracking authorization ${user}`,
  );
  await expect(query(asUser, 'create schema mine')).rejects.toThrow('permission denied');

  expect(await db(['init'], asUser)).toMatchObject({ code: 0, stderr: '' });
  const farm = await jobFarm({}, asUser);
  const host = await farm.host('web-1');
  await host.start('mine', { text: 'saved' });
  expect((await host.finish('mine')).body).toEqual({ text: 'saved' });
});

test('status and migrate say what they find, and what to do', async () => {
  const url = await createDatabase({ empty: true });
  const says = (code, text) => ({ code, stdout: expect.stringMatching(text) });
  expect(await db(['status'], missingDatabase())).toMatchObject(says(1, /does not exist.*perdure db init/));
  expect(await db(['status'], url)).toMatchObject(says(1, /has no schema yet/));
  expect(await db(['migrate'], url)).toMatchObject(says(0, /now has 0001_initial/));
  expect(await db(['status'], url)).toMatchObject(says(0, /is up to date\.\n {2}Commits wait for no standby/));

  await query(url, "insert into perdure.migrations (name, checksum) values ('9999_later', '')");
  expect(await db(['migrate'], url)).toMatchObject({ code: 1, stderr: expect.stringContaining('Upgrade this one') });

  await query(url, 'delete from perdure.migrations');
  expect(await db(['status'], url)).toMatchObject(says(1, /lacks 0001_initial.*db migrate\n/));
  expect(await db(['migrate', '--print-sql'], url)).toMatchObject(
    says(0, /CREATE TABLE.*-- The tracking .* up to date/s),
  );
});

test('a backup made under load restores to its moment, with every application stopped', async () => {
  const [home, backup] = [newFolder(), join(newFolder(), 'backup')];
  const inHome = (...args) => runCommand(['db', ...args], { PERDURE_HOME: home });
  let server = await startEmbedded(home);
  onTestFinished(async () => {
    await server.stop();
    for (const folder of [realpathSync(join(home, 'postgres')), backup]) rmSync(folder, { recursive: true });
  });

  const before = await jobFarm({}, server.urls.persistence);
  const host = await before.host('web-1');
  await host.start('paying', { kind: 'gated', text: 'from before' });
  await before.sql("insert into perdure.settings (scope, name, value) values ('app:test/jobs', 'running', 'true')");
  let isBackedUp = false;
  const load = (async () => {
    while (!isBackedUp) await host.start(randomUUID(), { kind: 'unrecorded' });
  })();
  expect(await inHome('backup', backup)).toMatchObject({ code: 0, stderr: '' });
  isBackedUp = true;
  await load;
  await host.start('later');

  expect((await inHome('restore', backup)).stderr).toContain('already running');
  await host.stop('SIGKILL');
  await server.stop();
  expect((await inHome('restore', home)).stderr).toContain('not a whole backup');
  const { stdout } = await inHome('restore', backup, '--stopped');
  expect(readFileSync(join(/from before is in (\S+)\./.exec(stdout)[1], 'data/PG_VERSION'), 'utf8')).toBe('18\n');

  server = await startEmbedded(home);
  const after = await jobFarm({}, server.urls.persistence);
  after.openGate();
  await after.sql('delete from perdure.processes');
  const restored = await after.host('web-1');
  expect((await restored.finish('paying')).body.code).toBe('application-stopped');
  expect([await after.row('later'), after.runsOf('paying')]).toEqual([undefined, []]);

  await after.sql('delete from perdure.settings; update perdure.farm set revision = revision + 1');
  await after.reaches('paying', 'idle');
  expect((await restored.finish('paying')).body).toEqual({ text: 'from before' });
});
