import { execFile } from 'node:child_process';
import { chownSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Cluster } from '../../examples/farm/cluster.ts';
import { sparePort, UNPRIVILEGED } from '../../examples/farm/daemon.ts';
import { Database } from '../../lib/db/database.ts';
import { newCertificate } from '../support/certificate.ts';
import { query } from '../support/database.ts';
import { eventually } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { runCommand } from '../support/processes.ts';
import { listen } from '../support/servers.ts';

const PASSWORD = 'a#b?c:d&e';
const IS_ENCRYPTED = 'select ssl::text from pg_stat_ssl where pid = pg_backend_pid()';
const folder = newFolder();
const cluster = new Cluster(folder);
// Both name 127.0.0.1, and not localhost.
const [ours, other] = [newCertificate(), newCertificate()];
const at = (servers, parameters = '', user = 'anyhow') =>
  `postgres://${user}:${PASSWORD}@${servers}/postgres?${parameters}`;
const primary = () => `127.0.0.1:${cluster.primary.port}`;
const standby = () => `127.0.0.1:${cluster.standby.port}`;

// The primary has TLS, and the standby has none.
beforeAll(async () => {
  vi.stubEnv('HOME', folder);
  await cluster.start();
  for (const user of ['anyhow', 'encrypted', 'plain', 'unbound'])
    await cluster.query(`create role ${user} login password '${PASSWORD}'`);
  const data = join(folder, `postgres-${cluster.primary.port}`);
  const rules = ['hostnossl all encrypted all reject', 'hostssl all plain all reject', 'host all unbound all password'];
  const hba = `${rules.join('\n')}\n${readFileSync(join(data, 'pg_hba.conf'))}`;
  for (const [name, content] of Object.entries({
    'server.key': ours.key,
    'server.crt': ours.cert,
    'pg_hba.conf': hba,
  })) {
    writeFileSync(join(data, name), content, { mode: 0o600 });
    if (UNPRIVILEGED) chownSync(join(data, name), UNPRIVILEGED.uid, UNPRIVILEGED.gid);
  }
  await cluster.query('alter system set ssl = on');
  await cluster.query('select pg_reload_conf()');
  await eventually(() => cluster.query('show ssl'), [{ ssl: 'on' }]);
  await vi.waitFor(() => query(at(standby(), '', 'unbound'), 'select'), 15_000);
});
afterAll(() => cluster.stop().then(() => rmSync(folder, { recursive: true })));

const inPerdure = (url) =>
  query(url, IS_ENCRYPTED).then(
    ([{ ssl }]) => ssl,
    () => 'refused',
  );
const inPsql = (url) =>
  new Promise((resolve) => {
    execFile('psql', ['-XAtwc', IS_ENCRYPTED, url], (error, stdout) => resolve(error ? 'refused' : stdout.trim()));
  });

test('an address connects, encrypts and is refused just as in psql', async () => {
  const misnamed = `localhost:${cluster.primary.port}`;
  const cases = [
    [at(primary(), 'sslmode=disable'), 'false'],
    [at(primary(), 'sslmode=allow'), 'false'],
    [at(primary(), 'sslmode=allow', 'encrypted'), 'true'],
    [at(primary(), '', 'encrypted'), 'true'],
    [at(primary(), 'sslmode=prefer'), 'true'],
    [at(primary(), 'sslmode=prefer', 'plain'), 'false'],
    [at(standby(), 'sslmode=prefer'), 'false'],
    [at(primary(), 'sslmode=require'), 'true'],
    [at(standby(), 'sslmode=require'), 'refused'],
    [at(primary(), 'sslmode=require', 'plain'), 'refused'],
    [at(primary(), `sslmode=require&sslrootcert=${other.file}`), 'refused'],
    [at(misnamed, `sslmode=require&sslrootcert=${ours.file}`), 'true'],
    [at(misnamed, `sslmode=verify-ca&sslrootcert=${ours.file}`), 'true'],
    [at(primary(), `sslmode=verify-ca&sslrootcert=${other.file}`), 'refused'],
    [at(primary(), 'sslmode=verify-ca'), 'refused'],
    [at(primary(), 'sslmode=verify-full'), 'refused'],
    [at(primary(), `sslmode=verify-full&sslrootcert=${ours.file}`), 'true'],
    [at(misnamed, `sslmode=verify-full&sslrootcert=${ours.file}`), 'refused'],
    [at(misnamed, `sslmode=verify-full&sslrootcert=${ours.file}&hostaddr=127.0.0.1`), 'refused'],
    [at(primary(), 'sslmode=require&channel_binding=require'), 'true'],
    [at(primary(), 'sslmode=disable&channel_binding=require'), 'refused'],
    [at(primary(), 'sslmode=require&channel_binding=require', 'unbound'), 'refused'],
    [at(standby(), 'target_session_attrs=read-write'), 'refused'],
    [at(`${standby()},${primary()}`, 'sslmode=prefer&target_session_attrs=primary'), 'true'],
    [
      `host=127.0.0.1 port=${cluster.primary.port} user=anyhow password='${PASSWORD}' dbname=postgres sslmode=require`,
      'true',
    ],
  ];
  for (const [url, outcome] of cases)
    expect(await Promise.all([inPerdure(url), inPsql(url)]), url).toEqual([outcome, outcome]);
});

test("sslrootcert=system verifies against the system's authorities", async () => {
  const url = at(primary(), 'sslrootcert=system');
  await expect(query(url, 'select')).rejects.toThrow(/self.signed certificate/);
  vi.stubEnv('SSL_CERT_FILE', ours.file);
  expect(await inPerdure(url)).toBe('true');
  await expect(query(url.replace('127.0.0.1', 'localhost'), 'select')).rejects.toThrow('does not match');
});

test('among several hosts, those that are dead, silent or read-only are passed over', async () => {
  const silent = createServer((socket) => socket.resume());
  const [dead, mute] = [`127.0.0.1:${await sparePort()}`, `127.0.0.1:${await listen(silent)}`];

  const database = new Database('persistence', at([dead, mute, standby(), primary()], 'connect_timeout=2'));
  onTestFinished(() => database.close());
  const answers = await Promise.all(Array.from({ length: 6 }, () => database.sql('select inet_server_port() as port')));
  expect(answers.flat()).toEqual(Array(6).fill({ port: cluster.primary.port }));

  await expect(query(at([dead, standby()]), 'select')).rejects.toThrow(
    `(${dead}: connect ECONNREFUSED ${dead}; ${standby()}: it takes no writes)`,
  );
  await expect(query(at([dead, primary()], 'password=wrong'), 'select')).rejects.toThrow('password authentication');
  await expect(query(at(primary(), 'sslrootcert=/missing.pem'), 'select')).rejects.toThrow('/missing.pem');
});

test('a command warns in one line of a mode that does not verify, and prints no password', async () => {
  await cluster.query('alter role anyhow createdb');
  const url = at([standby(), primary()], 'sslmode=require').replace('/postgres?', '/fresh?');
  const { code, stdout, stderr } = await runCommand(['db', 'init', '--url', url]);
  expect(code).toBe(0);
  expect(stderr).toMatch(/^For the database at \S+, sslmode=require does not check who the server is\..*\n$/);
  expect(stdout).toContain(`PERDURE_DATABASE_URL=${url.replace(PASSWORD, 'PASSWORD')}\n`);
  expect(stdout).not.toContain(PASSWORD);
});
