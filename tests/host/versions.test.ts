import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { LAB, startFarm } from '../support/farm.ts';
import { NO_KEEP_ALIVE } from '../support/no-keep-alive.ts';
import { runCommand } from '../support/processes.ts';

const farm = await startFarm({ config: LAB });
const { api } = farm;
const order = (operation, id) =>
  farm.host.call(`lab/${farm.variables.LAB_SHOP ?? 'shop'}/Order/${operation}`, { id }, NO_KEEP_ALIVE);
const deploy = (changes) => {
  Object.assign(farm.variables, changes);
  return farm.restartHost('SIGTERM');
};
const [old, moving, ...many] = await Promise.all(['old', 'moving', 'a', 'b', 'c'].map((id) => order('Place', id)));

test('a version that was edited under its instances is refused by check and at start, with what changed and what to do', async () => {
  const variables = { ...farm.variables, LAB_ORDERS: 'edited' };
  const [checked, started] = await Promise.all(
    ['check', 'host'].map((command) => runCommand([command, '--config', LAB], variables)),
  );
  expect([checked.code, started.code]).toEqual([1, 1]);
  expect(started.stderr).toBe(checked.stderr);
  for (const line of [
    '5 of its unfinished instances no longer fit',
    'removed the activity "Give up"',
    'added the activity "Expire"',
    'as version 2',
  ]) {
    expect(checked.stderr).toContain(line);
  }
  expect((await runCommand(['check', '--config', LAB], farm.variables)).code).toBe(0);
});

test('check fails for a config that has dropped their version', async () => {
  const { code, stderr } = await runCommand(['check', '--config', LAB], { ...farm.variables, LAB_ORDERS: 'second' });
  expect([code, stderr]).toEqual([1, expect.stringContaining('Version 1 of Order has 5 idle instances')]);
});

test('a host without their version answers 503, and the dashboard shows the instances that no host can run', async () => {
  await deploy({ LAB_ORDERS: 'second' });
  expect((await order('Ship', 'old')).body.code).toBe('version-unavailable');
  expect((await api.get('/dashboard')).attention.stranded).toEqual([{ service: 'Order', version: 1, count: 5 }]);
});

test('new instances take the newest version or the one rolled back to, and old ones finish on theirs, also after a move', async () => {
  await deploy({ LAB_ORDERS: 'both', LAB_SHOP: 'store' });
  expect((await order('Place', 'new')).body).toEqual({ version: 3 });
  await farm.configure('service:lab/store/Order', { currentVersion: 2 });
  expect((await order('Place', 'rolled back')).body).toEqual({ version: 2 });
  expect(await order('Ship', 'old')).toMatchObject({ body: { version: 1 }, instance: old.instance });
  expect((await api.get('/instances?scope=app:lab/store')).total).toBe(7);
});

test('an instance migrates where its waits still exist, after a dry run that changes nothing', async () => {
  const migrate = (version, dryRun) => api.raw('POST', `/instances/${moving.instance}/migrate`, { version, dryRun });
  expect((await migrate(3, true)).body.obstacles).toEqual(['"Give up" is under way, but is gone or has another name.']);
  expect((await migrate(3, false)).status).toBe(409);
  expect((await migrate(2, true)).body.obstacles).toEqual([]);
  const before = await api.get(`/instances/${moving.instance}`);
  expect(before.version).toBe(1);

  await migrate(2, false);
  expect(await api.get(`/instances/${moving.instance}`)).toMatchObject({
    version: 2,
    status: 'idle',
    dueAt: before.dueAt,
  });
  expect((await order('Ship', 'moving')).body).toEqual({ version: 2 });
});

test('a bulk migration moves what it can, and says why it skips the rest', async () => {
  const outcome = await farm.bulk({
    command: 'migrate',
    version: 2,
    filter: { scope: 'app:lab/store', status: 'idle' },
  });
  expect(outcome).toMatchObject({ matched: 5, done: many.length, skipped: 2, failed: 0 });
  expect(outcome.leftovers.map(({ reason }) => reason).sort()).toEqual([
    '"Expire" is under way, but is gone or has another name.',
    'It is already on version 2.',
  ]);
});

test("the file store's instances show in the console, take commands, and outlive their host", async () => {
  await farm.restartHost('SIGTERM', resolve('examples/file-store/perdure.config.ts'));
  const report = await farm.submit();
  await api.post(`/instances/${report.instance}/suspend`);
  await farm.restartHost('SIGTERM', resolve('examples/file-store/perdure.config.ts'));

  expect((await api.get('/instances?scope=site:acme')).items).toMatchObject([
    { id: report.instance, status: 'suspended', storage: 'host' },
  ]);
  expect((await api.get('/dashboard')).keptByHosts.suspended).toBe(1);
  await api.post(`/instances/${report.instance}/resume`);
  expect((await report.decide()).status).toBe(200);
  await expect
    .poll(async () => (await api.get(`/events?instance=${report.instance}&type=instance.completed`)).items)
    .toHaveLength(1);
});
