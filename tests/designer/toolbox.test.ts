import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { toolsOf } from '../../lib/designer/gestures/tools.ts';
import { TestKit } from '../../lib/testing/index.ts';
import { outlineOf } from '../../lib/workflow/definition/outline.ts';
import { editing, serviceWith } from './editing.ts';

// Inside the checkout, where `perdure` is the built package with its declarations.
const folder = resolve(mkdtempSync('.docs-'));
afterAll(() => rmSync(folder, { recursive: true }));

const OWN = `import { defineActivity, defineComposite } from 'perdure';
interface Parcel { kg: number; kind: 'box' | 'tube'; tags: readonly string[]; at: Date }
export const weigh = defineActivity({ name: 'Weigh', run: (parcel: Parcel) => parcel.kg });
export const unknown = defineActivity({ name: 'Unknown', run: (url: URL) => url.href });
export const twice = defineComposite({ name: 'Twice', variables: (n: number) => ({ n }), body: (w) => w.persist(), result: ({ n }) => n });`;
writeFileSync(join(folder, 'own.ts'), OWN);

async function load(name, { text }) {
  writeFileSync(join(folder, `${name}.ts`), text);
  return (await import(join(folder, `${name}.ts`))).order;
}

test('each tool, dropped twice and copied, loads, is named, and passes the type checker', async () => {
  const start = serviceWith("w.try(w.persist(), { catch: { '*': (w) => w.sequence() } }),");
  const file = editing(start, { others: { 'own.ts': OWN } });
  file.make({ kind: 'define', name: 'Print label', to: file.gap('Add to Try: catch *') });
  const tools = toolsOf(file.context);
  for (const { id } of [...tools, ...tools]) file.drop(id, 'Add after Print label');
  file.make({ kind: 'copy', at: file.at('Try'), to: file.gap('Add after Place') });

  const { nodes } = (await load('all', file)).definition;
  const dropped = nodes.filter(({ parent }) => parent?.slot.kind === 'catch');
  expect(dropped).toHaveLength(2 * (2 * tools.length + 1));
  expect(dropped.filter(({ activity }) => !activity.name && !activity.receiver)).toEqual([]);

  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    types: ['node'],
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const { stdout, status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', folder]);
  expect([String(stdout), status]).toEqual(['', 0]);
});

test('every field that is offered for a key, as a function or as XPath, leads a message to its instance', async () => {
  const start = serviceWith()
    .replace("  name: 'Order',", "$&\n  soap: { namespace: 'urn:shop' },")
    .replace(/Place: .*\n/, '')
    .replace(/w.receive.*\n/, '');
  const made = editing(start)
    .drop('Receive and reply', 'Add to the service: body')
    .drop('Receive and reply', 'Add after Start');
  const outlines = { Order: outlineOf((await load('keys', made)).definition) };
  const readersOf = (title, label) => editing(made.text, { outlines }).property(title, label);
  const [sets, finds] = [readersOf('Start', 'Sets the keys'), readersOf('Request', 'Finds its instance by')];
  expect(finds.keys.readers.map(({ label }) => label)).toEqual(['request.id', 'request.id, as XPath']);
  expect(sets.keys.readers).toHaveLength(3);

  for (const [index, { value }] of sets.keys.readers.entries()) {
    const file = editing(made.text).make({ kind: 'code', at: sets.entries[0].at, code: value });
    file.make({ kind: 'code', at: finds.entries[0].at, code: finds.keys.readers[index % 2].value });
    const service = await load(`keys-${index}`, file);
    const client = new TestKit({ services: [service] }).client(service);
    const { instanceId, reply } = await client.Start({});
    expect((await client.Request({ id: reply.id })).instanceId).toBe(instanceId);
  }
});
