import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';

/** Edits often come in quick succession, and only the last needs checking. */
const DEBOUNCE_MS = 400;
const ERROR = /^(.+?)\((\d+),(\d+)\): error TS\d+: (.*(?:\r?\n +.*)*)/gm;
const LONGEST_TYPE = 90;

interface CompilerError {
  readonly path: string;
  readonly line: number;
  readonly column: number;
  readonly text: string;
}

/** Runs the project's own TypeScript compiler, if it has one, after each change. */
export class TypeCheck {
  result: { readonly state: 'running' | 'done' | 'absent'; readonly errors: readonly CompilerError[] } = {
    state: 'absent',
    errors: [],
  };
  private readonly folder: string;
  private outdated = new AbortController();

  constructor(folder: string) {
    this.folder = folder;
  }

  /** What it has found so far is forgotten, since the lines may have moved. */
  runSoon(): void {
    this.stop();
    const compiler = this.compiler();
    this.result = { state: compiler ? 'running' : 'absent', errors: [] };
    if (!compiler) return;

    const { signal } = this.outdated;
    const run = (): void => {
      const options = { cwd: this.folder, signal, maxBuffer: 2 ** 24 };
      execFile(process.execPath, [compiler, '--noEmit', '--pretty', 'false'], options, (error, output) => {
        if (signal.aborted) return;
        const errors = Array.from(output.matchAll(ERROR), ([, file = '', line, column, text = '']) => ({
          path: resolve(this.folder, file),
          line: Number(line),
          column: Number(column),
          text: inShort(text),
        }));
        // It fails with no error in a file if the project has no tsconfig.json.
        this.result = { state: error && errors.length === 0 ? 'absent' : 'done', errors };
      });
    };
    setTimeout(() => signal.aborted || run(), DEBOUNCE_MS).unref();
  }

  stop(): void {
    this.outdated.abort();
    this.outdated = new AbortController();
  }

  private compiler(): string | undefined {
    try {
      return join(dirname(createRequire(join(this.folder, 'index.js')).resolve('typescript/package.json')), 'bin/tsc');
    } catch {
      return undefined;
    }
  }
}

/** The compiler goes from the whole to the detail, and only the detail is of use beside the activity. */
function inShort(message: string): string {
  const [, stray] = /notAVariable: (.+?);/.exec(message) ?? [];
  if (stray)
    return `It returns ${stray}, which is not a variable. Add that to the service's variables, or leave it out.`;
  const detail = message.slice(message.lastIndexOf('\n') + 1).trim();
  return detail.replace(/'(.*?)'(?=[ .]|$)/g, (whole, type) =>
    type.length > LONGEST_TYPE ? `'${type.slice(0, LONGEST_TYPE)}…'` : whole,
  );
}
