import { execFileSync } from 'node:child_process';
import { chownSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Cluster } from '../../examples/farm/cluster.ts';
import { UNPRIVILEGED } from '../../examples/farm/daemon.ts';
import { startFarm } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { runCommand } from '../support/processes.ts';

function certificateIn(folder, name) {
  const [key, certificate] = [join(folder, `${name}.key`), join(folder, `${name}.pem`)];
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost'];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', key, '-out', certificate],
    {
      stdio: 'ignore',
    },
  );
  if (UNPRIVILEGED) chownSync(key, UNPRIVILEGED.uid, UNPRIVILEGED.gid);
  return { key, certificate };
}

test('host and console reach the database over TLS, and refuse a server that their authority does not vouch for', async () => {
  const folder = newFolder();
  const cluster = new Cluster(folder);
  onTestFinished(() => cluster.stop().then(() => rmSync(folder, { recursive: true })));
  await cluster.start();
  const [ours, other] = [certificateIn(folder, 'ours'), certificateIn(folder, 'other')];
  for (const setting of [`ssl_cert_file = '${ours.certificate}'`, `ssl_key_file = '${ours.key}'`, 'ssl = on'])
    await cluster.query(`alter system set ${setting}`);
  await cluster.query('select pg_reload_conf()');
  await expect.poll(() => cluster.query('show ssl')).toEqual([{ ssl: 'on' }]);

  const trusting = ({ certificate }) => ({
    PERDURE_DATABASE_URL: `${cluster.url().replace('127.0.0.1', 'localhost')}?sslmode=verify-full&sslrootcert=${certificate}`,
  });
  expect(await runCommand(['db', 'status'], trusting(other))).toMatchObject({ code: 1 });
  expect((await runCommand(['host', '--config', 'examples/perdure.config.ts'], trusting(other))).stderr).toMatch(
    /certificate/,
  );

  const farm = await startFarm({ variables: trusting(ours) });
  const report = await farm.submit();
  await report.decide();
  await farm.reaches(report.instance, 'completed');
  expect(
    await cluster.query(
      "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = 'perdure'",
    ),
  ).toEqual([{ ssl: true }]);
  await Promise.all([farm.host.stop(), farm.console.stop()]);
});
