import type { Flags } from './flags.ts';

const BAR_WIDTH = 30;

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
