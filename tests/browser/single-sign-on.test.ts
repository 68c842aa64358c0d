import { createServer, request } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import Provider from 'oidc-provider';
import { expect, test } from 'vitest';
import { freePort } from '../../lib/db/embedded/server.ts';
import { act, newPage, visit } from '../support/browser.ts';
import { newCertificate } from '../support/certificate.ts';
import { startFarm } from '../support/farm.ts';
import { launchConsole } from '../support/processes.ts';
import { CLIENT, providerVariables, signInAtProvider } from '../support/provider.ts';
import { listen } from '../support/servers.ts';

// Two consoles stand behind a TLS proxy that takes them in turn, and people sign in at a real provider.
const GROUPS = { 'finance-lead': ['finance', 'everyone'], intern: ['everyone-else'], platform: ['admins'] };

const consoles = [];
let turn = 0;
const proxy = createSecureServer(newCertificate(), (incoming, outgoing) => {
  const headers = { ...incoming.headers, 'x-forwarded-proto': 'https' };
  const forwarded = request(consoles[turn++ % 2].url + incoming.url, { method: incoming.method, headers }, (answer) =>
    answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
  );
  incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
});
const providerServer = createServer();
const url = `https://127.0.0.1:${await listen(proxy)}`;
const issuer = `http://127.0.0.1:${await listen(providerServer)}`;

const provider = new Provider(issuer, {
  clients: [{ ...CLIENT, redirect_uris: [`${url}/api/auth/callback/oidc`] }],
  claims: { profile: ['preferred_username', 'groups'] },
  findAccount: (_context, accountId) => ({
    accountId,
    claims: () => ({ sub: accountId, preferred_username: accountId, groups: GROUPS[accountId] }),
  }),
});
providerServer.on('request', provider.callback());

const farm = await startFarm();
const variables = {
  ...farm.variables,
  PERDURE_CONSOLE_URL: url,
  ...providerVariables(issuer),
  PERDURE_OIDC_GROUPS: 'finance=operator@app:acme/finance; everyone=observer@app:acme/finance; admins=administrator',
};
for (const port of await Promise.all([0, 1].map(freePort))) {
  await launchConsole({ ...variables, PERDURE_CONSOLE_PORT: port });
  consoles.push({ url: `http://127.0.0.1:${port}` });
}

async function signIn(login) {
  const page = await newPage(url, { ignoreHTTPSErrors: true });
  await visit(page, '/instances');
  await signInAtProvider(page, login);
  return page;
}

test("a user's groups give them their highest mapped role, on its scope only, and they can work", async () => {
  const report = await farm.submit();
  const page = await signIn('finance-lead');
  await page.getByRole('heading', { name: 'Instances 1' }).waitFor();
  expect(await page.getByRole('navigation', { name: 'Connections' }).innerText()).not.toMatch(/hr|office|web-1/);
  expect((await page.context().cookies()).find(({ name }) => name.endsWith('session-token'))).toMatchObject({
    secure: true,
    httpOnly: true,
  });

  await visit(page, `/instances/${report.instance}`);
  await act(page, 'Suspend');
  await page.getByText('finance-lead suspended it').waitFor();
  expect((await farm.api.get('/users')).items).toEqual([
    {
      name: 'finance-lead',
      disabled: false,
      signsInWith: 'provider',
      groups: ['finance', 'everyone'],
      subject: `${issuer} finance-lead`,
      groupsProblem: null,
      grants: [{ role: 'operator', scope: 'app:acme/finance', fromGroups: true }],
    },
  ]);

  await farm.api.patch('/users/finance-lead', { disabled: true });
  await page.waitForURL(/sign-in/);
});

test("a user with no mapped group gets only their tasks, by the provider's groups", async () => {
  await farm.submit(77);
  await farm.api.post(`/tasks/${(await farm.api.get('/tasks')).items.at(-1).id}/reassign`, { groups: 'everyone-else' });
  const page = await signIn('intern');
  await page.getByRole('link', { name: 'Expense of 77.00' }).waitFor();
  expect(await page.getByRole('listitem').count()).toBe(1);
  expect((await page.request.get('/api/v1/instances')).status()).toBe(403);
});

test("a provider's user is told that their token depends on their sign-ins, and the list shows when it has stopped", async () => {
  const page = await signIn('platform');
  await visit(page, '/farm/tokens');
  await page.getByRole('button', { name: 'Create an API token' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText('only while you have signed in within the last 30 days').waitFor();
  await dialog.getByLabel('Name').fill('nightly');
  await dialog.locator('[type=submit]').click();
  await dialog.getByRole('button', { name: 'Done' }).click();
  await page.getByText('Stops in 30 d, unless platform signs in again.').waitFor();

  await farm.sql("update perdure.users set signed_in_at = now() - interval '31 days' where name = 'platform'");
  await page.getByText(/Blocked.*has not signed in for 30 days/).waitFor();
  await signIn('platform');
  await page.getByText('Stops in 30 d').waitFor();
});

test("the content security policy keeps a script that is not the console's from running", async () => {
  const page = await newPage(url, { ignoreHTTPSErrors: true });
  page.removeAllListeners('console');
  await visit(page, '/sign-in');
  const hasRun = await page.evaluate(async () => {
    document.body.insertAdjacentHTML('beforeend', '<img src="/icon.svg" onload="window.hasRun = true">');
    await new Promise((resolve) => document.querySelector('img').addEventListener('load', resolve));
    return window.hasRun === true;
  });
  expect(hasRun).toBe(false);
});
