import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { type Command, Option } from 'commander';
import { ask } from '../question.ts';
import { request } from './api.ts';

const BAR_WIDTH = 30;

/** What commander makes of the flags. The API checks the values. */
export type Flags = Readonly<Record<string, unknown>> & { json?: boolean; yes?: boolean; dryRun?: boolean };

/** A subcommand, with its example in `--help` and with `--json`. */
export function subcommand(
  parent: Command,
  usage: string,
  summary: string,
  example: string,
  isDefault = false,
): Command {
  return parent
    .command(usage, { isDefault })
    .description(summary)
    .option('--json', 'print JSON, for scripts')
    .addHelpText('after', `\nExample:\n  perdure ${example}`);
}

export function group(program: Command, name: string, summary: string, example: string): Command {
  return program.command(name).description(summary).addHelpText('after', `\nExample:\n  perdure ${example}`);
}

export function destructive(command: Command): Command {
  return command
    .option('--reason <text>', 'why, for the audit log')
    .option('--dry-run', 'only say what would happen')
    .option('-y, --yes', 'do not ask first');
}

/** A flag for each field of a filter, so that the command line takes whatever the API does. */
export function filterFlags(command: Command, fields: object): Command {
  for (const field of Object.keys(fields)) {
    const flag = new Option(`--${field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)} <value>`).helpGroup(
      'Filter:',
    );
    command.addOption(field === 'where' ? flag.argParser((test, tests: string[] = []) => [...tests, test]) : flag);
  }
  return command;
}

/** Resolves to whether to go ahead. Where nobody can be asked, it takes `--yes`. */
export async function confirm(what: string, { yes, dryRun, json }: Flags): Promise<boolean> {
  if (dryRun) {
    console.log(json ? JSON.stringify({ dryRun: what }) : `Dry run: this would ${what}.`);
    return false;
  }
  if (yes) return true;
  if (!process.stdin.isTTY) throw new Error(`This would ${what}. Add --yes to go ahead.`);

  if (await ask(`This will ${what}. Go ahead?`)) return true;
  throw new Error('Nothing was done.');
}

export function show(result: unknown, { json }: Flags, forPeople: () => string): void {
  console.log(json ? JSON.stringify(result, null, 2) : forPeople());
}

export function table<Row>(rows: readonly Row[], columns: readonly (keyof Row & string)[]): string {
  if (rows.length === 0) return 'None.';
  return aligned([
    columns.map((name) => name.replace(/[A-Z]/g, ' $&').toUpperCase()),
    ...rows.map((row) => columns.map((name) => cell(row[name]).slice(0, 100))),
  ]);
}

export function facts(values: object): string {
  return aligned(Object.entries(values).flatMap(([name, value]) => (cell(value) === '' ? [] : [[name, cell(value)]])));
}

export function showProgress(done: number, total: number, isOver: boolean): void {
  if (!process.stderr.isTTY) return;
  const filled = Math.round((BAR_WIDTH * done) / Math.max(total, 1));
  process.stderr.write(
    `\r${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${done} of ${total}${isOver ? '\n' : ''}`,
  );
}

export async function streamOut(route: string, input: object): Promise<void> {
  const { body } = await request(route, input);
  if (body) await pipeline(body, process.stdout, { end: false });
}

/** A file, or with `-` standard input. */
export function readInput(file: string): Promise<Buffer> {
  return file === '-' ? buffer(process.stdin) : readFile(file);
}

/** In whichever Unicode encoding an editor or a shell has saved it. */
export function textOf(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

export function jsonOf(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${what} is not valid JSON: ${(error as Error).message}`);
  }
}

/** `name=value` arguments. */
export function pairsOf(pairs: readonly string[]): [string, string][] {
  return pairs.map((pair) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined || value === undefined) throw new Error(`"${pair}" is not like name=value.`);
    return [name.trim(), value];
  });
}

/** Callers' text must not be able to move the cursor or colour the terminal. */
function cell(value: unknown): string {
  const isList = Array.isArray(value) && value.every((item) => typeof item !== 'object');
  const text = isList
    ? value.join(', ')
    : typeof value === 'object' && value !== null
      ? JSON.stringify(value)
      : String(value ?? '');
  return text.replace(/\p{Cc}/gu, ' ');
}

function aligned(lines: readonly string[][]): string {
  const widths = (lines[0] ?? []).map((_cell, column) => Math.max(...lines.map((line) => line[column]?.length ?? 0)));
  return lines
    .map((line) =>
      line
        .map((text, column) => text.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
