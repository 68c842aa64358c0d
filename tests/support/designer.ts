import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { newFolder } from './folders.ts';
import { launch } from './processes.ts';

const TYPESCRIPT = {
  compilerOptions: {
    ...{ strict: true, noEmit: true, module: 'preserve', target: 'es2023' },
    ...{ allowImportingTsExtensions: true, skipLibCheck: true, types: ['node'] },
  },
};

/** `perdure dev` in a new project that has Perdure and TypeScript installed, and these files. */
export async function startDev(files = {}, variables = {}) {
  const folder = newFolder();
  mkdirSync(join(folder, 'node_modules'));
  for (const name of ['typescript', '@types'])
    symlinkSync(resolve('node_modules', name), join(folder, 'node_modules', name));
  symlinkSync(resolve('.'), join(folder, 'node_modules/perdure'));
  const save = (name, text) => writeFileSync(join(folder, name), text);
  for (const [name, text] of Object.entries({ 'tsconfig.json': JSON.stringify(TYPESCRIPT), ...files }))
    save(name, text);

  const dev = launch(['dev'], variables, { cwd: folder });
  const link = await dev.printed(/(\S+token=\S+)\n/);
  const url = (await dev.printed(/Designer +(\S+)/)).replace('/designer', '');
  return { folder, dev, link, url, save, read: (name) => readFileSync(join(folder, name), 'utf8') };
}
