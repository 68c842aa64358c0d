import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const MILLISECONDS_PER_TICK = 10;

/** Resolves once the program accepts connections on its port. */
export async function startProgram(
  command: string[],
  port: number,
  variables: Record<string, string>,
  cwd: string,
): Promise<ChildProcess> {
  const [program = '', ...args] = command;
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...variables },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  while (child.exitCode === null) {
    const socket = connect(port, '127.0.0.1');
    const isListening = await once(socket, 'connect').then(
      () => true,
      () => false,
    );
    socket.destroy();
    if (isListening) return child;
    await sleep(20);
  }
  throw new Error(`${command.join(' ')} has ended before it listened.`);
}

export async function stopProgram(child: ChildProcess): Promise<void> {
  if (child.kill()) await once(child, 'exit');
}

/** The processor time of all that a process has started, with what those have started in turn. */
export function descendantsCpu(pid: number = process.pid): number {
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    readOrEmpty(`/proc/${pid}/task/${task}/children`).split(' ').filter(Boolean),
  );
  return children.reduce((total, child) => total + cpuWithDescendants(Number(child)), 0);
}

export function cpuWithDescendants(pid: number): number {
  const fields = readOrEmpty(`/proc/${pid}/stat`)
    .replace(/^.*\) /, '')
    .split(' ');
  const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
  return ticks > 0 ? ticks * MILLISECONDS_PER_TICK + descendantsCpu(pid) : 0;
}

/** The processor time that a virtual machine has wanted and not got. Figures taken while it rises are worth little. */
export function stolenCpu(): number {
  return Number(readOrEmpty('/proc/stat').split(/\s+/)[8]) * MILLISECONDS_PER_TICK;
}

export function residentMiB({ pid }: ChildProcess): number {
  return Number(/VmRSS:\s+(\d+)/.exec(readOrEmpty(`/proc/${pid}/status`))?.[1]) / 1024;
}

/** A process may end between being listed and being read. */
function readOrEmpty(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
