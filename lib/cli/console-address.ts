import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Lets commands with the same home find this console. A console with no home of its own leaves nothing behind. */
export function noteConsole(home: string, url: string): void {
  if (existsSync(home)) writeFileSync(join(home, 'console-url'), url);
}

export function notedConsole(home: string): string | undefined {
  const file = join(home, 'console-url');
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}
