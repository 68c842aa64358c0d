import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { beforeEach, expect, test } from 'vitest';
import { act, axeViolations, newPage, signedInPage, visit } from '../support/browser.ts';
import { startFarm } from '../support/farm.ts';
import { CLIENT, providerVariables, signInAtProvider } from '../support/provider.ts';
import { listen } from '../support/servers.ts';

// A real provider that has only an ES256 key, and sends for each account the claims that a test gives it.
const accounts = {};
let refusedPath: string | undefined;
beforeEach(() => {
  refusedPath = undefined;
});

const server = createServer();
const issuer = `http://127.0.0.1:${await listen(server)}`;
const farm = await startFarm({ variables: { ...providerVariables(issuer), PERDURE_OIDC_GROUPS: 'finance=operator' } });
const { url } = farm.console;

const provider = new Provider(issuer, {
  jwks: { keys: [generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' })] },
  clients: [{ ...CLIENT, id_token_signed_response_alg: 'ES256', redirect_uris: [`${url}/api/auth/callback/oidc`] }],
  claims: { profile: ['preferred_username', 'upn', 'groups'], email: ['email', 'email_verified'] },
  conformIdTokenClaims: false,
  findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId, ...accounts[accountId] }) }),
}).callback();
server.on('request', (request, response) =>
  request.url === refusedPath ? response.writeHead(401).end() : provider(request, response),
);

async function signIn(id, claims) {
  accounts[id] = claims;
  const page = await newPage(url);
  await visit(page, '/');
  await signInAtProvider(page, id);
  return page;
}

const me = async (page) => (await page.request.get('/api/v1/me')).json();
const logged = (text) => expect.poll(() => farm.console.stderr).toContain(text);
const lastSignIn = async () => (await farm.api.get('/audit?action=sign-in')).items[0];

test('a guest in too many groups is told why they have no role, and the log and the audit say it under their upn', async () => {
  const name = "o'neil_example.org#ext#@acme.example";
  const page = await signIn('guest', {
    upn: "O'Neil_example.org#EXT#@acme.example",
    _claim_names: { groups: 'src1' },
    _claim_sources: { src1: { endpoint: `${issuer}/groups` } },
  });
  await page.getByText(`in more than 200. So you get no role`).getByText(name).waitFor();
  expect(await axeViolations(page)).toEqual([]);
  await logged(`Single sign-on of ${name}: The sign-in provider left out the groups`);
  expect(await lastSignIn()).toMatchObject({ actor: name, after: { groupsProblem: expect.stringContaining('200') } });

  expect((await farm.cli(['users', 'grant', name, '--role', 'observer'])).stdout).toBe('Granted.\n');
  expect((await me(page)).grants).toEqual([{ role: 'observer', scope: 'farm' }]);
});

test('where the provider never sends groups, an administrator sees that, and grants and takes a role in the console', async () => {
  const page = await signIn('1001', { email: 'ada@acme.example', email_verified: true });
  await page.getByText('The sign-in provider sent no groups').waitFor();
  await logged('Single sign-on of ada@acme.example: The sign-in provider sent no groups');

  const administrator = await signedInPage(farm);
  await visit(administrator, '/farm/users');
  const row = administrator.getByRole('row', { name: 'ada@acme.example' });
  expect(await row.innerText()).toMatch(/id 1001.*sent no groups/s);
  await act(administrator, 'Grant a role', { User: 'ada@acme.example', Role: 'administrator' });
  await row.getByText('administrator on farm').waitFor();
  await visit(page, '/');
  await page.getByRole('heading', { name: 'Dashboard' }).waitFor();

  await row.getByText('administrator on farm').click();
  await administrator.getByRole('button', { name: 'Take it away' }).click();
  await expect.poll(async () => (await me(page)).grants).toEqual([]);
});

test('a granted role outlasts sign-ins and the loss of a group, whose own role can be taken only at the provider', async () => {
  const page = await signIn('1002', { preferred_username: 'bea', groups: ['finance'] });
  expect((await farm.api.raw('PUT', '/users/bea/role', { role: null })).body.detail).toMatch(/from their groups/);
  await farm.api.put('/users/bea/role', { role: 'observer' });
  expect((await me(page)).grants).toEqual([{ role: 'operator', scope: 'farm' }]);
  expect((await farm.cli(['users', 'list'])).stdout).toMatch(/observer on farm.*operator on farm \(from groups\)/);

  const again = await signIn('1002', { preferred_username: 'bea-renamed', groups: [] });
  expect(await me(again)).toMatchObject({ name: 'bea', grants: [{ role: 'observer', scope: 'farm' }] });
});

test('a role goes to one account at the provider, and never to another that brings its name', async () => {
  const early = await farm.api.raw('PUT', '/users/cy/role', { role: 'operator' });
  expect(early.body).toMatchObject({ status: 404, detail: expect.stringContaining('once they have signed in') });

  await signIn('1003', { preferred_username: 'cy' });
  await farm.api.put('/users/cy/role', { role: 'operator' });
  expect((await farm.api.get('/audit?action=user.role')).items[0].after.subject).toBe(`${issuer} 1003`);
  const namesake = await signIn('1004', { preferred_username: 'Cy' });
  expect(await me(namesake)).toMatchObject({ name: expect.stringMatching(/^cy\+\w{8}$/), grants: [] });
});

test("recovering a name that a provider's user holds is refused, and gives them no role", async () => {
  const page = await signIn('1005', { preferred_username: 'admin' });
  const { code, stderr } = await farm.cli(['users', 'recover', 'admin']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('Recover with another name')]);
  expect((await me(page)).grants).toEqual([]);
});

test('a name that cannot be kept stays readable, and can be granted to', async () => {
  const { name } = await me(await signIn('1006', { preferred_username: 'ACME\\Dee:Ops' }));
  expect(name).toMatch(/^acme-dee-ops\+\w{8}$/);
  expect(await farm.api.put(`/users/${encodeURIComponent(name)}/role`, { role: 'observer' })).toEqual({ name });
});

test('when the user info answers 401, an ID token that has all is enough, and one with no name is refused', async () => {
  refusedPath = '/me';
  const page = await signIn('1007', { preferred_username: 'eve', groups: ['finance'] });
  expect(await me(page)).toMatchObject({ name: 'eve', grants: [{ role: 'operator', scope: 'farm' }] });

  await (await signIn('1008', {})).getByText('Signing in through the provider has failed.').waitFor();
  await logged("The ID token has no name, and the provider's user info has failed");
});

test('a provider that gives no discovery document is named as the cause', async () => {
  refusedPath = '/.well-known/openid-configuration';
  const page = await newPage(url);
  await visit(page, '/sign-in');
  await page.getByRole('button', { name: 'Sign in with single sign-on' }).click();
  await page.getByText('The console cannot reach the sign-in provider.').waitFor();
  await logged('401 Unauthorized');
});

test('opened as localhost, the console leads to the address where single sign-on works, and on to the page asked for', async () => {
  accounts[1009] = { preferred_username: 'fay', groups: ['finance'] };
  const page = await newPage(url.replace('127.0.0.1', 'localhost'));
  await visit(page, '/instances');
  const link = page.getByText('where the provider sends you back').getByRole('link', { name: url });
  await visit(page, await link.getAttribute('href'));
  await signInAtProvider(page, '1009');
  await page.getByRole('heading', { name: 'Instances' }).waitFor();
});
