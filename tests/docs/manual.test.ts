import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { LEVELS } from '../../lib/settings/schema.ts';
import { RECORD_KINDS } from '../../lib/tracking/record.ts';
import { ERROR_STATUSES } from '../../lib/wire/call-error.ts';
import * as activities from '../../lib/workflow/activities/index.ts';
import manifest from '../../package.json' with { type: 'json' };
import { createDatabase } from '../support/database.ts';
import { newFolder } from '../support/folders.ts';
import { launchHost } from '../support/processes.ts';
import { routesTable } from './routes-table.ts';
import { settingsTable } from './settings-table.ts';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(page, 'utf8');
const node = (...args) =>
  promisify(execFile)(process.execPath, args).catch((error) => Promise.reject(new Error(error.stdout + error.stderr)));

// Inside the checkout, where `perdure` is the built package with its declarations.
const folder = mkdtempSync('.docs-');
afterAll(() => rmSync(folder, { recursive: true }));

const files = new Map();
for (const [, name, code] of PAGES.flatMap((page) => [...read(page).matchAll(/^```ts (\S+)\n(.*?)^```/gms)]))
  files.set(name, (files.get(name) ?? '') + code);
for (const [name, code] of files) writeFileSync(join(folder, name), code);

test("the manual's code compiles in strict mode, against the package's declarations", async () => {
  writeFileSync(join(folder, 'types.ts'), read('tests/docs/type-errors.ts.txt'));
  const compilerOptions = {
    strict: true,
    noEmit: true,
    declaration: true,
    module: 'nodenext',
    target: 'es2023',
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    types: ['node'],
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  expect((await node('node_modules/typescript/bin/tsc', '--project', folder)).stdout).toBe('');
});

test.for([...files].filter(([, code]) => /assert|storeChecks/.test(code)).map(([name]) => name))(
  '%s runs, and its assertions hold',
  async (name) => {
    expect((await node('node_modules/jiti/lib/jiti-cli.mjs', join(folder, name))).stderr).toBe('');
  },
);

test("the tutorial's config serves its calls", async () => {
  const host = await launchHost(
    { PERDURE_HOME: newFolder(), PERDURE_DATABASE_URL: await createDatabase() },
    join(folder, 'perdure.config.ts'),
  );
  const { body } = await host.call('acme/finance/ExpenseReport/Submit', { amount: 40, description: 'Taxi' });
  await host.call('acme/finance/ExpenseReport/Decide', { id: body.id, approved: true });
  expect(await host.printed(/"msg":"(R-\w+ is approved)"/)).toBe(`${body.id} is approved`);
});

test('the reference tables say what the schemas do', () => {
  expect(read('docs/settings.md')).toContain(settingsTable());
  expect(read('docs/api.md')).toContain(routesTable());
  for (const [code, status] of Object.entries(ERROR_STATUSES))
    expect(read('docs/messaging.md')).toMatch(new RegExp(`^\\| [\\d, ]*${status}.*\`${code}\``, 'm'));
  for (const [type, { level }] of Object.entries(RECORD_KINDS))
    expect(read('docs/monitoring.md')).toMatch(new RegExp(`^\\| \`${level}\` .*\`${type}\``, 'm'));
  for (const level of LEVELS) expect(read('docs/monitoring.md')).toContain(`| \`${level}\` |`);
  for (const name of Object.keys(activities))
    expect(
      ['activities', 'messaging', 'children', 'tasks', 'tutorial'].map((page) => read(`docs/${page}.md`)).join(),
    ).toContain(`w.${name}`);
});

test('every link in the manual leads somewhere, also in the installed package', () => {
  const isPacked = (path) => ['README.md', 'LICENSE', ...manifest.files].includes(path.split('/')[0]);
  const anchorsOf = (page) =>
    Array.from(read(page).matchAll(/^#+ (.+)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && isPacked(target) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
