import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Cluster } from '../../examples/farm/cluster.ts';
import { connect, Database, disconnect } from '../../lib/db/database.ts';
import { TimedIds } from '../../lib/db/ids.ts';
import { prepareSchema } from '../../lib/db/migrations.ts';
import { doShift } from '../../lib/duties/duty.ts';
import { shipping } from '../../lib/duties/shipping.ts';
import { OpenTransaction } from '../../lib/host/transactions/open-transaction.ts';
import { appendToOutbox } from '../../lib/persistence/postgres/outbox.ts';
import { writeLine } from '../../lib/tracking/entry.ts';
import { createDatabase } from '../support/database.ts';
import { newFolder } from '../support/folders.ts';
import { startRig } from './faults/rig.ts';

test('while the standby is away nothing is acknowledged, and what was in doubt goes on when it is back', async () => {
  const { send, admin, hosts, cluster, stop } = await startRig();
  onTestFinished(() => stop());
  const submit = (host, name, headers = {}) =>
    send(host.port, 'POST', '/test/shop/Order/Submit', { name, pause: 0 }, headers);
  const stored = () =>
    cluster.query(`
      select promoted ->> 'name' as name, status, claim, suspension
      from perdure.instances where service like '%Order' order by 1`);
  const idle = (name) => ({ name, status: 'idle', claim: null, suspension: null });

  await cluster.standby.stop('SIGINT');
  const keyed = { 'idempotency-key': 'once' };
  const answers = await Promise.all([submit(hosts[0], 'keyed', keyed), submit(hosts[1], 'plain')]);
  expect(answers).toMatchObject(Array(2).fill({ status: 503, body: { code: 'store-unavailable' } }));

  await cluster.standby.start();
  await expect.poll(stored).toEqual([idle('keyed'), idle('plain')]);
  const { id } = (await submit(hosts[2], 'keyed', keyed)).body;
  expect(await stored()).toHaveLength(2);

  // The console's commits go through Prisma. One whose wait is cancelled is not acknowledged either, so it is sent again.
  const commits = async () =>
    (await cluster.query("select from perdure.audit where action = 'instance.suspend'")).length;
  await cluster.standby.stop('SIGINT');
  const suspended = admin('POST', `/instances/${id}/suspend`, {});
  await expect
    .poll(() =>
      cluster.query("select pg_cancel_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'").then(commits),
    )
    .toBeGreaterThan(1);
  await cluster.standby.start();
  expect((await suspended).status).toBe(200);
});

test("through PgBouncer, times are right whatever the server's zone", async () => {
  const { send, admin, hosts, cluster, pooler, stop } = await startRig();
  onTestFinished(() => stop());
  expect(await cluster.query('show timezone', [], pooler.port)).toEqual([{ TimeZone: 'Asia/Tokyo' }]);

  const before = Date.now();
  const { id } = (await send(hosts[2].port, 'POST', '/test/shop/Order/Submit', { name: 'pooled', pause: 0 })).body;
  const { createdAt, updatedAt } = (await admin('GET', `/instances/${id}`)).body;
  for (const time of [createdAt, updatedAt]) expect(Math.abs(Date.parse(time) - before)).toBeLessThan(600_000);
});

test('a transaction step that reaches a standby is not blamed for it', async () => {
  const folder = newFolder();
  const cluster = new Cluster(folder);
  onTestFinished(() => cluster.stop().then(() => rmSync(folder, { recursive: true })));
  await cluster.start();
  const standby = new Database('persistence', cluster.url(cluster.standby.port));
  onTestFinished(() => standby.close());

  const transaction = new OpenTransaction(await standby.lend(), () => {});
  const begun = transaction.beginStep(1000).finally(() => transaction.rollBack());
  await expect(begun).rejects.toThrow(/cannot be reached.*read-only, as a standby is/);
});

test('records are not shipped while a failover could still undo their commit', async () => {
  const folder = newFolder();
  const cluster = new Cluster(folder);
  onTestFinished(() => cluster.stop().then(() => rmSync(folder, { recursive: true })));
  await cluster.start();
  const databases = connect({ persistence: cluster.url(), tracking: await createDatabase() });
  const { persistence, tracking } = databases;
  const duty = shipping();
  await prepareSchema(persistence, { upgrade: false });
  await persistence.sql('insert into perdure.duties (duty) values ($1)', [duty.name]);

  await cluster.standby.stop('SIGINT');
  const at = Date.now();
  const entry = { id: new TimedIds().next(at), service: 'Order', server: 'web-1', instanceId: randomUUID() };
  await persistence.transaction(async (sql) => {
    await sql('set local synchronous_commit = local');
    await appendToOutbox(sql, [writeLine({ ...entry, records: [{ type: 'instance.started', at }] })]);
  });
  const shipped = doShift(duty, databases);
  await expect.poll(() => cluster.query("select from pg_stat_activity where wait_event = 'SyncRep'")).toHaveLength(1);
  expect(await tracking.sql('select id from perdure_tracking.entries')).toEqual([]);

  await cluster.standby.start();
  await shipped;
  expect(await tracking.sql('select id from perdure_tracking.entries')).toEqual([{ id: entry.id }]);
  await disconnect(databases);
});
