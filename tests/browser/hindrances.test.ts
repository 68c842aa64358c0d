import { once } from 'node:events';
import { expect, test } from 'vitest';
import { publish } from '../../lib/persistence/postgres/catalogue.ts';
import { act, signedInPage, visit } from '../support/browser.ts';
import { startFarm } from '../support/farm.ts';

const farm = await startFarm();
const page = await signedInPage(farm);
const operator = await signedInPage(farm, { name: 'on-call', role: 'operator', scope: 'app:acme/finance' });
const [taxi, hotel] = [await farm.submit(40, 'Taxi to the airport'), await farm.submit(300, 'Hotel')];
const closed = (own = page) => own.getByRole('dialog').waitFor({ state: 'detached' });

test('a list leads with titles, is searched by them, and shows the column that it is filtered by', async () => {
  await visit(page, '/instances?where=amount > 1');
  await page.getByRole('columnheader', { name: 'amount' }).waitFor();
  await page.getByRole('searchbox').fill('AIRPORT');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Instances 1' }).waitFor();
  await page.getByRole('link', { name: 'Taxi to the airport, 40.00' }).click();
  await page.getByRole('heading', { name: /^Taxi to the airport, 40.00/ }).waitFor();
});

test('Enter straight after a pasted short id leads to its instance', async () => {
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill(hotel.instance.slice(-12));
  await page.keyboard.press('Enter');
  await page.waitForURL(`**/instances/${hotel.instance}`);
});

test('a message to an instance has its key filled in and nothing chosen, and spaces are no reason', async () => {
  await page.getByRole('button', { name: 'Send Decide' }).click();
  const values = ['id', 'approved'].map((name) =>
    page.getByRole('dialog').locator(`[name="field.${name}"]`).inputValue(),
  );
  expect(await Promise.all(values)).toEqual([hotel.id, '']);
  await page.keyboard.press('Escape');

  const dialog = await act(page, 'Terminate', { Reason: '  ' });
  expect(await dialog.locator('input:invalid').count()).toBe(1);
  await dialog.getByLabel('Reason').fill('Sent twice');
  await page.keyboard.press('Enter');
  await closed();
  await act(page, 'Erase with its records', { Reason: 'Asked for' });
  await page.getByRole('heading', { name: 'Instances 1' }).waitFor();
});

test("an operator stops an application from the tree's menu, which its instances say, and records more for a while", async () => {
  await visit(operator, `/instances/${taxi.instance}`);
  await operator.getByRole('link', { name: 'finance', exact: true }).click({ button: 'right' });
  await operator.getByRole('button', { name: 'Stop the application' }).click();
  await operator.getByLabel('Reason').fill('Month end');
  await operator.getByRole('button', { name: 'Stop', exact: true }).click();
  await operator.getByText('The application acme/finance is stopped.').waitFor();

  await visit(operator, '/services?scope=app:acme/finance');
  await act(operator, 'Start the application');
  await closed(operator);
  await visit(operator, '/?scope=app:acme/finance');
  await act(operator, 'Record more for a while');
  await operator.getByRole('complementary').getByText('troubleshooting').waitFor();
});

test("a view is saved in the operator's own scope, shows further down, and is replaced or deleted only on purpose", async () => {
  await visit(operator, '/instances?status=idle');
  await operator.getByRole('button', { name: 'Views' }).click();
  await operator.getByLabel('Save this view as').fill('Waiting');
  await operator.getByRole('button', { name: 'Save' }).click();
  await operator.getByRole('link', { name: 'Waiting' }).waitFor();

  await visit(page, '/instances?scope=app:acme/finance');
  await page.getByRole('button', { name: 'Views' }).click();
  await page.getByLabel('Save this view as').fill('Waiting');
  await page.getByText('on-call has saved a view of this name.').waitFor();
  await visit(page, '/instances?scope=service:acme/finance/Payment');
  await page.getByRole('button', { name: 'Views' }).click();
  await page.getByRole('button', { name: 'Delete the view Waiting' }).click();
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByText('No view is saved in this scope.').waitFor();
});

test('quick ticks under Columns all count on a slow line', async () => {
  await visit(page, '/instances');
  const line = new EventTarget();
  const isClear = once(line, 'clear');
  await page.route(/columns=/, (route) => isClear.then(() => route.continue()));
  await page.getByRole('button', { name: 'Columns' }).click();
  for (const name of ['Version', 'Updated']) await page.getByRole('checkbox', { name }).check();
  line.dispatchEvent(new Event('clear'));
  for (const name of ['Version', 'Updated']) await page.getByRole('columnheader', { name }).waitFor();
  await page.unrouteAll({ behavior: 'wait' });
});

test('leaving Settings with an edit asks first', async () => {
  await visit(page, '/settings');
  await page.getByRole('radio', { name: /^Errors/ }).check();
  const questions = [];
  page.once('dialog', (question) => question.dismiss().then(() => questions.push(question.message())));
  await page.getByRole('link', { name: 'Instances', exact: true }).click();
  await expect.poll(() => questions).toEqual(['Leave, and drop 1 unsaved change?']);
  await page.getByRole('button', { name: 'Discard' }).click();
});

test('offline, closing a dialog and going Back leave the page standing', async () => {
  await page.getByRole('link', { name: 'Instances', exact: true }).click();
  await page.getByRole('button', { name: 'Terminate' }).click();
  await page.getByRole('button', { name: 'Terminate 1' }).waitFor();
  await page.context().setOffline(true);
  await page.keyboard.press('Escape');
  await page.evaluate(() => history.back());
  await page.getByText('The console cannot be reached.').waitFor();
  await page.getByRole('heading', { name: 'Instances 1' }).waitFor();
  await page.context().setOffline(false);
  await page.getByRole('heading', { name: /^Settings/ }).waitFor();
});

test('a loop folds, long names push nothing out of view, and a phone has a menu', async () => {
  await visit(page, '/services/LeaveRequest');
  await page.getByRole('link', { name: 'Parallel for each vars.approvers' }).first().waitFor();
  await page
    .getByRole('link', { name: /^Fold Parallel/ })
    .first()
    .click();
  await page.getByRole('link', { name: 'Unfold Parallel for each' }).waitFor();
  expect(await page.getByRole('link', { name: /^Ask approver/ }).count()).toBe(0);

  await farm.api.post('/users', {
    name: 'x'.repeat(90),
    role: 'operator',
    scope: 'service:acme/finance/ExpenseReport',
  });
  for (const path of ['/farm/users', '/farm/audit', '/instances']) {
    await visit(page, path);
    expect(await page.locator('main section').evaluate((part) => part.scrollWidth - part.clientWidth), path).toBe(0);
  }
  await page.setViewportSize({ width: 390, height: 800 });
  await page.getByRole('button', { name: /^Menu/ }).click();
  await page.getByRole('link', { name: 'hr', exact: true }).click();
  await page.getByRole('button', { name: 'Menu acme › hr', expanded: false }).waitFor();
});

test('Needs attention has lines for five of a kind, and one more that leads to them all', async () => {
  const branches = Array.from({ length: 7 }, (_, index) => ({
    name: `Till${index}`,
    site: 'shops',
    application: `branch-${index}`,
    isOpen: false,
  }));
  await publish(farm.sql, branches, []);
  await farm.api.patch('/settings?scope=site:shops', { running: false });

  await page.setViewportSize({ width: 1280, height: 900 });
  await visit(page, '/?scope=site:shops');
  const more = page.getByRole('link', { name: 'More stopped applications' });
  await more.waitFor();
  expect(await page.getByRole('link', { name: /is stopped: callers get 503/ }).count()).toBe(5);
  await more.click();
  await page.locator('main').getByRole('link', { name: 'Till6' }).waitFor();
});
