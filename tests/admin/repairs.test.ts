import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { startFarm } from '../support/farm.ts';
import { AT_A_TERMINAL, launch, launchHost } from '../support/processes.ts';

const CONFIG = resolve('tests/fixtures/repairs.config.ts');
const farm = await startFarm({ config: CONFIG });
const [operator, observer] = await Promise.all(
  ['operator', 'observer'].map((role) => farm.apiAs(role, 'app:bank/loans')),
);
const call = (operation, body, host = farm.host) => host.call(`bank/loans/Loan/${operation}`, body);
const shown = (id) => farm.api.get(`/instances/${id}`);

async function apply(id, isStuck = false) {
  const { instance } = await call('Apply', { id, isStuck });
  await farm.reaches(instance, isStuck ? 'suspended' : 'idle');
  return instance;
}

test('a skip needs a reason, happens once when two ask for it, and is audited without its secrets', async () => {
  const id = await apply('skipped', true);
  const skip = (more) => operator.raw('POST', `/instances/${id}/skip`, { activity: 'Pay', ...more });
  expect((await skip({})).body.detail).toContain('Say why');
  const input = { reason: 'Paid by hand', variables: { receipt: 'T-1042', code: 'hush-4711' } };
  const answers = await Promise.all([skip(input), skip(input)]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);

  await farm.reaches(id, 'idle');
  expect((await shown(id)).variables).toMatchObject({ receipt: 'T-1042', rates: 1 });
  const entries = (await farm.api.get(`/audit?action=instance.skip&target=${id}`)).items;
  expect(entries.map(({ after }) => after?.activity)).toContain('Pay');
  for (const typed of [id.slice(-12), id.toUpperCase()])
    expect((await farm.api.get(`/audit?action=instance.skip&target=${typed}`)).items).toEqual(entries);
  expect(JSON.stringify([answers, entries])).not.toContain('hush');
  await farm.shipped();
  const seen = await Promise.all([observer.get('/audit'), observer.get(`/events?instance=${id}`)]);
  expect(JSON.stringify(seen)).toContain('Paid by hand');
  expect(JSON.stringify(seen)).not.toMatch(/T-1042|hush/);
});

test('the command line skips an activity of one instance, or of all that match, with the variables that it is given', async () => {
  const [one, ...others] = await Promise.all(['one', 'second', 'third'].map((id) => apply(id, true)));
  const skip = (...words) => farm.cli(['instances', 'skip', '--at', 'Pay', '--reason', 'Paid by hand', ...words]);
  const [refused, tried] = await Promise.all([skip(one, '--set', 'receipt=1042', '--yes'), skip(one, '--dry-run')]);
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Cannot skip the instance.*receipt/),
  });
  expect(tried).toMatchObject({
    code: 0,
    stdout: 'Runs that it skips  1\nDry run: this would skip 1 instance.\n',
  });
  expect((await shown(one)).status).toBe('suspended');

  expect((await skip(one, '--set', 'receipt="T-1"', '--set', 'rates=7', '--yes')).code).toBe(0);
  await expect.poll(() => shown(one)).toMatchObject({ status: 'idle', variables: { receipt: 'T-1', rates: 7 } });
  expect(await skip('--status', 'suspended', '--set', 'receipt="T-2"', '--yes')).toMatchObject({
    code: 0,
    stdout: '2 matched: 2 done, 0 skipped, 0 failed.\n',
  });
  for (const id of others)
    await expect.poll(() => shown(id)).toMatchObject({ status: 'idle', variables: { receipt: 'T-2', rates: 1 } });
});

test('a move says what it will do, and then does that', async () => {
  const id = await apply('moved');
  await operator.post(`/instances/${id}/suspend`);
  const { updatedAt } = await shown(id);
  const to = 'Compute the rate';
  expect(await operator.post(`/instances/${id}/move`, { to, dryRun: true })).toMatchObject({
    cancels: ['Sign', 'Wait 30 days'],
    cleansUp: ['Recall the letter'],
    runsAgain: [to, 'Pay', 'Sign', 'Wait 30 days'],
    passesOver: [],
  });
  expect(await shown(id)).toMatchObject({ status: 'suspended', updatedAt, variables: { rates: 1 } });

  const { stdout, code } = await farm.cli(['instances', 'move', id, '--to', to, '--reason', 'Wrong rate', '--yes']);
  expect([code, stdout]).toEqual([0, expect.stringContaining('Recall the letter')]);
  await expect.poll(() => shown(id)).toMatchObject({ status: 'idle', variables: { rates: 2 } });
});

test('the command line does not move an instance that has changed while it asked', async () => {
  const id = await apply('changed', true);
  const words = ['instances', 'move', id, '--to', 'Compute the rate', '--reason', 'Wrong rate'];
  const command = launch(words, { ...farm.variables, ...AT_A_TERMINAL }, { input: null });
  await command.printed(/(Runs again)/);
  await farm.api.patch(`/instances/${id}/variables`, { changes: { rates: 5 } });
  command.type('y\n');

  expect([await command.ended, command.stderr]).toEqual([1, expect.stringContaining('has changed since you looked')]);
  await farm.api.post(`/instances/${id}/terminate`);
});

test('a bulk dry run tries each instance and changes none, and the real one skips those that do not stand there', async () => {
  const ids = await Promise.all([apply('a', true), apply('b', true), apply('c')]);
  const variables = { receipt: 'B-7', code: 'hush-12' };
  const input = { command: 'skip', activity: 'Pay', variables, reason: 'Paid by hand', filter: { ids: ids.join() } };
  const statuses = async () => (await Promise.all(ids.map(shown))).map(({ status }) => status);
  const outcome = { matched: 3, done: 2, leftovers: [{ reason: expect.stringContaining('has not failed at "Pay"') }] };
  expect(await farm.bulk({ ...input, dryRun: true })).toMatchObject(outcome);
  expect(await statuses()).toEqual(['suspended', 'suspended', 'idle']);
  expect(await farm.bulk(input)).toMatchObject(outcome);
  await expect.poll(statuses).toEqual(['idle', 'idle', 'idle']);
  const [entry, trial] = (await farm.api.get('/audit?action=bulk.skip')).items;
  expect([entry.action, trial.action]).toEqual(['bulk.skip', 'bulk.skip.dry-run']);
  const [, real, tried] = (await farm.cli(['bulk', 'list'])).stdout.split('\n');
  expect([real, tried].map((line) => line.includes('dry run: skip'))).toEqual([false, true]);
  expect(entry.after.variables).toEqual({ receipt: 'B-7', code: '••••••' });
  expect(JSON.stringify(await Promise.all([observer.get('/audit'), observer.get('/bulk')]))).not.toMatch(/B-7|hush/);
});

test('a repair goes to a host that runs, though a killed one has the later lease', async () => {
  const id = await apply('orphaned', true);
  const doomed = await launchHost({ ...farm.variables, PERDURE_SERVER: 'web-0' }, CONFIG);
  await doomed.stop('SIGKILL');
  await farm.sql("update perdure.processes set lease_until = now() + interval '1 hour' where server = 'web-0'");

  await operator.post(`/instances/${id}/skip`, { activity: 'Pay', reason: 'Paid by hand' });
  await farm.reaches(id, 'idle');
  await farm.sql("delete from perdure.processes where server = 'web-0'");
});

test('in a rolling deploy the old host answers 503 for what only the new one takes, and a renamed secret stays masked', async () => {
  const waiting = await apply('waiting');
  await call('Identify', { id: 'waiting', ssn: 'hush-123' });
  const next = await launchHost({ ...farm.variables, PERDURE_SERVER: 'web-2', LOANS: 'next' }, CONFIG);

  const statusOf = async (...parameters) => (await call(...parameters)).status;
  await expect.poll(() => statusOf('Withdraw', { id: 'waiting' })).toBe(503);
  expect(await statusOf('Apply', { id: 'boat', kind: 'boat' })).toBe(503);
  expect(await statusOf('Apply', { id: 'plane', kind: 'plane' })).toBe(400);
  expect(await statusOf('Fly', { id: 'waiting' })).toBe(404);
  expect((await operator.get(`/instances/${waiting}/messages`)).items[0].request.ssn).toBe('••••••');

  // Only one of the hosts has both versions.
  const migration = await farm.bulk({ command: 'migrate', version: 2, filter: { ids: waiting } });
  expect(migration).toMatchObject({ done: 1 });
  await expect.poll(() => statusOf('Withdraw', { id: 'waiting' }, next)).toBe(202);
});

test('erasing an instance also clears what the audit log says of its refused edits', async () => {
  const id = await apply('erased', true);
  const { body } = await farm.api.raw('PATCH', `/instances/${id}/variables`, { changes: { toString: 'x' } });
  expect(body.detail).toBe('There is no variable "toString".');
  const audited = async () => JSON.stringify(await farm.api.get(`/audit?target=${id}`));
  expect(await audited()).toContain('toString');

  await farm.api.post(`/instances/${id}/terminate`);
  await farm.api.post(`/instances/${id}/erase`);
  expect(await audited()).not.toContain('toString');
});

test('a time needs no seconds', async () => {
  const id = await apply('timed');
  const found = async (query) => (await farm.api.get(`/instances?key=timed&${query}`)).items.map((item) => item.id);
  expect(await found('createdFrom=2020-01-31T09:00%2B01:00')).toEqual([id]);
  expect(await found('createdTo=2020-01-31T09:00Z')).toEqual([]);
});
