import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { act, signedInPage, visit } from '../support/browser.ts';
import { newCertificate } from '../support/certificate.ts';
import { eventually, inParallel, startFarm } from '../support/farm.ts';
import { listen } from '../support/servers.ts';

/** By idempotency key, how often it was asked to pay. Each behaviour says whether it answers. */
const asked = new Map();
let answers = (_times) => false;
const bank = createServer(({ url }, response) => {
  asked.set(url, (asked.get(url) ?? 0) + 1);
  if (answers(asked.get(url))) response.end();
});

const certificate = newCertificate();
const posts = [];
const webhook = createSecureServer(certificate, async (request, response) => {
  posts.push([(await json(request)).state, request.headers.authorization]);
  response.end();
});
const states = () => posts.map(([state]) => state);

const webhookPort = await listen(webhook);
const farm = await startFarm({
  config: resolve('tests/fixtures/bank.config.ts'),
  variables: { BANK_URL: `http://127.0.0.1:${await listen(bank)}`, NODE_EXTRA_CA_CERTS: certificate.file },
});
await farm.configure('farm', { monitoring: 'end-to-end' });
const page = await signedInPage(farm);
const pay = async (id, lines = 0) => (await farm.host.call('lab/bank/Payer/Pay', { id, lines })).instance;
const suspended = async () => (await farm.api.get('/instances?status=suspended')).total;
const resumeAll = async () => {
  await visit(page, '/');
  await page.getByRole('button', { name: 'Resume' }).click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Resume 3/ })
    .click();
  await page.waitForURL(/farm\/bulk\//);
};

test('a resume while the bank still hangs clears no alert, and shows that all have failed again', async () => {
  await visit(page, '/farm/alerts');
  await act(page, 'Add a rule', { Scope: 'app:lab/bank', Webhook: `https://ops:p%40ss@127.0.0.1:${webhookPort}/hook` });
  await inParallel(3, (n) => pay(`A-${n}`));
  await eventually(suspended, 3);
  await eventually(() => posts, [['open', `Basic ${btoa('ops:p@ss')}`]]);

  await resumeAll();
  await eventually(async () => (await farm.api.get('/events?type=instance.faulted')).total, 6);
  await page.getByRole('link', { name: 'Suspended 3' }).click();
  await page.getByRole('heading', { name: 'Instances 3' }).waitFor();
  await page.getByRole('link', { name: 'Invoice A-0' }).click();
  await page.getByRole('row', { name: /resume by night-shift in bulk/ }).waitFor();
  await visit(page, '/');
  await page.getByText('Alert at app:lab/bank: 3 instances').waitFor();
  expect(states()).toEqual(['open']);

  answers = () => true;
  await resumeAll();
  await page.getByRole('link', { name: 'Completed 3' }).waitFor();
  await eventually(states, ['open', 'cleared']);
});

test('a bank that pays and then times out is asked again by the same key, and the trace ends well', async () => {
  asked.clear();
  answers = (times) => times > 1;
  const instance = await pay('B-1', 10_000);
  await farm.reaches(instance, 'completed');
  expect([...asked.values()]).toEqual([2]);
  await farm.shipped();

  await visit(page, `/instances/${instance}?zone=Asia/Kolkata`);
  await page.getByText('2026-07-01 17:30:00 Asia/Kolkata').waitFor();
  await page.getByText('lines: 10,000 items').click();
  await page.getByRole('button', { name: '9,950 more…' }).waitFor();
  await page.getByRole('link', { name: 'trace' }).click();
  await page.getByText('TimeoutError, and tried again').waitFor();
  expect(await page.getByRole('row').last().innerText()).toMatch(/^step Transfer\s+Payer/);
  expect(await page.locator('main .text-bad, main .bg-bad').count()).toBe(0);
});

test('deleting a rule tells its webhook that the open alert is over', async () => {
  answers = () => false;
  await pay('C-1');
  await eventually(states, ['open', 'cleared', 'open']);
  await visit(page, '/farm/alerts?scope=app:lab/bank');
  await act(page, 'Delete');
  await page.getByText('There are no rules.').waitFor();
  await eventually(states, ['open', 'cleared', 'open', 'cleared']);
  await eventually(() => farm.sql('select from perdure.alert_rules where is_deleted'), []);
});
