import { expect, test } from 'vitest';
import { consoleClient, PASSWORD, signedInClient } from '../support/console-client.ts';
import { inParallel, startFarm } from '../support/farm.ts';
import { adminApi, launchConsole } from '../support/processes.ts';

const farm = await startFarm();
const { api } = farm;
const newClient = () => consoleClient(farm.console.url);

test('the first-run link creates one administrator, once, with a password that is stored only as a slow salted hash', async () => {
  const client = newClient();
  expect((await client.follow(farm.console.firstRunLink, 'Admin', 'short')).problem.message).toMatch(
    /at least 10 characters/,
  );
  const outcomes = await Promise.all(['Admin', 'Admin'].map((name) => client.follow(farm.console.firstRunLink, name)));
  expect(outcomes.map(({ value, problem }) => value?.name ?? problem.code).sort()).toEqual(['admin', 'not-allowed']);

  expect(await client.signIn('admin', 'another password')).toBe('CredentialsSignin');
  expect(await client.signIn(' ADMIN ')).toBeNull();
  expect(await farm.sql('select password_hash as hash from perdure.users')).toEqual([
    { hash: expect.stringMatching(/^scrypt\$32768\$8\$3\$[\w-]{22}\$/) },
  ]);
  expect((await api.get('/audit?action=sign-in')).items).toMatchObject([
    { actor: 'admin', action: 'sign-in' },
    { actor: 'admin', action: 'sign-in.failed' },
  ]);
});

test('the last administrator cannot be removed, disabled or demoted', async () => {
  const attempts = [
    api.raw('DELETE', '/users/admin'),
    api.raw('PATCH', '/users/admin', { disabled: true }),
    api.raw('PUT', '/users/admin/role', { role: 'observer' }),
  ];
  for (const { body } of await Promise.all(attempts))
    expect(body).toMatchObject({ status: 409, detail: expect.stringContaining('last administrator') });
});

test('a session holds on a second console, and disabling its user ends it on both at once', async () => {
  const client = await signedInClient(farm, 'temp', 'operator');
  const second = await launchConsole(farm.variables);
  const atSecond = async () => (await client.request(`${second.url}/api/v1/me`)).status;
  expect(await atSecond()).toBe(200);

  await api.patch('/users/temp', { disabled: true });
  expect([await client.isSignedIn(), await atSecond(), await client.signIn('temp')]).toEqual([
    false,
    401,
    'CredentialsSignin',
  ]);
  await api.patch('/users/temp', { disabled: false });
  expect(await client.isSignedIn()).toBe(false);
});

test('changing a password takes the current one, and ends the sessions', async () => {
  const client = await signedInClient(farm, 'changer', 'observer');
  const change = (current) => client.action('perform', 'changePassword', { current, password: 'a new and better one' });
  expect((await change('a guess')).problem.message).toBe('The current password is wrong.');
  await change(PASSWORD);
  expect([await client.isSignedIn(), await client.signIn('changer', 'a new and better one')]).toEqual([false, null]);
});

test('guessing is throttled, also in parallel, and the command line is the way back in', async () => {
  const errors = await inParallel(13, () => newClient().signIn('admin', 'a guess'));
  expect(errors.filter((error) => error === 'CredentialsSignin').length).toBeLessThanOrEqual(11);
  const client = newClient();
  expect(await client.signIn('admin')).toMatch(/Too many wrong passwords/);

  await client.follow((await farm.cli(['users', 'recover', 'admin'])).stdout, 'admin', 'recovered at last');
  expect(await client.signIn('admin', 'recovered at last')).toBeNull();
});

test('a token is stored only as a hash, and stops working when it expires or is revoked', async () => {
  const [brief, revoked] = await Promise.all(
    [{ expiresIn: '2s' }, {}].map((more) => api.post('/tokens', { name: 'script', role: 'observer', ...more })),
  );
  const statusOf = async ({ token }) => (await adminApi(farm.console.url, token).raw('GET', '/me')).status;
  expect([await statusOf(brief), await statusOf(revoked)]).toEqual([200, 200]);
  expect(JSON.stringify([await farm.sql('select * from perdure.tokens'), await api.get('/audit')])).not.toContain(
    brief.token,
  );

  await api.delete(`/tokens/${revoked.id}`);
  expect(await statusOf(revoked)).toBe(401);
  await expect.poll(() => statusOf(brief)).toBe(401);
});

test('the audit log has the before and after, and can be searched and exported', async () => {
  await api.patch('/settings?scope=site:acme', { idleUnload: '1,5 min', reason: '100% of memory' });
  const expected = {
    scope: 'site:acme',
    action: 'settings.change',
    before: { idleUnload: null },
    after: { idleUnload: '90s' },
  };
  expect((await api.get(`/audit?text=${encodeURIComponent('0% OF')}`)).items).toMatchObject([expected]);
  expect((await api.get('/audit?scope=app:acme/hr')).items).toEqual([]);
  expect((await api.get('/audit/export?format=jsonl')).trim().split('\n')).toHaveLength(
    (await farm.all('/audit?limit=7')).length,
  );
});
