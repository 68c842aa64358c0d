import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { axeViolations, act as fillIn, newPage, visit } from '../support/browser.ts';
import { PASSWORD } from '../support/console-client.ts';
import { startDev } from '../support/designer.ts';

const project = await startDev();
const page = await newPage(project.url, { viewport: { width: 1440, height: 1800 } });
await visit(page, project.link);
await page.getByLabel('Name').fill('author');
await page.getByLabel(/password/i).fill(PASSWORD);
await page.locator('[type=submit]').click();
await page.getByRole('link', { name: 'Designer' }).click();

const FILE = 'expense-report.ts';
const text = () => project.read(FILE);
const [canvas, details] = [page.getByRole('figure', { name: 'Canvas' }), page.getByRole('complementary')];
const tool = (name) => page.getByRole('navigation', { name: 'Toolbox' }).getByRole('button', { name, exact: true });
const gap = (name) => canvas.getByRole('button', { name, exact: true });
const box = (title) =>
  canvas
    .locator('button[draggable]')
    .filter({ has: page.getByText(title, { exact: true }).and(page.locator('.text-ink')) });
const field = (label) => details.getByLabel(label, { exact: true });
const status = (words) => page.getByRole('banner').getByText(words, { exact: true }).waitFor();
const mistakes = page.getByRole('list', { name: 'Mistakes' });

/** Resolves once the page has the answer to the gesture that `doing` makes. */
async function gesture(doing) {
  const answered = page.waitForResponse((response) => response.request().postData()?.includes('"gesture"'));
  await doing();
  expect((await (await answered).json()).refusal).toBeUndefined();
  await page.waitForResponse('**/designer/api');
}

const drag = (from, to) => gesture(() => from.dragTo(to));
const press = (keys) => gesture(() => page.keyboard.press(keys));
const choose = (label, option) => gesture(() => field(label).selectOption({ label: option }));

async function type(label, typed) {
  await field(label).fill(typed);
  await gesture(() => field(label).blur());
}

async function select(title) {
  await box(title).click();
  await details.getByRole('heading', { name: title, exact: true }).waitFor();
}

async function addField(table, name, kind = undefined) {
  await gesture(() => details.getByRole('button', { name: `Add a field to ${table}` }).click());
  await page.keyboard.type(name);
  await press('Enter');
  if (kind) await choose(`Type of ${name} in ${table}`, kind);
}

async function send(fields) {
  for (const [label, value] of Object.entries(fields))
    await (typeof value === 'boolean'
      ? details.getByRole('combobox', { name: label }).selectOption(`${value}`)
      : field(label).fill(value));
  await details.getByRole('button', { name: 'Send', exact: true }).click();
}

test('the expense report is built from an empty project in the designer alone', { timeout: 120_000 }, async () => {
  await page.getByText('This project has no service yet.').waitFor();
  await fillIn(page, 'New service', { Name: 'Expense report' });
  await addField('Variables', 'id');
  await addField('Variables', 'amount', 'Number');
  await addField('Variables', 'status', 'One of');
  await type('Values of status in Variables', 'submitted, approved, denied, expired');
  await type('Default of status in Variables', 'submitted');

  await select('Start');
  await type('Operation', 'Submit');
  await addField('Request', 'amount', 'Number');
  await type('Replies with', '({ vars }) => ({ id: vars.id })');
  await gesture(() => details.getByRole('button', { name: 'Remove expenseReport in Sets the keys' }).click());
  await choose('Add a key to Sets the keys', 'reply.id');
  await type('Key 1 in Sets the keys', 'report');

  await gap('Add to Submit: to handle it').click();
  await gesture(() => fillIn(page, 'New activity', { Name: 'Create report' }));
  await type('Its code', '(amount: number, { idempotencyKey }) => ({ id: idempotencyKey, amount })');
  await type('Input', '({ request }) => request.amount');
  await type('Output', '(report) => report');

  await drag(tool('Pick'), gap('Add after Submit'));
  await drag(tool('Receive and reply'), gap('Add a branch to Pick'));
  await type('Operation', 'Decide');
  await addField('Request', 'approved', 'Yes or no');
  await addField('Reply', 'status');
  await type('Handler', "({ request }) => ({ status: request.approved ? 'approved' : 'denied' })");
  await field('Replies with').fill('({ vars }) => ({ status: vars');
  await page.keyboard.type('.st');
  await page.getByRole('listbox', { name: 'Completions' }).getByText('status').click();
  await page.keyboard.insertText(' })');
  await press('Control+Enter');

  await select('Deadline');
  await type('Length', '7 days');
  await gap('Add after Deadline').click();
  await page.keyboard.type('assi');
  await press('Enter');
  await type('Name', 'Expire');
  await type('Changes', "() => ({ status: 'expired' })");

  await status('Saved, and running');
  expect(text()).toBe(readFileSync('tests/browser/expense-report.ts.txt', 'utf8'));
  const checked = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { cwd: project.folder });
  expect([String(checked.stdout), checked.status]).toEqual(['', 0]);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    expect(await axeViolations(page), colorScheme).toEqual([]);
  }
});

test('it is tried, and its instance is watched to its end', async () => {
  await details.getByRole('button', { name: 'Try it' }).click();
  await send({ amount: '40' });
  await expect
    .poll(() => canvas.locator('[data-state=here] .text-ink').allInnerTexts())
    .toEqual(['Deadline', 'Decide']);
  await send({ approved: true });
  await details.getByText('It completed').waitFor();
  await details.getByRole('region', { name: 'Reply' }).getByText('approved').waitFor();
  await expect.poll(() => box('Decide').getAttribute('data-state')).toBe('passed');
});

test('an edit that would strand an instance says so, and offers to end that', async () => {
  await send({ amount: '5' });
  await details.getByText('It waits for the message').waitFor();
  await select('Pick');
  await press('Delete');
  await mistakes.getByText('1 of its unfinished instances no longer fit').waitFor();
  await page.getByRole('button', { name: 'Terminate those instances' }).click();
  await status('Saved, and running');
  await press('Control+z');
});

test('activities are copied, moved, wrapped and deleted, by dragging and by keyboard, and undo restores the bytes', async () => {
  const before = text();
  const titles = () => canvas.locator('button[draggable] .text-ink').allInnerTexts();
  await select('Expire');
  for (const key of ['Control+c', 'ArrowDown']) await page.keyboard.press(key);
  await press('Control+v');
  await press('Alt+ArrowUp');
  expect(await titles()).toEqual(['Submit', 'Create report', 'Pick', 'Deadline', 'Expire 2', 'Expire', 'Decide']);
  await drag(box('Expire 2'), gap('Add after Pick'));
  await drag(tool('If'), box('Expire 2'));
  await select('Expire');
  await press('Delete');
  expect(await titles()).toEqual(['Submit', 'Create report', 'Pick', 'Deadline', 'Decide', 'If', 'Expire 2']);

  const after = text();
  for (let count = 0; count < 5; count++) await press('Control+z');
  expect(text()).toBe(before);
  for (let count = 0; count < 5; count++) await press('Control+y');
  expect(text()).toBe(after);
});

test('states are added and connected on the canvas', async () => {
  await drag(tool('State machine'), gap('Add after If'));
  await gesture(() => gap('Add one after Open').click());
  await type('State name', 'Paid');
  await gesture(() => gap('Add one after Open').click());
  await drag(box('State'), box('Open'));
  await gap('Connect State to another').click();
  await gesture(() => box('Paid').click());
  await drag(tool('Delay'), gap('Add to State machine: trigger 1 Open'));
  expect(text().replace(/\s+/g, ' ')).toContain("State: { transitions: [ { to: 'Open' }, { to: 'Paid' }, ], }");
  await status('Saved, and running');
});

test('what the load refuses and what the compiler refuses show on their activities', async () => {
  await select('Decide');
  await type('Key 1 in Finds its instance by', 'claim');
  await select('Expire 2');
  await type('Changes', "() => ({ status: 'lost' })");
  await mistakes.getByText('"Decide" correlates on the key "claim", which nothing initializes.').waitFor();
  await mistakes.getByText(/Expire 2: .*"lost"/).waitFor();
  expect(await canvas.locator('[data-state=mistake] .text-ink').allInnerTexts()).toEqual(['Decide', 'Expire 2']);
  expect(await axeViolations(page)).toEqual([]);

  await field('Changes').fill('() => ({');
  await select('Decide');
  await page.getByRole('alert').getByText('This is not valid TypeScript').waitFor();
  await select('Expire 2');
  expect(await field('Changes').innerText()).toBe('() => ({');
});

test('a save in an editor shows, and while the file does not parse the last picture stays and cannot be edited', async () => {
  const good = text();
  project.save(FILE, good.replace("'Deadline'", "'Last day'"));
  await box('Last day').waitFor();
  expect(await page.getByRole('button', { name: 'Undo' }).isDisabled()).toBe(true);

  project.save(FILE, good.replace("'Deadline',", "'Deadline' '"));
  await page.getByText(/Line \d+ is not valid TypeScript/).waitFor();
  await canvas.getByText('Last day').waitFor();
  expect([await canvas.locator('[draggable]').count(), await tool('Step').isDisabled()]).toEqual([0, true]);

  await page.getByLabel(`The text of ${FILE}`).fill(good);
  await press('Control+s');
  await box('Deadline').waitFor();
  expect(text()).toBe(good);
});

test('what is typed in the source pane outlasts a save in an editor, and replaces that only when told to', async () => {
  const [good, source] = [text(), page.getByRole('region', { name: 'Source' })];
  const editor = page.getByLabel(`The text of ${FILE}`);
  const typeOverASave = async (title) => {
    await editor.press('Control+Home');
    await page.keyboard.insertText('// Mine\n');
    project.save(FILE, good.replace("'Deadline'", `'${title}'`));
    await box(title).waitFor();
    expect(await editor.innerText()).toContain('// Mine');
    await source.getByText('The file has changed since you began to type.').waitFor();
  };

  await typeOverASave('Last day');
  await source.getByRole('button', { name: 'Discard what you typed' }).click();
  await expect.poll(() => editor.innerText()).not.toContain('// Mine');

  await typeOverASave('First day');
  await editor.blur();
  await gesture(() => source.getByRole('button', { name: 'Overwrite it' }).click());
  expect(text()).toBe(`// Mine\n${good.replace("'Deadline'", "'Last day'")}`);
  expect(await source.getByRole('alert').count()).toBe(0);
});
