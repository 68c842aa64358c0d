import { afterAll, expect, test } from 'vitest';
import { signInWithProvider } from '../../lib/admin/access/provider-sign-in.ts';
import { createToken } from '../../lib/admin/access/tokens.ts';
import { findSession } from '../../lib/admin/access/user-sessions.ts';
import { openFarm } from '../../lib/admin/core/farm.ts';
import { Session } from '../../lib/admin/core/session.ts';
import { takeTask } from '../../lib/admin/tasks/assignment.ts';
import { listTasks } from '../../lib/admin/tasks/tasks.ts';
import { disconnect } from '../../lib/db/database.ts';
import { consoleClient, PASSWORD, signedInClient } from '../support/console-client.ts';
import { inParallel, startFarm } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { adminApi, launchConsole, runCommand } from '../support/processes.ts';

const farm = await startFarm();
const { api } = farm;
const newClient = () => consoleClient(farm.console.url);

const url = farm.variables.PERDURE_DATABASE_URL;
const databases = openFarm({ persistence: url, tracking: url }, newFolder());
afterAll(() => disconnect(databases));

/** Does what the console does when the provider has vouched for someone. The browser tests have a real provider. */
async function providerSession(name, { groups = [], grants = [] }) {
  const identity = { subject: `https://id.example ${name}`, names: [name], groups, grants, groupsProblem: null };
  const { sessionId } = await signInWithProvider(databases, identity);
  return new Session(databases, (await findSession(databases, sessionId)).actor);
}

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

test('signing out ends every copy of that cookie, and no other session', async () => {
  const client = await signedInClient(farm, 'leaver', 'observer');
  const [copy, elsewhere] = [newClient(), newClient()];
  for (const [name, value] of client.cookies) copy.cookies.set(name, value);
  await elsewhere.signIn('leaver');
  expect(await copy.isSignedIn()).toBe(true);

  await client.signOut();
  expect([
    await copy.isSignedIn(),
    (await copy.request('/api/auth/session')).text,
    await elsewhere.isSignedIn(),
  ]).toEqual([false, '{}', true]);
});

test('a session ends 12 hours after its sign-in, however often its cookie is renewed', async () => {
  const client = await signedInClient(farm, 'stayer', 'observer');
  const age = (hours) =>
    farm.sql(
      "update perdure.sessions set expires_at = expires_at - $1 * interval '1 hour' where user_id = (select id from perdure.users where name = 'stayer')",
      [hours],
    );
  await age(11.9);
  for (const path of ['/api/auth/session', '/api/auth/session/again']) await client.request(path);
  expect(await client.isSignedIn()).toBe(true);
  await age(0.1);
  expect(await client.isSignedIn()).toBe(false);
});

test('a password link ends when the password changes, its user is disabled, or its issuer is', async () => {
  const client = await signedInClient(farm, 'linked', 'administrator');
  const opens = async ({ link }) => (await newClient().request(link)).text.includes('Choose your password');
  const reset = await api.post('/users/linked/reset');
  expect(await opens(reset)).toBe(true);
  await client.action('perform', 'changePassword', { current: PASSWORD, password: PASSWORD });
  expect([await opens(reset), (await newClient().follow(reset.link)).problem.code]).toEqual([false, 'not-allowed']);

  await client.signIn('linked');
  const { value: invited } = await client.action('perform', 'createUser', { name: 'invited', role: 'observer' });
  const second = await api.post('/users/linked/reset');
  expect([await opens(invited), await opens(second)]).toEqual([true, true]);
  await api.patch('/users/linked', { disabled: true });
  expect(await opens(invited)).toBe(false);
  await api.patch('/users/linked', { disabled: false });
  expect(await opens(second)).toBe(false);
});

test('a password link ends with the token that made it', async () => {
  const { id, token } = await api.post('/tokens', { name: 'stolen', role: 'administrator' });
  const { link } = await adminApi(farm.console.url, token).post('/users/admin/reset');
  await api.delete(`/tokens/${id}`);
  expect((await newClient().follow(link)).problem.code).toBe('not-allowed');
});

test('a token, and any that it has made, works only while the person behind it has its role', async () => {
  const client = await signedInClient(farm, 'maker', 'administrator');
  const { value: first } = await client.action('perform', 'createToken', { name: 'first', role: 'administrator' });
  const second = await adminApi(farm.console.url, first.token).post('/tokens', { name: 'second', role: 'observer' });
  const statuses = () =>
    Promise.all(
      [first, second].map(async ({ token }) => (await adminApi(farm.console.url, token).raw('GET', '/me')).status),
    );

  await api.patch('/users/maker', { disabled: true });
  expect(await statuses()).toEqual([401, 401]);
  expect((await api.get('/tokens')).items.slice(0, 2)).toMatchObject([
    { name: 'second', createdBy: 'token:first', owner: 'maker', isBlocked: true },
    { name: 'first', createdBy: 'maker', owner: 'maker', isBlocked: true },
  ]);
  await api.patch('/users/maker', { disabled: false });
  expect(await statuses()).toEqual([200, 200]);
  await api.put('/users/maker/role', { role: 'operator' });
  expect(await statuses()).toEqual([401, 200]);
  await api.delete('/users/maker');
  expect(await statuses()).toEqual([401, 401]);
});

test("the tokens of a provider's user stop 30 days after their last sign-in, and work again with the next", async () => {
  const grants = [{ role: 'administrator', scope: 'site:acme' }];
  const input = { role: 'administrator', scope: 'site:acme' };
  const first = await createToken(await providerSession('federated', { grants }), { name: 'own', ...input });
  expect((Date.parse(first.signInDueAt) - Date.now()) / 86_400_000).toBeCloseTo(30);
  const made = await runCommand('tokens create --name derived --role observer --scope site:acme'.split(' '), {
    PERDURE_HOME: newFolder(),
    PERDURE_URL: farm.console.url,
    PERDURE_TOKEN: first.token,
  });
  expect(made.stderr).toContain(`It stops at ${first.signInDueAt}, unless they sign in again.`);
  const client = await signedInClient(farm, 'local', 'administrator', 'site:acme');
  const { value: local } = await client.action('perform', 'createToken', { name: 'local', ...input });

  const ask = (token) => adminApi(farm.console.url, token).raw('GET', '/me');
  const statuses = () =>
    Promise.all([first.token, made.stdout.trim(), local.token].map(async (token) => (await ask(token)).status));
  const age = (hours) =>
    farm.sql(
      `update perdure.users set signed_in_at = signed_in_at - $1 * interval '1 hour', created_at = '2020-01-01'
       where name in ('federated', 'local')`,
      [hours],
    );
  await age(30 * 24 - 1);
  expect(await statuses()).toEqual([200, 200, 200]);
  await age(1);
  expect(await statuses()).toEqual([401, 401, 200]);
  const blockedBecause = expect.stringMatching(/federated.*has not signed in for 30 days.*once they sign in/);
  expect((await ask(first.token)).body.detail).toEqual(blockedBecause);
  expect((await api.get('/tokens')).items.slice(0, 3)).toMatchObject([
    { name: 'local', isBlocked: false, blockedBecause: null, signInDueAt: null },
    { name: 'derived', isBlocked: true, blockedBecause },
    { name: 'own', isBlocked: true, blockedBecause },
  ]);

  await providerSession('federated', { grants });
  expect(await statuses()).toEqual([200, 200, 200]);
});

test.for([
  ['payables', { groups: ['payables'] }],
  ['administrators', { grants: [{ role: 'administrator', scope: 'farm' }] }],
])('a task that was taken through the group %s goes back when the provider ends that', async ([group, claims]) => {
  const { instance } = await farm.submit();
  const [{ id }] = (await api.get(`/tasks?instance=${instance}`)).items;
  await api.post(`/tasks/${id}/reassign`, { groups: [group] });
  await takeTask(await providerSession('mover', claims), { id, command: 'take' });

  await providerSession('mover', claims);
  expect((await api.get(`/tasks/${id}`)).takenBy).toBe('mover');
  await providerSession('mover', {});
  expect((await api.get(`/tasks/${id}`)).takenBy).toBeNull();
});

test('no two tokens ever have one name, and none is made for a scope that does not exist', async () => {
  const create = (more = {}) => api.post('/tokens', { name: 'deploy', role: 'observer', ...more });
  const made = await Promise.all([create(), create(), create()]);
  await api.delete(`/tokens/${made.find(({ name }) => name === 'deploy').id}`);
  expect(new Set([...made, await create()].map(({ name }) => name)).size).toBe(4);
  await expect(create({ scope: 'app:acme/finanse' })).rejects.toThrow('no such scope');
});

test('the command line gives a reason for creating a token, a key or a user, and for a reset', async () => {
  const commands = [
    'tokens create --name why --role observer',
    'keys create --name why --app acme/finance',
    'users add why --role observer',
    'users reset why',
  ];
  for (const command of commands)
    expect((await farm.cli([...command.split(' '), '--reason', 'Ticket 7'])).code).toBe(0);
  expect((await api.get('/audit?text=Ticket 7')).items.map(({ action }) => action)).toEqual([
    'user.reset',
    'user.create',
    'key.create',
    'token.create',
  ]);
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

test("a filter that one's own tasks cannot have is refused, and not passed over", async () => {
  const session = await providerSession('asker', { groups: ['payables'] });
  expect(await listTasks(session, {})).toHaveProperty('items');
  for (const filter of [{ group: 'chiefs' }, { scope: 'site:acme' }, { olderThan: '1 day' }])
    await expect(listTasks(session, filter)).rejects.toThrow('can be filtered only by instance');
});
