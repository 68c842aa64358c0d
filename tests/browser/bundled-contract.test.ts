// Bundles the built package as a caller's bundler does, through its package.json.
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { afterAll, expect, test } from 'vitest';
import { newPage } from '../support/browser.ts';
import { startFarm } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';

const SOURCE = resolve('tests/system/generated-clients');
const CONTRACT = readFileSync(join(SOURCE, 'catalogue.ts'), 'utf8');

const project = newFolder();
const installed = join(project, 'node_modules/perdure');
mkdirSync(installed, { recursive: true });
for (const name of ['package.json', 'dist']) cpSync(name, join(installed, name), { recursive: true });
symlinkSync(resolve('node_modules'), join(installed, 'node_modules'));
afterAll(() => rmSync(project, { recursive: true, force: true }));

/** The code of a contract with the typed client, the packages in it, and how many of its bytes are Perdure's. */
async function bundle(platform, from) {
  const contents = `${CONTRACT.replace('perdure/client', from)}\nexport { createClient } from 'perdure/client';`;
  const { outputFiles, metafile } = await build({
    stdin: { contents, loader: 'ts', resolveDir: project },
    ...{ platform, bundle: true, minify: true, format: 'iife', globalName: 'bundled', write: false, metafile: true },
  });
  const bytes = {};
  for (const [path, { bytesInOutput }] of Object.entries(Object.values(metafile.outputs)[0].inputs)) {
    const name = /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(path)?.[1];
    if (name && bytesInOutput > 0) bytes[name] = (bytes[name] ?? 0) + bytesInOutput;
  }
  return { code: outputFiles[0].text, bytes };
}

test.for([
  ['node', 'perdure'],
  ['node', 'perdure/client'],
  ['browser', 'perdure/client'],
])('for %s, a contract that imports %s is bundled without the server', async ([platform, from]) => {
  const { bytes } = await bundle(platform, from);
  expect(['@exodus/bytes', 'devalue', 'perdure', 'zod']).toEqual(expect.arrayContaining(Object.keys(bytes)));
  expect(bytes.perdure).toBeLessThan(15_000);
});

test('in a browser the typed client calls a host, sends a call again, and throws a refusal', async () => {
  const farm = await startFarm({ config: join(SOURCE, 'perdure.config.ts') });
  const { key } = await farm.api.post('/keys', { name: 'page', scope: 'app:shop/stock' });
  await farm.applied();
  const page = await newPage(farm.host.url);
  await page.route('**/page', (route) => route.fulfill({ contentType: 'text/html', body: '<title>Shop</title>' }));
  await page.route('**/Add', (route) => route.fulfill({ status: 503 }), { times: 1 });
  await page.goto('/page');
  await page.addScriptTag({ content: (await bundle('browser', 'perdure/client')).code });

  const seen = await page.evaluate(async (key) => {
    const client = bundled.createClient(bundled.catalogue, { url: `${location.origin}/shop/stock/Catalogue`, key });
    const item = { part: { name: 'Öse', parts: [] }, serial: 2n ** 60n, at: new Date(0), extras: null };
    const add = (currency) => client.Add({ ...item, picture: Uint8Array.of(1, 255), price: { amount: '2', currency } });
    const { reply } = await add('EUR');
    return [reply.serial, reply.at, [...reply.picture], await add('USD').catch(({ code }) => code)];
  }, key);
  expect(seen).toEqual([2n ** 60n, new Date(0), [1, 255], 'too dear']);
});
