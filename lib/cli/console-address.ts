import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from './environment.ts';

/** Lets commands with the same home find this console. A console with no home of its own leaves nothing behind. */
export function noteConsole(home: string, url: string): void {
  if (existsSync(home)) writeFileSync(join(home, 'console-url'), url);
}

/** Where a command reaches the console. */
export function consoleAddress({
  PERDURE_URL: given,
  PERDURE_HOME: home,
  PERDURE_CONSOLE_PORT: port,
}: Environment): string {
  const noted = join(home, 'console-url');
  return given ?? (existsSync(noted) ? readFileSync(noted, 'utf8') : `http://127.0.0.1:${port}`);
}
