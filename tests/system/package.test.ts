import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { consoleClient } from '../support/console-client.ts';
import { newFolder } from '../support/folders.ts';
import { send } from '../support/processes.ts';

const outside = newFolder();
const project = join(outside, 'my project');
const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|PERDURE_|NODE_ENV|FORCE_COLOR)/.test(name));
const env = { ...Object.fromEntries(inherited), PERDURE_HOST_PORT: '0', PERDURE_CONSOLE_PORT: '0' };
const run = async (cwd, program, ...args) =>
  (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 1e8 })).stdout;
afterAll(() => rmSync(outside, { recursive: true, force: true }));

test('the package holds the command, the console, the schemas, the manual and the examples that it links to, and no sources', async () => {
  const [{ files }] = JSON.parse(await run('.', 'npm', 'pack', '--ignore-scripts', '--dry-run', '--json'));
  const folders = new Set(files.flatMap(({ path }) => /^\.next\/[^/]+\/|^[^/.]+\//.exec(path)?.[0] ?? []));
  expect([...folders].sort()).toEqual([
    '.next/node_modules/',
    '.next/server/',
    '.next/static/',
    'dist/',
    'docs/',
    'examples/',
    'prisma/',
  ]);
  const manual = files.filter(({ path }) => /^docs\/.*\.md$/.test(path)).map(({ path }) => readFileSync(path, 'utf8'));
  const linked = Array.from(manual.join('').matchAll(/\]\(\.\.\/(examples[^)#]*)/g), ([, path]) => path);
  expect(linked).toContain('examples/loan/service.ts');
  expect(linked.filter((link) => !files.some(({ path }) => path.startsWith(link)))).toEqual([]);
  expect(files.filter(({ path }) => path.endsWith('.map'))).toEqual([]);
});

test('from the tarball, in a path with spaces: init, test, check the types, and develop a first service', async () => {
  mkdirSync(project);
  const packed = await run('.', 'npm', 'pack', '--ignore-scripts', '--pack-destination', outside);
  await run(
    project,
    'npm',
    'install',
    '--ignore-scripts',
    '--prefer-offline',
    '--engine-strict',
    join(outside, packed.trim().split('\n').at(-1)),
  );
  const [megabytes] = (await run(project, 'du', '-sm', '--apparent-size', 'node_modules')).split('\t');
  expect(Number(megabytes)).toBeLessThan(250);
  await run(project, 'npx', 'perdure', 'init');
  expect(await run(project, 'npm', 'test')).toMatch(/pass 1\b/);
  expect(await run(project, resolve('node_modules/.bin/tsc'), '--skipLibCheck', 'false')).toBe('');

  const dev = spawn(process.execPath, ['node_modules/.bin/perdure', 'dev'], { cwd: project, env });
  let output = '';
  for (const stream of [dev.stdout, dev.stderr])
    stream.on('data', (text) => {
      output += text;
    });
  const printed = async (pattern) => {
    await expect.poll(() => output, { timeout: 60_000 }).toMatch(pattern);
    return pattern.exec(output)[1];
  };
  const edit = (from, to) => {
    output = '';
    const file = join(project, 'approval.ts');
    writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
  };

  try {
    const link = await printed(/(http\S+setup\S+)/);
    const { body } = await send('POST', `${await printed(/loaded, at (\S+)/)}/main/requests/Approval/Ask`, {
      subject: 'A new laptop',
    });
    const browser = consoleClient(link);
    await browser.follow(link, 'admin');
    await browser.signIn('admin');
    expect((await browser.request(`/instances/${body.id}`)).text).toContain('A new laptop');

    edit("w.delay('3 days')", "w.delay('3 dais')");
    await printed(/approval\.ts:\d+: "3 dais" is not a duration/);
    edit("'Deadline', w.delay('3 dais')", "'Limit', w.delay('3 days')");
    await printed(/"Deadline" is under way, but is gone/);
    edit("'Limit'", "'Deadline'");
    const answer = await send('POST', `${await printed(/loaded, at (\S+)/)}/main/requests/Approval/Answer`, {
      id: body.id,
      approved: true,
    });
    expect(answer.body).toEqual({ status: 'approved' });
  } finally {
    if (dev.kill('SIGINT')) await once(dev, 'exit');
  }
});
