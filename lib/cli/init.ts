import { appendFileSync, copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../db/package-root.ts';

const SCRIPTS = { start: 'perdure start', dev: 'perdure dev', test: 'node --import perdure/register --test *.test.ts' };

const TYPESCRIPT = {
  compilerOptions: {
    strict: true,
    noEmit: true,
    module: 'preserve',
    target: 'es2023',
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    types: ['node'],
  },
};

/** Never overwrites what is there. */
export function runInit(): void {
  const starter = join(packageRoot(), 'examples/starter');
  const files = readdirSync(starter);
  const taken = files.find((file) => existsSync(file));
  if (taken) throw new Error(`There is already a ${taken} here, so nothing was written.`);

  for (const file of files) copyFileSync(join(starter, file), file);
  if (!existsSync('tsconfig.json')) writeJson('tsconfig.json', TYPESCRIPT);
  // It holds the embedded database and its password.
  appendFileSync('.gitignore', `${existsSync('.gitignore') ? '' : 'node_modules'}\n.perdure\n`);

  const manifest = existsSync('package.json') ? JSON.parse(readFileSync('package.json', 'utf8')) : { private: true };
  const own = Object.entries<string>(manifest.scripts ?? {}).filter(
    ([, script]) => !script.includes('no test specified'),
  );
  writeJson('package.json', { ...manifest, scripts: { ...SCRIPTS, ...Object.fromEntries(own) } });

  console.log(`Wrote ${files.join(', ')}. Run it with "npx perdure dev", and then:\n`);
  console.log(`  curl localhost:4701/main/requests/Approval/Ask --json '{"subject": "A new laptop"}'`);
}

function writeJson(file: string, value: object): void {
  writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);
}
