import { execFile } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { z } from 'zod';
import { isPortable } from '../../lib/client/portable-pattern.ts';
import { startFarm } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { refusedByPython, valuesOf } from '../support/openapi.ts';
import { send } from '../support/processes.ts';

const SOURCE = resolve('tests/system/generated-clients');
const farm = await startFarm({ config: join(SOURCE, 'perdure.config.ts') });
const serviceUrl = `${farm.host.url}/shop/stock/Catalogue`;
const documents = {
  admin: await farm.api.get('/openapi.json'),
  service: (await send('GET', `${serviceUrl}/openapi.json`)).body,
};

const project = newFolder();
afterAll(() => rmSync(project, { recursive: true, force: true }));
// What npm tells a script about our project must not reach the caller's.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_')));
const run = (program, ...args) =>
  promisify(execFile)(program, args, { cwd: project, env }).then(
    ({ stdout }) => stdout,
    ({ stdout, stderr }) => expect.fail(stdout + stderr),
  );

test.for(Object.keys(documents))('the %s document refers only to its own components, and nests no $defs', (name) => {
  const names = Object.keys(documents[name].components.schemas);
  const references = new Set(valuesOf('$ref', documents[name]));
  expect([...references].sort()).toEqual(names.map((name) => `#/components/schemas/${name}`).sort());
  expect(names.filter((name) => !/^[a-zA-Z0-9._-]+$/.test(name))).toEqual([]);
  expect(valuesOf('$defs', documents[name])).toEqual([]);
});

test.for(Object.keys(documents))('Python compiles every pattern of the %s document', (name) => {
  const patterns = valuesOf('pattern', documents[name]).filter((value) => typeof value === 'string');
  expect(patterns).not.toEqual([]);
  expect(refusedByPython(patterns)).toEqual([]);
});

test('a pattern that Python lacks can still be read in the document, and the host still checks it', async () => {
  const { name } = documents.service.components.schemas.ScrapRequest.properties;
  expect(name).toEqual({ type: 'string', 'x-pattern': '^\\p{L}+$' });
  expect((await send('POST', `${serviceUrl}/Scrap`, { name: '7', parts: [] })).status).toBe(400);
});

test("Python compiles whichever of an author's patterns is kept, and zod's usual ones are kept", () => {
  const pieces =
    String.raw`[ [ ] ] [^ ( ) (?: (?= (?! (?<a> (?<= - - + * ? {2} | ^ $ . a z \w \d \b \B \p{L} \1 \k<a> \e
    \cJ \0 \- \] \\ \x41 \u0041 \u{41} \uD83D\uDE00`.split(/\s+/);
  const isValid = (pattern) => {
    try {
      return Boolean(new RegExp(pattern));
    } catch {
      return false;
    }
  };
  const drawn = fc.sample(fc.array(fc.constantFrom(...pieces), { maxLength: 7 }), { numRuns: 50_000, seed: 1 });
  const kept = drawn.map((parts) => parts.join('')).filter((pattern) => isValid(pattern) && isPortable(pattern));
  expect(kept.length).toBeGreaterThan(5000);
  expect(refusedByPython(kept)).toEqual([]);

  const usual = [z.email(), z.uuid(), z.iso.datetime({ offset: true }), z.iso.duration(), z.base64(), z.ipv6()];
  expect(usual.map((schema) => z.toJSONSchema(schema).pattern).filter((pattern) => !isPortable(pattern))).toEqual([]);
});

test('clients that openapi-typescript generates compile strictly, and call a host and a console', async () => {
  for (const file of ['package.json', 'package-lock.json', 'caller.ts'])
    cpSync(join(SOURCE, file), join(project, file));
  await run('npm', 'ci', '--ignore-scripts', '--prefer-offline', '--no-audit');
  for (const [name, document] of Object.entries(documents)) {
    writeFileSync(join(project, `${name}.json`), JSON.stringify(document));
    await run(
      'node_modules/.bin/openapi-typescript',
      `${name}.json`,
      '--default-non-nullable=false',
      '-o',
      `${name}.ts`,
    );
  }
  const strictly = [
    '--strict',
    '--noUncheckedIndexedAccess',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    'caller.ts',
  ];
  await run('node_modules/.bin/tsc', ...strictly);
  await run(resolve('node_modules/.bin/tsc'), ...strictly);

  const { call } = await import(join(project, 'caller.js'));
  expect(await call(serviceUrl, `${farm.console.url}/api/v1`, farm.api.token)).toEqual({
    inner: 'Öse',
    limit: '1',
    ofInstance: 'Catalogue',
    listed: ['Catalogue'],
    key: 'generated',
    missing: 'not-found',
  });
});
