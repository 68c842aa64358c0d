import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, type Databases, disconnect } from '../../lib/db/database.ts';
import { startEmbedded } from '../../lib/db/embedded/server.ts';
import { prepareSchemas } from '../../lib/db/migrations.ts';
import { Client } from './client.ts';

const PERDURE = 'dist/perdure.js';

interface LaunchOptions {
  readonly server?: string;
  readonly port?: string;
  readonly heapMiB?: number;
}

export interface Launched {
  readonly url: string;
  readonly child: ChildProcess;
}

/** A throwaway farm on the embedded PostgreSQL, with the built command's processes. */
export interface BenchFarm {
  readonly databases: Databases;
  /** Each resolves to the address that it listens at. */
  host(config: string, server?: string): Promise<string>;
  /** A host that a benchmark may kill, and start again on the same port. */
  hostProcess(config: string, options?: LaunchOptions): Promise<Launched>;
  console(): Promise<string>;
  command(...args: string[]): string;
  /** The admin API of a console, with a new token. */
  api(consoleUrl: string, role?: string, scope?: string): Client;
}

export async function withFarm(
  work: (farm: BenchFarm) => Promise<void>,
  variables: Record<string, string> = {},
): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'perdure-bench-'));
  const server = await startEmbedded(home);
  const databases = connect(server.urls, { timeoutMs: 600_000 });
  await prepareSchemas(databases, console.warn);
  // Only the path is passed on, so that no variable can lead the processes to someone's real database.
  const env = {
    PATH: process.env.PATH,
    NODE_ENV: 'production' as const,
    PERDURE_HOME: home,
    PERDURE_CONSOLE_PORT: '0',
    ...variables,
  };
  const children: ChildProcess[] = [];

  const launch = async (args: string[], { server, port = '0', heapMiB }: LaunchOptions = {}): Promise<Launched> => {
    const flags = heapMiB ? [`--max-old-space-size=${heapMiB}`] : [];
    const child = spawn(process.execPath, [...flags, PERDURE, ...args], {
      env: { ...env, PERDURE_SERVER: server, PERDURE_HOST_PORT: port },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    children.push(child);
    let url: string | undefined;
    for await (const output of child.stdout.iterator({ destroyOnReturn: false })) {
      url = /http:\/\/[\d.:]+/.exec(String(output))?.[0];
      if (url) break;
    }
    if (!url) throw new Error(`perdure ${args[0]} did not start.`);
    child.stdout.resume();
    return { url, child };
  };

  const command = (...args: string[]): string =>
    execFileSync(process.execPath, [PERDURE, ...args], { env, encoding: 'utf8', stdio: 'pipe' }).trim();

  try {
    await work({
      databases,
      host: async (config, server) => (await launch(['host', '--config', config], { server })).url,
      hostProcess: (config, options) => launch(['host', '--config', config], options),
      console: async () => (await launch(['console'])).url,
      command,
      api(consoleUrl, role = 'administrator', scope = 'farm') {
        const token = command('tokens', 'create', '--name', `${role} ${scope}`, '--role', role, '--scope', scope);
        return new Client(`${consoleUrl}/api/v1`, { authorization: `Bearer ${token}` });
      },
    });
  } finally {
    await Promise.all(children.filter((child) => child.kill()).map((child) => once(child, 'exit')));
    await disconnect(databases);
    await server.stop();
    for (const folder of [server.folder, home]) rmSync(folder, { recursive: true, force: true });
  }
}
