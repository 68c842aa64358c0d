import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Daemon, sparePort, UNPRIVILEGED } from './daemon.ts';

export const PERDURE: string = beside('../../dist/perdure.js');

interface Part {
  /** Where its configuration and its log go. */
  readonly folder: string;
  readonly port?: number;
}

interface PerdurePart extends Part {
  readonly name: string;
  readonly databaseUrl: string;
  readonly variables?: Readonly<Record<string, string>>;
}

/** `perdure host` or `perdure console`. */
export async function perdure(args: readonly string[], part: PerdurePart): Promise<Daemon> {
  const { folder, name, databaseUrl, variables, port = await sparePort() } = part;
  const env = {
    PATH: process.env.PATH,
    NODE_ENV: 'production' as const,
    PERDURE_DATABASE_URL: databaseUrl,
    PERDURE_HOME: join(folder, name),
    PERDURE_SERVER: name,
    PERDURE_HOST_PORT: String(port),
    PERDURE_CONSOLE_PORT: String(port),
    ...variables,
  };
  return new Daemon({
    command: [process.execPath, PERDURE, ...args],
    port,
    env,
    logFile: join(folder, `${name}.log`),
    isReady: (printed) => /The (host is listening|console is at)/.test(printed),
  });
}

/** With the shipped `nginx.conf`, in which only the addresses are changed. */
export async function nginx(hosts: readonly Daemon[], part: Part): Promise<Daemon> {
  const { folder, port = await sparePort() } = part;
  const site = readFileSync(beside('nginx.conf'), 'utf8')
    .replace(/( +server 127.*\n)+/, hosts.map((host) => `server 127.0.0.1:${host.port} max_fails=0;\n`).join(''))
    .replace(':4701;', `:${port};`);
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path nginx-temp;`);
  const file = join(folder, 'nginx.conf');
  writeFileSync(
    file,
    `daemon off; pid nginx.pid; error_log stderr crit; events { worker_connections 4096; }
     http { access_log off; ${scratch.join(' ')}\n${site} }`,
  );
  return new Daemon({
    ...UNPRIVILEGED,
    command: [systemProgram('nginx'), '-p', folder, '-c', file, '-e', 'stderr'],
    port,
    logFile: join(folder, 'nginx.log'),
  });
}

/** With the shipped `pgbouncer.ini`, likewise. */
export async function pgbouncer(databaseUrl: string, part: Part): Promise<Daemon> {
  const { folder, port = await sparePort() } = part;
  const { username, password, port: databasePort } = new URL(databaseUrl);
  const settings = readFileSync(beside('pgbouncer.ini'), 'utf8');
  writeFileSync(join(folder, 'userlist.txt'), `"${username}" "${password}"\n`);
  writeFileSync(
    join(folder, 'pgbouncer.ini'),
    settings.replace('port=5432', `port=${databasePort}`).replace('port = 6432', `port = ${port}`),
  );
  return new Daemon({
    ...UNPRIVILEGED,
    command: [systemProgram('pgbouncer'), 'pgbouncer.ini'],
    port,
    cwd: folder,
    logFile: join(folder, 'pgbouncer.log'),
  });
}

/** `/usr/sbin` is on root's PATH only. */
function systemProgram(name: string): string {
  return existsSync(`/usr/sbin/${name}`) ? `/usr/sbin/${name}` : name;
}

function beside(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}
