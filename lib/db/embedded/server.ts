import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createIfMissing } from '../creation.ts';
import { DATABASE_NAMES, Database, DatabaseUnavailable, type DatabaseUrls } from '../database.ts';
import { newSecret } from '../ids.ts';
import { type Installation, install } from './installation.ts';

const run = promisify(execFile);

/** Stops the server when its standard input closes, which also happens when we are killed outright. */
const WATCHDOG = "process.stdin.on('close', () => process.kill(process.argv[1], 'SIGINT')).resume()";

const SERVER_SETTINGS = {
  listen_addresses: '127.0.0.1',
  unix_socket_directories: '',
  shared_buffers: '256MB',
  max_wal_size: '2GB',
  jit: 'off',
};

interface EmbeddedServer {
  readonly urls: DatabaseUrls;
  /** The server's maintenance database. */
  readonly adminUrl: string;
  readonly folder: string;
  /** Settles when the server ends, for whatever reason. */
  readonly ended: Promise<unknown>;
  stop(): Promise<void>;
}

interface Whereabouts {
  readonly owner: number;
  readonly urls: DatabaseUrls;
}

export function hasEmbeddedData(home: string): boolean {
  return fs.existsSync(join(home, 'postgres/data'));
}

/** The addresses of the embedded server that some other process runs for this home. */
export async function findEmbedded(home: string): Promise<DatabaseUrls | undefined> {
  const file = join(home, 'database.json');
  if (!fs.existsSync(file)) return undefined;
  const { owner, urls }: Whereabouts = JSON.parse(fs.readFileSync(file, 'utf8'));
  return owner !== process.pid && isAlive(owner) && (await answers(urls.persistence)) ? urls : undefined;
}

/** Starts PostgreSQL on a free port of the loopback address, with both databases created. */
export async function startEmbedded(home: string): Promise<EmbeddedServer> {
  const installation = await stoppedInstallation(home);
  const password = await initialize(installation);

  const port = await freePort();
  const urlOf = (name: string): string => `postgres://perdure:${password}@127.0.0.1:${port}/${name}`;
  const urls = { persistence: urlOf('perdure'), tracking: urlOf('perdure_tracking') };
  const server = await launch(installation, port, urlOf('postgres'));

  for (const name of DATABASE_NAMES) await createIfMissing(name, urls[name]);
  const whereabouts: Whereabouts = { owner: process.pid, urls };
  fs.writeFileSync(join(home, 'database.json'), JSON.stringify(whereabouts), { mode: 0o600 });
  return { ...server, urls, adminUrl: urlOf('postgres'), folder: installation.folder };
}

/** The installation, with no server running on its data. */
export async function stoppedInstallation(home: string): Promise<Installation> {
  if (await findEmbedded(home)) {
    throw new Error(`Perdure is already running with the data in ${home}. Stop it, or set another PERDURE_HOME.`);
  }
  const installation = install(home);
  await stopOrphan(installation);
  return installation;
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Returns the password. The data gets its real name only when whole, so an interrupted start leaves nothing in the way. */
async function initialize({ folder, data, user, program }: Installation): Promise<string> {
  const passwordFile = join(folder, 'password');
  if (!fs.existsSync(data)) {
    fs.writeFileSync(passwordFile, newSecret(), { mode: 0o600 });
    if (user) fs.chownSync(passwordFile, user.uid, user.gid);

    const draft = `${data}-${process.pid}`;
    const identity = ['--username=perdure', '--auth=scram-sha-256', `--pwfile=${passwordFile}`];
    const locale = ['--encoding=UTF8', '--locale=C', '--locale-provider=builtin', '--builtin-locale=C.UTF-8'];
    await run(program('initdb'), [`--pgdata=${draft}`, ...identity, ...locale], { ...user, cwd: folder });
    fs.renameSync(draft, data);
  }
  return fs.readFileSync(passwordFile, 'utf8');
}

/** A server whose owner was killed may still be shutting down, or have lost its watchdog too. */
async function stopOrphan({ folder, data, user, program }: Installation): Promise<void> {
  if (!fs.existsSync(join(data, 'postmaster.pid'))) return;
  // It fails when the file is all that is left, which is just as good.
  await run(program('pg_ctl'), ['stop', `--pgdata=${data}`, '--mode=fast'], { ...user, cwd: folder }).catch(() => {});
}

async function launch(
  { folder, data, user, program }: Installation,
  port: number,
  url: string,
): Promise<Pick<EmbeddedServer, 'ended' | 'stop'>> {
  const logFile = join(folder, 'postgres.log');
  const log = fs.openSync(logFile, 'w', 0o600);
  const flags = Object.entries({ ...SERVER_SETTINGS, port }).map(([name, value]) => `--${name}=${value}`);

  // Both are detached, so that Ctrl-C reaches only us: the host drains first, and the database stops last.
  const server = spawn(program('postgres'), ['-D', data, ...flags], {
    ...user,
    cwd: folder,
    detached: true,
    stdio: ['ignore', log, log],
  });
  const watchdog = spawn(process.execPath, ['--eval', WATCHDOG, String(server.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const ended = once(server, 'exit').finally(() => watchdog.kill());
  fs.closeSync(log);

  while (!(await answers(url))) {
    if (server.exitCode !== null || server.signalCode !== null) {
      const lastLine = fs.readFileSync(logFile, 'utf8').trim().split('\n').slice(-2).join(' ');
      throw new Error(`The embedded PostgreSQL did not start: ${lastLine} (see ${logFile})`);
    }
    await sleep(50);
  }
  return {
    ended,
    async stop() {
      server.kill('SIGINT');
      await ended;
    },
  };
}

async function answers(url: string): Promise<boolean> {
  const database = new Database('persistence', url);
  try {
    await database.sql('select');
    return true;
  } catch (error) {
    if (error instanceof DatabaseUnavailable) return false;
    throw error;
  } finally {
    await database.close();
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
