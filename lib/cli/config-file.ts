import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { createJiti } from 'jiti';
import * as client from '../client/index.ts';
import { type Config, ConfigError } from '../host/config.ts';
import * as perdure from '../index.ts';
import { DefinitionError } from '../workflow/definition/mistakes.ts';
import { placeIn } from './place.ts';

interface ConfigModule {
  readonly default: Config;
  /** What `perdure start --demo` runs. */
  readonly demo?: (context: { url: string; home: string; signal: AbortSignal }) => Promise<void>;
}

export async function loadConfig(file: string): Promise<ConfigModule> {
  const path = resolve(file);
  if (!existsSync(path))
    throw new ConfigError(`There is no config at ${path}. Name one with --config, or write one with "perdure init".`);

  // The author's files must get this very copy of the library, or `instanceof` would fail between the two.
  const jiti = createJiti(import.meta.url, {
    virtualModules: { perdure, 'perdure/client': client },
    interopDefault: false,
    moduleCache: false,
  });
  const loaded = await jiti.import<Partial<ConfigModule>>(path).catch((error: Error) => {
    throw new ConfigError(describeError(error, path), { cause: error });
  });
  if (typeof loaded.default?.sites !== 'object')
    throw new ConfigError(`${file} must end with: export default defineConfig({ sites: … })`);
  return { default: loaded.default, demo: loaded.demo };
}

function describeError(error: Error, path: string): string {
  const place = placeIn(error.stack) ?? relative('', path);
  if (!(error instanceof DefinitionError)) return `${place}: ${error.message}`;
  const lines = error.mistakes.map(({ text, origin }) => `  ${placeIn(origin?.stack) ?? place}: ${text}`);
  return [error.heading, ...lines].join('\n');
}
