// Builds the library, the command and the console. With --library, it leaves the console out.
import { execFileSync } from 'node:child_process';
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { readAnswerSchemas } from './answer-schemas.ts';

function run(program: string, ...args: string[]): void {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: '1', CHECKPOINT_DISABLE: '1' };
  execFileSync(process.execPath, [join('node_modules', program), ...args], { env, stdio: 'inherit' });
}

run('prisma/build/index.js', 'generate', '--config', 'prisma/prisma.config.ts', '--no-hints');
writeFileSync('lib/admin/answers.generated.json', JSON.stringify(readAnswerSchemas()));

const isWhole = !process.argv.includes('--library');
if (isWhole) rmSync('dist', { recursive: true, force: true });
buildSync({
  entryPoints: {
    index: 'lib/index.ts',
    client: 'lib/client/index.ts',
    testing: 'lib/testing/index.ts',
    register: 'lib/register.ts',
    perdure: 'lib/cli/main.ts',
  },
  outdir: 'dist',
  bundle: true,
  // The entry points share their chunks, and so one copy of each class.
  splitting: true,
  // Users install the dependencies. Of the other packages, of which some are huge, they get only the code that is used.
  external: Object.keys(manifest.dependencies),
  // That code may require Node's own modules. The client also loads in browsers, which have no `process`.
  banner: { js: 'const require = globalThis.process?.getBuiltinModule;' },
  format: 'esm',
  platform: 'node',
  target: 'node20',
});

if (isWhole) {
  run('typescript/bin/tsc', '--project', 'scripts/tsconfig.declarations.json');
  run('next/dist/bin/next', 'build');

  // Next.js has traced the few of its own files that serving needs. From here the built pages find them.
  renameSync('.next/standalone/node_modules', '.next/node_modules');
  rmSync('.next/standalone', { recursive: true });

  // npm leaves symbolic links out of a package, so the checkout would work and the installed console would not.
  const link = readdirSync('.next', { recursive: true, withFileTypes: true }).find((entry) => entry.isSymbolicLink());
  if (link)
    throw new Error(
      `The console's build links to ${link.name}. Add that package to transpilePackages in next.config.mjs.`,
    );
}
