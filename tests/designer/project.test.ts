import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { Connection } from '../../components/designer/connection.ts';
import { SourceDrafts } from '../../components/designer/source-drafts.ts';
import { Designer } from '../../lib/designer/designer.ts';
import { answer } from '../../lib/designer/http.ts';
import { newFolder } from '../support/folders.ts';
import { serviceWith } from './editing.ts';
import { FILES } from './files.ts';

afterEach(() => vi.unstubAllGlobals());

/** The page's connection and the designer, on a real folder with no server between them. */
async function opened(files, prepare = (_folder) => {}) {
  const folder = newFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  prepare(folder);
  const designer = await Designer.open(join(folder, 'perdure.config.ts'), join(folder, '.perdure'));
  onTestFinished(() => designer.close());
  vi.stubGlobal('fetch', async (_url, { body }) => Response.json(answer({ designer }, JSON.parse(body))));

  const page = new Connection(undefined, () => {});
  await page.ask();
  const gaps = () => Object.values(page.state.picture.items).filter(({ is }) => is === 'gap');
  return {
    folder,
    page,
    gaps,
    drafts: new SourceDrafts(page),
    read: (name = 'order.ts') => readFileSync(join(folder, name), 'utf8'),
    save: (text, name = 'order.ts') => writeFileSync(join(folder, name), text),
    act: (gesture) => page.act(gesture, page.state.epoch),
    dropStep: () => page.act({ kind: 'insert', tool: 'Step', to: gaps().at(-1).place }, page.state.epoch),
  };
}

test.for(FILES)(
  'in %s, undo restores the bytes after random gestures, and redo those of each gesture',
  async ([, text]) => {
    const { page, gaps, read, act, folder } = await opened({ 'order.ts': text });
    const bytes = () => readFileSync(join(folder, 'order.ts')).toString('hex');
    const versions = [Buffer.from(text).toString('hex')];
    for (const [kind, first, second] of fc.sample(
      fc.tuple(fc.constantFrom('copy', 'move', 'remove', 'wrap'), fc.nat(), fc.nat()),
      { seed: text.length, numRuns: 8 },
    )) {
      const activities = Object.values(page.state.picture.items).filter(({ is }) => is === 'activity');
      const [at, to] = [activities[first % activities.length]?.at, gaps()[second % gaps().length].place];
      await act(at ? { kind, at, to, tool: 'If' } : { kind: 'insert', tool: 'Step', to });
      if (bytes() !== versions.at(-1)) versions.push(bytes());
    }
    expect(versions.length).toBeGreaterThan(4);
    for (const version of versions.toReversed().slice(1))
      expect([await page.undo(), bytes()]).toEqual([undefined, version]);
    expect(read()).toBe(text);
    for (const version of versions.slice(1)) expect([await page.redo(), bytes()]).toEqual([undefined, version]);
  },
);

test('an edit on a stale view is refused, and an undo never takes back a save from an editor', async () => {
  const { page, read, save, dropStep } = await opened({ 'order.ts': serviceWith() });
  await dropStep();
  const saved = serviceWith('w.persist(),');
  save(saved);
  expect(await dropStep()).toContain('The file has changed since you saw it');
  expect(page.state).toMatchObject({ document: { text: saved }, past: [] });
  await page.undo();
  expect(read()).toBe(saved);
});

test('after a save in an editor, the selection and what is typed stay with their activity, or with none', async () => {
  const step = (name) => `w.step('${name}', () => {}),`;
  const { page, save } = await opened({ 'order.ts': serviceWith(step('Pack'), step('Ship')) });
  page.select('service/body/2');
  page.state.unsaved.set('code service/body/2/1', '() => ship()').set('code service/body/1/1', '() => pack(');

  save(serviceWith(step('Weigh'), step('Pack'), step('Ship')));
  await page.ask().then(() => page.ask());
  expect(page.state).toMatchObject({ selected: 'service/body/3', view: { open: { form: { title: 'Ship' } } } });
  expect([...page.state.unsaved]).toEqual([['code service/body/3/1', '() => ship()']]);

  save(serviceWith(step('Weigh'), step('Pack'), step('Bill')));
  await page.ask();
  expect([page.state.selected, page.state.unsaved.size]).toEqual(['service', 0]);
});

test.for(['emptied', 'cut short', 'removed'])(
  'the open service stays open across a save in which its file is first %s',
  async (how) => {
    const { page, save, folder } = await opened({
      'a.ts': serviceWith().replace("'Order'", "'First'"),
      'order.ts': serviceWith(),
    });
    await page.open('order.ts#0');
    if (how === 'removed') rmSync(join(folder, 'order.ts'));
    else save(how === 'emptied' ? '' : '// The');
    await page.ask();
    expect(page.state.view.open?.id).not.toBe('a.ts#0');
    save(serviceWith('w.persist(),'));
    await page.ask();
    expect(page.state).toMatchObject({
      view: { open: { id: 'order.ts#0' } },
      document: { text: serviceWith('w.persist(),') },
    });
  },
);

test('each service keeps its undo history while another is open, unless its file is saved meanwhile', async () => {
  const first = serviceWith().replace("'Order'", "'First'");
  const { page, read, save, dropStep } = await opened({ 'a.ts': first, 'order.ts': serviceWith() });
  await dropStep();
  await page.open('order.ts#0');
  expect(page.state.past).toEqual([]);
  await dropStep();

  await page.open('a.ts#0');
  expect([await page.undo(), read('a.ts')]).toEqual([undefined, first]);
  save(serviceWith('w.persist(),'));
  await page.open('order.ts#0');
  expect([await page.undo(), read()]).toEqual([undefined, serviceWith('w.persist(),')]);
});

test.for([
  ['a save in an editor', ({ save, page }) => page.ask(save(serviceWith('w.persist(),')))],
  ['a save that the page has not seen yet', ({ save }) => save(serviceWith('w.persist(),'))],
  ['a gesture', ({ dropStep }) => dropStep()],
  ['a change of a property', ({ act }) => act({ kind: 'set', at: 'service/name', text: 'Sale' })],
])('a draft in the source pane outlasts %s, and replaces that only when told to', async ([, change]) => {
  const project = await opened({ 'order.ts': serviceWith() });
  const { page, drafts, read } = project;
  const typed = serviceWith("w.delay('1h'),");
  drafts.type(typed);
  await change(project);
  const changed = read();
  await drafts.save();
  expect([drafts.current.text, drafts.isOutdated, read()]).toEqual([typed, true, changed]);

  await drafts.overwrite();
  expect([drafts.current, read()]).toEqual([undefined, typed]);
  expect([await page.undo(), read()]).toEqual([undefined, changed]);
});

test('a draft that is refused stays with its file while another is open', async () => {
  const { page, drafts } = await opened({ 'a.ts': serviceWith(), 'order.ts': serviceWith() });
  drafts.type(serviceWith('w.step(,'));
  await drafts.save();
  await page.open('order.ts#0');
  expect(drafts.current).toBeUndefined();
  await page.open('a.ts#0');
  expect(drafts.current).toMatchObject({ text: serviceWith('w.step(,'), refusal: expect.stringContaining('Line 11') });
});

test("what is typed while a draft is being saved is saved next, with the file's line ends", async () => {
  const withCrlf = (text) => text.replaceAll('\n', '\r\n');
  const { drafts, read } = await opened({ 'order.ts': withCrlf(serviceWith()) });
  drafts.type(serviceWith('w.persist(),'));
  void drafts.save();
  await Promise.resolve();
  drafts.type(serviceWith('w.persist(),', 'w.persist(),'));
  await drafts.save();
  expect([drafts.current, read()]).toEqual([undefined, withCrlf(serviceWith('w.persist(),', 'w.persist(),'))]);
});

test('the second of two quick deletes does not take the activity that has moved into the place of the first', async () => {
  const { page, read } = await opened({ 'order.ts': serviceWith('w.persist(),', "w.delay('1h'),") });
  const remove = () => page.act({ kind: 'remove', at: 'service/body/1' }, page.state.epoch);
  expect(await Promise.all([remove(), remove()])).toEqual([undefined, expect.stringContaining('was not done')]);
  expect(read()).toBe(serviceWith("w.delay('1h'),"));
});

test('while the file does not parse, the last picture stays, and only the source can be changed', async () => {
  const { page, read, save, act, dropStep } = await opened({ 'order.ts': serviceWith() });
  const { picture } = page.state;
  save(serviceWith('w.step(,'));
  await page.ask();
  expect(page.state).toMatchObject({ picture, document: { problem: expect.stringContaining('Line 11 is not valid') } });
  expect(await dropStep()).toContain('Line 11');
  expect(await act({ kind: 'rewrite', text: 'export {};' })).toContain('no longer have this service');
  expect([await act({ kind: 'rewrite', text: serviceWith() }), read()]).toEqual([undefined, serviceWith()]);
});

test('a file that is not in UTF-8 is never written', async () => {
  const latin = Buffer.from(serviceWith('// Größe'), 'latin1');
  const { page, act, folder } = await opened({ 'order.ts': latin });
  expect(page.state.document.problem).toContain('not in UTF-8');
  expect(await act({ kind: 'rewrite', text: serviceWith() })).toContain('not in UTF-8');
  expect(readFileSync(join(folder, 'order.ts'))).toEqual(latin);
});

test('only TypeScript files under the folder are offered, and a file keeps its mode', async () => {
  const outside = join(newFolder(), 'outside.ts');
  writeFileSync(outside, serviceWith());
  const { page, folder, dropStep } = await opened({ 'order.ts': serviceWith(), 'other.js': serviceWith() }, (own) => {
    symlinkSync(outside, join(own, 'linked.ts'));
    symlinkSync(join(outside, '..'), join(own, 'elsewhere'));
    chmodSync(join(own, 'order.ts'), 0o664);
  });
  expect(page.state.view.services.map(({ id }) => id)).toEqual(['order.ts#0']);
  for (const service of ['linked.ts#0', 'elsewhere/outside.ts#0', `${outside}#0`, 'other.js#0'])
    expect(await page.ask({ service, gesture: { kind: 'remove', at: 'service/body/0' } })).toContain('was not made');

  await page.open('order.ts#0');
  await dropStep();
  expect([readFileSync(outside, 'utf8'), statSync(join(folder, 'order.ts')).mode & 0o777]).toEqual([
    serviceWith(),
    0o664,
  ]);
  expect(readdirSync(folder).filter((name) => name.startsWith('.'))).toEqual([]);
});

test('a new service gets its file and its place in the config, in the style of that', async () => {
  const config = (imports, sites) =>
    `import { defineConfig } from "perdure"\r\n${imports}\r\nexport default defineConfig({ sites: { ${sites} } })\r\n`;
  const { page, read, folder } = await opened({ 'perdure.config.ts': config('', 'a: { b: { services: [] } }') });
  const create = (name, application) => page.ask({ create: { name, application } });
  expect([await create(' expense report ', 'a/b'), await create('Import', 'a / c')]).toEqual([undefined, undefined]);

  const imports = 'import { expenseReport } from "./expense-report.ts"\r\nimport { theImport } from "./import.ts"\r\n';
  expect(read('perdure.config.ts').replace(/\s/g, '').replace(/,\}/g, '}')).toBe(
    config(imports, 'a: { b: { services: [expenseReport] }, c: [theImport] }').replace(/\s/g, ''),
  );
  expect(read('expense-report.ts')).toContain(
    'export const expenseReport = defineService({\r\n  name: "ExpenseReport",\r\n',
  );
  expect(page.state.view).toMatchObject({ open: { id: 'import.ts#0' }, applications: ['a/b', 'a/c'] });

  expect(await create('ExpenseReport', 'a/b')).toContain('There is already a service');
  expect(await create('../Up', 'a/b')).toContain('must start with a letter');
  writeFileSync(join(folder, 'perdure.config.ts'), config('', '...sites'));
  expect([await create('Late', 'x/y'), existsSync(join(folder, 'late.ts'))]).toEqual([
    expect.stringContaining('in code'),
    false,
  ]);
});

test('a new service leaves no file behind if the config cannot be written', async () => {
  const config = join(newFolder(), 'perdure.config.ts');
  writeFileSync(config, 'export default defineConfig({ sites: {} });');
  const { page, folder } = await opened({}, (own) => symlinkSync(config, join(own, 'perdure.config.ts')));
  expect(await page.ask({ create: { name: 'Late', application: 'a/b' } })).toContain('perdure.config.ts');
  expect(readdirSync(folder)).toEqual(['perdure.config.ts']);
});
