import { expect, test } from 'vitest';
import { setBankDown } from '../../examples/payment/bank.ts';
import { act, signedInPage, visit } from '../support/browser.ts';
import { inParallel, LAB, startFarm } from '../support/farm.ts';

const farm = await startFarm({ config: LAB });
const page = await signedInPage(farm);

test('the bank goes down, 500 payments suspend for one cause, and one command has each paid exactly once', async () => {
  setBankDown(farm.variables.PERDURE_HOME, true);
  await inParallel(500, async () => (await farm.submit()).decide(true));
  const cause = page
    .getByRole('listitem')
    .filter({ hasText: '500 × “The bank refused the connection.” at Transfer money in Payment' });
  await cause.waitFor({ timeout: 40_000 });
  await expect.poll(() => page.getByRole('main').getByRole('listitem').count()).toBe(1);

  await cause.getByRole('link').click();
  await page.getByRole('heading', { name: 'Instances 500' }).waitFor();
  await page.locator('tbody a').first().click();
  await expect.poll(() => page.locator('[data-state=failed]').innerText()).toContain('Transfer money');
  await expect.poll(() => page.locator('[data-state=passed]').innerText()).toContain('Pay');
  await page.getByText('The stack of BankUnavailable').click();
  await page.getByText(/bank\.ts/).waitFor();
  await page.getByRole('link', { name: 'Faults', exact: true }).click();
  await expect.poll(() => page.getByRole('region', { name: 'Timeline' }).locator('tbody tr').count()).toBe(2);

  setBankDown(farm.variables.PERDURE_HOME, false);
  await page.getByRole('link', { name: 'Dashboard' }).click();
  await cause.getByRole('button', { name: 'Resume' }).click();
  await page.getByRole('button', { name: 'Resume 500 instances' }).click();
  await page.getByText('Finished').waitFor();
  await expect.poll(() => page.locator('[data-figure=Done]').innerText()).toMatch(/500$/);

  await expect.poll(async () => (await farm.api.get('/instances?service=Payment&status=completed')).total).toBe(500);
  expect(
    await farm.sql(
      'select count(*)::int as transfers, count(distinct reference)::int as reports from examples.transfers',
    ),
  ).toEqual([{ transfers: 500, reports: 500 }]);
}, 120_000);

test('the one box finds an instance by keyboard, where its awaited message is sent from a form', async () => {
  const report = await farm.submit(777.25);
  await visit(page, '/');
  // The shortcut works only once the page's effects have run, which they have when the box has opened.
  await page.getByRole('button', { name: 'Find an id' }).click();
  await page.getByRole('combobox').press('Escape');
  await page.getByRole('combobox').waitFor({ state: 'detached' });
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill('777.25');
  await page.getByRole('option', { name: /by amount/ }).waitFor();
  await page.keyboard.press('Enter');
  await page.waitForURL(`/instances/${report.instance}`);

  await (await act(page, 'Send Decide', { id: report.id, approved: 'false' })).getByText('"denied"').waitFor();
  await page.getByRole('button', { name: 'Done' }).click();
  await page.getByText('It completed').waitFor();
});

test('a list is filtered, sorted, grouped, given columns, saved for the team and exported', async () => {
  await inParallel(3, (n) => farm.submit(6000 + n));
  await visit(page, '/instances?scope=service:acme/finance/ExpenseReport');
  await act(page, 'Filter', { Value: 'amount > 5000' });
  await page.getByRole('heading', { name: 'Instances 3' }).waitFor();
  await page.getByRole('button', { name: 'amount', exact: true }).click();
  await expect
    .poll(() => page.getByRole('cell', { name: /^600\d$/ }).allInnerTexts())
    .toEqual(['6002', '6001', '6000']);

  await page.getByRole('button', { name: 'Columns' }).click();
  await page.getByRole('dialog').getByLabel('Server').check();
  await page.keyboard.press('Escape');
  await page.getByRole('columnheader', { name: 'Server' }).waitFor();
  await (await act(page, 'Views', { 'Save this view': 'Large' })).getByRole('link', { name: 'Large' }).waitFor();

  const colleague = await signedInPage(farm, { name: 'colleague', role: 'operator', scope: 'app:acme/finance' });
  await visit(colleague, '/instances');
  await colleague.getByRole('button', { name: 'Views' }).click();
  await colleague.getByRole('link', { name: 'Large' }).click();
  await colleague.getByRole('heading', { name: 'Instances 3' }).waitFor();
  const [download] = await Promise.all([
    colleague.waitForEvent('download'),
    colleague.getByRole('link', { name: 'Export as CSV' }).click(),
  ]);
  expect((await (await download.createReadStream()).toArray()).join('').trim().split('\n')).toHaveLength(4);

  await colleague.getByRole('button', { name: 'Group' }).click();
  await colleague.getByRole('link', { name: 'Stands at' }).click();
  await colleague.getByRole('link', { name: 'Deadline 3' }).waitFor();
  await colleague.close();
});

test('a refresh brings new rows without moving the selection or the focus, and a destructive command asks why', async () => {
  await visit(page, '/instances?status=idle');
  const boxes = page.locator('tbody input');
  await boxes.nth(0).check();
  await boxes.nth(1).check();
  await farm.submit();
  await page.getByRole('heading', { name: 'Instances 4' }).waitFor();
  expect(await boxes.evaluateAll((all) => all.map((box) => [box.checked, box === document.activeElement]))).toEqual([
    [false, false],
    [true, false],
    [true, true],
    [false, false],
  ]);

  await page.getByRole('button', { name: 'Terminate' }).click();
  await page.getByRole('button', { name: 'Terminate 2 instances' }).click();
  expect(await page.getByLabel('Reason').evaluate((field) => field.validity.valueMissing)).toBe(true);
  await page.getByLabel('Reason').fill('Duplicates');
  await page.keyboard.press('Enter');
  await page.getByText('Finished').waitFor();
  expect((await farm.api.get('/instances?status=terminated')).total).toBe(2);
});

test("a service's diagram counts the instances at each activity and opens them, and a timer is fired from there", async () => {
  await visit(page, '/services/ExpenseReport');
  await page.getByRole('link', { name: /^Deadline .* 2$/ }).click();
  await page.getByRole('heading', { name: 'Instances 2' }).waitFor();
  await page.locator('tbody a').first().click();
  await act(page, 'Fire Deadline now');
  await page.getByText('status: "expired"').waitFor();
});

test('variables are edited against their schema with a diff, and the instance goes on with them', async () => {
  const { instanceId } = await farm.api.post('/services/Vault/operations/Deposit', {
    request: { id: 'v', note: '<b>bold</b>', label: '', pin: '4711', error: 'Jammed' },
  });
  await farm.reaches(instanceId, 'suspended');
  await visit(page, `/instances/${instanceId}`);
  await page.getByText('note: "<b>bold</b>"').waitFor();
  const edited = (error) => JSON.stringify({ id: 'v', note: '<b>bold</b>', label: '', pin: '••••••', error });

  const dialog = await act(page, 'Edit variables', { Variables: edited(5) });
  await dialog.getByText(/error: .*expected string/).waitFor();
  await dialog.getByLabel(/^Variables/).fill(edited(''));
  await dialog.getByRole('button', { name: 'Review the changes' }).click();
  await dialog.getByRole('row', { name: 'error "Jammed" ""' }).waitFor();
  await dialog.getByLabel('Reason').fill('Unjammed');
  await page.keyboard.press('Enter');
  await dialog.waitFor({ state: 'detached' });
  await act(page, 'Resume');
  await page.getByText('It waits for the message Open').waitFor();
});

test('an application is stopped and started, a version is chosen, and an instance is migrated after its dry run', async () => {
  const place = (id) => farm.host.call('lab/shop/Order/Place', { id });
  const { instance } = await place('first');
  farm.variables.LAB_ORDERS = 'both';
  await farm.restartHost('SIGTERM');
  const change = async (button, fields) => {
    await (await act(page, button, fields)).waitFor({ state: 'detached' });
    await farm.applied();
  };

  await visit(page, '/services/Order');
  await change('Stop the application', { Reason: 'Stocktaking' });
  expect((await place('second')).status).toBe(503);
  await change('Start the application');
  await change('Choose the current version', { 'New instances take': '2' });
  expect((await place('second')).body).toEqual({ version: 2 });
  await visit(page, '/services/Order');
  await change('Choose the current version');
  expect((await place('third')).body).toEqual({ version: 2 });

  await visit(page, `/instances/${instance}`);
  await page.getByRole('button', { name: 'Migrate' }).click();
  await page.getByText('"Give up" is under way, but is gone or has another name.').waitFor();
  await page.getByLabel('To version').selectOption('2');
  await page.getByRole('button', { name: 'Migrate to version 2' }).click();
  await expect.poll(async () => (await farm.api.get(`/instances/${instance}`)).version).toBe(2);
});
