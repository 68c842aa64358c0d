import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** PostgreSQL and PgBouncer refuse to run as root. */
export const UNPRIVILEGED: { uid: number; gid: number } | undefined =
  process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

interface DaemonOptions extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> {
  readonly command: readonly [program: string, ...args: string[]];
  readonly port: number;
  readonly logFile: string;
  /** Given what it has printed since its start. By default, it is ready once it listens. */
  readonly isReady?: (printed: string) => boolean | Promise<boolean>;
}

/** A program that listens on a port, and can be stopped and started again. */
export class Daemon {
  readonly port: number;
  private readonly options: DaemonOptions;
  private child: ChildProcess | undefined;

  constructor(options: DaemonOptions) {
    this.port = options.port;
    this.options = options;
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  get isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  async start(): Promise<this> {
    const { command, port, logFile, isReady = () => isListening(port), ...options } = this.options;
    const [program, ...args] = command;
    const log = openSync(logFile, 'a');
    const { size } = fstatSync(log);
    const printed = (): string => readFileSync(logFile).toString('utf8', size);
    // Detached, so that Ctrl-C reaches only us, and we stop the parts in order.
    this.child = spawn(program, args, { ...options, detached: true, stdio: ['ignore', log, log] });
    closeSync(log);
    await once(this.child, 'spawn');

    while (!(await isReady(printed()))) {
      if (!this.isRunning) throw new Error(`${program} did not start:\n${printed()}`);
      await sleep(50);
    }
    return this;
  }

  signal(name: NodeJS.Signals): void {
    this.child?.kill(name);
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    if (!this.child || !this.isRunning) return;
    this.child.kill(signal);
    await once(this.child, 'exit');
  }
}

/** Below the range that outgoing connections take theirs from, so that it is still free after a restart. */
export async function sparePort(): Promise<number> {
  const port = randomInt(10_000, 32_000);
  return (await isListening(port)) ? sparePort() : port;
}

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
