import { chownSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Cluster } from '../../examples/farm/cluster.ts';
import { UNPRIVILEGED } from '../../examples/farm/daemon.ts';
import { newCertificate } from '../support/certificate.ts';
import { startFarm } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { runCommand } from '../support/processes.ts';

test('host and console reach the database over TLS, and refuse a server that their authority does not vouch for', async () => {
  const folder = newFolder();
  const cluster = new Cluster(folder);
  onTestFinished(() => cluster.stop().then(() => rmSync(folder, { recursive: true })));
  await cluster.start();
  const [ours, other] = [newCertificate('localhost'), newCertificate('localhost')];
  for (const [setting, content] of Object.entries({ ssl_cert_file: ours.cert, ssl_key_file: ours.key })) {
    const file = join(folder, setting);
    writeFileSync(file, content, { mode: 0o600 });
    if (UNPRIVILEGED) chownSync(file, UNPRIVILEGED.uid, UNPRIVILEGED.gid);
    await cluster.query(`alter system set ${setting} = '${file}'`);
  }
  await cluster.query('alter system set ssl = on');
  await cluster.query('select pg_reload_conf()');
  await expect.poll(() => cluster.query('show ssl')).toEqual([{ ssl: 'on' }]);

  const trusting = ({ file }) => ({
    PERDURE_DATABASE_URL: `${cluster.url().replace('127.0.0.1', 'localhost')}?sslmode=verify-full&sslrootcert=${file}`,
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
