import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { axeViolations, signedInPage, visit } from '../support/browser.ts';
import { startFarm } from '../support/farm.ts';

const farm = await startFarm({ config: resolve('tests/fixtures/repairs.config.ts') });
const page = await signedInPage(farm, { role: 'operator', scope: 'app:bank/loans' });
const dialog = page.getByRole('dialog');
const shown = (id) => farm.api.get(`/instances/${id}`);

async function apply(id, isStuck = false) {
  const { instance } = await farm.host.call('bank/loans/Loan/Apply', { id, isStuck });
  await farm.reaches(instance, isStuck ? 'suspended' : 'idle');
  return instance;
}

test('an operator skips a step that cannot succeed, and is told of a wrong value first', async () => {
  const id = await apply('stuck', true);
  await visit(page, `/instances/${id}`);
  await page.getByRole('button', { name: 'Skip', exact: true }).click();
  await dialog.getByLabel('Variables to change').fill('{ "receipt": 1042 }');
  await dialog.getByText(/receipt.*string/).waitFor();
  expect(await dialog.locator('[type=submit]').isDisabled()).toBe(true);

  await dialog.getByLabel('Variables to change').fill('{ "receipt": "T-1042" }');
  await dialog.getByText('1 run of Pay will count as done.').waitFor();
  await dialog.getByLabel('Reason').fill('Paid by hand');
  expect(await axeViolations(page)).toEqual([]);
  await dialog.locator('[type=submit]').click();
  await expect.poll(() => shown(id)).toMatchObject({ status: 'idle', variables: { receipt: 'T-1042' } });
});

test('an operator picks the target of a move on the diagram, and first sees what it comes to', async () => {
  const id = await apply('wrong rate');
  await farm.api.post(`/instances/${id}/suspend`);
  await visit(page, `/instances/${id}`);
  await page.getByRole('button', { name: 'Move', exact: true }).click();
  await dialog.getByRole('button', { name: /Recall the letter/ }).click();
  await dialog.getByText(/runs only as/).waitFor();
  await dialog.getByRole('button', { name: /Compute the rate/ }).click();
  await dialog.getByText('Compute the rate, Pay, Sign, Wait 30 days').waitFor();
  await dialog.getByLabel('Reason').fill('The rate was wrong');
  expect(await axeViolations(page)).toEqual([]);
  await dialog.locator('[type=submit]').click();
  await expect.poll(() => shown(id)).toMatchObject({ status: 'idle', variables: { rates: 2 } });
});

test('a bulk skip is tried on each instance first', async () => {
  const ids = await Promise.all([apply('a', true), apply('b', true)]);
  await visit(page, '/instances?scope=app:bank/loans&status=suspended');
  await page.getByRole('button', { name: 'Skip', exact: true }).click();
  await dialog.getByText('For the first of them:').waitFor();
  await dialog.getByLabel('Reason').fill('Paid by hand');
  await dialog.getByLabel('Only try each instance').check();
  await dialog.getByRole('button', { name: /2 instances/ }).click();
  await page.waitForURL(/farm\/bulk/);
  await expect.poll(async () => (await farm.api.get('/bulk')).items).toMatchObject([{ finished: true, done: 2 }]);
  expect((await Promise.all(ids.map(shown))).map(({ status }) => status)).toEqual(['suspended', 'suspended']);
});

test('a bulk move takes the selected instances to the activity that was picked, and says why it skips one', async () => {
  const [first, second, unselected, running] = await Promise.all(['c', 'd', 'e', 'f'].map((id) => apply(id)));
  for (const id of [first, second, unselected]) await farm.api.post(`/instances/${id}/suspend`);
  await visit(page, '/instances?scope=app:bank/loans');
  for (const id of [first, second, running]) await page.getByLabel(`Select ${id}`).check();
  await page.getByRole('button', { name: 'Move', exact: true }).click();
  await dialog.getByRole('button', { name: /Compute the rate/ }).click();
  await dialog.getByText('For the first of them:').waitFor();
  await dialog.getByLabel('Reason').fill('The rate was wrong');
  await dialog.getByRole('button', { name: 'Move 3 instances' }).click();

  await page
    .getByRole('region', { name: 'Skipped and failed' })
    .getByText(/suspend/i)
    .waitFor();
  await expect.poll(() => page.locator('[data-figure=Done]').innerText()).toMatch(/\s2$/);
  await expect
    .poll(() => Promise.all([first, second, unselected, running].map(shown)))
    .toMatchObject([
      { status: 'idle', variables: { rates: 2 } },
      { status: 'idle', variables: { rates: 2 } },
      { status: 'suspended', variables: { rates: 1 } },
      { status: 'idle', variables: { rates: 1 } },
    ]);
});
