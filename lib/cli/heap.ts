import { setFlagsFromString } from 'node:v8';

const YOUNG_LIMIT = '--max-semi-space-size';

/** Node.js has it from 22.15 on. */
const { execve } = process as { execve?(file: string, args: string[], env: NodeJS.ProcessEnv): never };

/**
 * On a large machine V8 lets a busy heap grow to many times what is alive in it, which makes a host no faster.
 * The young generation's limit counts only at start, so the process starts over with it, under the same id.
 */
export function keepHeapSmall(): void {
  const { execPath, execArgv, argv, env } = process;
  const given = [...execArgv, env.NODE_OPTIONS].join(' ').replaceAll('_', '-');
  // Windows cannot start over, and doing so would cut the channel to a supervisor that has forked us.
  const canStartOver = process.platform !== 'win32' && !process.send;
  if (canStartOver && !given.includes(YOUNG_LIMIT))
    execve?.(execPath, [execPath, `${YOUNG_LIMIT}=16`, ...execArgv, ...argv.slice(1)], env);
  setFlagsFromString('--heap-growing-percent=50');
  // A turn's objects outlive a statement, from which V8 would conclude that they last, and collect them the slow way.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
