import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { createJiti } from 'jiti';
import * as client from '../client/index.ts';
import { type Config, ConfigError } from '../host/config.ts';
import * as perdure from '../index.ts';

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
    throw new ConfigError(`${placeOf(error) ?? relative('', path)}: ${error.message}`, { cause: error });
  });
  if (typeof loaded.default?.sites !== 'object')
    throw new ConfigError(`${file} must end with: export default defineConfig({ sites: … })`);
  return { default: loaded.default, demo: loaded.demo };
}

/** The file and line of the author's that an error came from. */
function placeOf({ stack = '' }: Error): string | undefined {
  const places = stack.matchAll(/^ +at (?:.*?\()?(?:async )?((?:\/|[A-Z]:\\).+?\.[cm]?ts):(\d+):\d+\)?$/gm);
  const [, file, line] = [...places].find(([, path = '']) => !path.includes('node_modules')) ?? [];
  return file && `${relative('', file)}:${line}`;
}
