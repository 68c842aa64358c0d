import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { newFolder } from '../support/folders.ts';
import { AT_A_TERMINAL, launch, runCommand, send } from '../support/processes.ts';

const OFFER = 'Terminate the instances that no longer fit, and go on? [y/N]';

const project = newFolder();
let dev: ReturnType<typeof launch>;
let source = '';
let url = '';

/** Saves the starter's service with these changes, and forgets what was printed before. */
function save(from = '', to = '') {
  Object.assign(dev, { stdout: '', stderr: '' });
  // In one move, so that it is seen as one save.
  writeFileSync(join(project, '.draft'), source.replace(from, to));
  renameSync(join(project, '.draft'), join(project, 'approval.ts'));
}

async function loaded() {
  url = await dev.printed(/loaded, at (\S+)/);
}

const lineOf = (text) => source.split('\n').findIndex((line) => line.includes(text)) + 1;
const complaint = () => expect.poll(() => dev.stderr);
const call = (operation, body) => send('POST', `${url}/main/requests/Approval/${operation}`, body);

beforeAll(async () => {
  await runCommand(['init'], {}, { cwd: project });
  source = readFileSync(join(project, 'approval.ts'), 'utf8');
  const config = join(project, 'perdure.config.ts');
  writeFileSync(config, readFileSync(config, 'utf8').replace('open: true', 'open: false'));

  dev = launch(['dev'], AT_A_TERMINAL, { cwd: project, input: null });
  await loaded();
  await dev.printed(/(Database)/);
});

test('an application that is not open takes calls with no key', async () => {
  const { body } = await call('Ask', { subject: 'A desk' });
  expect((await call('Answer', { id: body.id, approved: true })).body).toEqual({ status: 'approved' });
});

test.for([
  ['a syntax error', "w.delay('3 days')", "w.delay('3 days' 1)", 'ParseError'],
  ['a wrong value', "'3 days'", "'3 dais'", '"3 dais" is not a duration'],
  [
    'a mistake in the tree',
    "'Answer', {",
    "'Reply', {",
    '"Reply" receives "Reply", which the service does not declare',
  ],
])('%s is shown with its file and line, and the services from before go on', async ([, from, to, message]) => {
  save(from, to);
  await complaint().toContain(`approval.ts:${lineOf(from)}: ${message}`);

  const { body } = await call('Ask', { subject: 'A desk' });
  expect((await call('Answer', { id: body.id, approved: true })).status).toBe(200);
});

test("a step's fault, which its caller is not told, is shown with its file and line", async () => {
  save('handle: ({ request }) => request', 'handle: ({ request }) => request.no.such');
  await loaded();
  expect((await call('Ask', { subject: 'A desk' })).status).toBe(500);
  await complaint().toContain(`approval.ts:${lineOf('handle: ')}: "Ask/handle" in Approval has failed with TypeError`);
});

test('instances that an edit strands are terminated only on a yes, and a later save withdraws the offer', async () => {
  save();
  await loaded();
  const { body: waiting } = await call('Ask', { subject: 'A chair' });
  const show = async () =>
    JSON.parse((await runCommand(['instances', 'show', waiting.id, '--json'], {}, { cwd: project })).stdout);

  save("'Deadline'", "'Limit'");
  await complaint().toContain(OFFER);
  save("'Deadline'", "'Last day'");
  await complaint().toContain(OFFER);
  dev.type('n\n');
  save();
  await loaded();
  expect(await show()).toMatchObject({ status: 'idle' });

  save("'Deadline'", "'Limit'");
  await complaint().toContain(OFFER);
  dev.type('y\n');
  await loaded();
  expect(await show()).toMatchObject({ status: 'terminated', reason: 'An edit has stranded it.' });
  expect((await call('Ask', { subject: 'A lamp' })).status).toBe(200);
});

test('it stops while the offer is open', async () => {
  save();
  await complaint().toContain(OFFER);
  expect(await dev.stop('SIGINT')).toBe(0);
});
