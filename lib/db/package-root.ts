import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** The folder that Perdure is installed in, whether this code runs from its source or its bundle. */
export function packageRoot(): string {
  return dirname(createRequire(import.meta.url).resolve('perdure/package.json'));
}
