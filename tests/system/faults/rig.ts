import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Cluster } from '../../../examples/farm/cluster.ts';
import { nginx, PERDURE, perdure, pgbouncer } from '../../../examples/farm/parts.ts';
import { Keyring } from '../../../lib/persistence/encryption/keyring.ts';
import { createLink } from '../../support/link.ts';

export const LEASE = 2000;

const CONFIG = fileURLToPath(new URL('perdure.config.ts', import.meta.url));

export type Rig = Awaited<ReturnType<typeof startRig>>;

/**
 * The example farm with a breakable link from each process to whichever server is the primary.
 * The third host goes through PgBouncer.
 */
export async function startRig({ isEncrypted = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'perdure-faults-'));
  const cluster = new Cluster(folder);
  const agent = new Agent({ keepAlive: true });
  const links = [];
  const parts = [];

  const stop = async ({ keepsFiles = false } = {}) => {
    agent.destroy();
    // Killing nginx outright would orphan its worker.
    await Promise.all(parts.map((part) => part.stop(part === parts[0] ? 'SIGTERM' : 'SIGKILL')));
    for (const link of links) link.close();
    await cluster.stop();
    if (!keepsFiles) rmSync(folder, { recursive: true, force: true });
  };

  /** Status 0 stands for no answer. */
  const send = (port: number, method: string, path: string, body = undefined, headers = {}) =>
    new Promise<{ status: number; body? }>((resolve) => {
      const options = { agent, host: '127.0.0.1', port, method, path };
      request({ ...options, headers: { 'content-type': 'application/json', ...headers } }, (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (chunk) => {
          text += chunk;
        });
        response.on('end', () => resolve({ status: response.statusCode, body: text ? JSON.parse(text) : undefined }));
        response.on('error', () => resolve({ status: 0 }));
      })
        .on('error', () => resolve({ status: 0 }))
        .end(body && JSON.stringify(body));
    });

  try {
    await cluster.start();
    // Whatever depends on the server's time zone shows at once.
    await cluster.query("alter role perdure set timezone = 'Asia/Tokyo'");
    await cluster.query('create table public.ledger (instance uuid, entry text)');
    for (let count = 0; count < 4; count++) links.push(await createLink(() => cluster.primary.port));
    const pooler = await pgbouncer(cluster.url(links[2].port), { folder });

    const encryptionKey = isEncrypted ? randomBytes(32).toString('hex') : undefined;
    const keyring = new Keyring({ encryptionKey });
    const variables = { STEP_LEDGERS: folder, PERDURE_ENCRYPTION_KEY: encryptionKey };
    const hosts = await Promise.all(
      [links[0], links[1], pooler].map(({ port }, index) =>
        perdure(['host', '--config', CONFIG], {
          folder,
          name: `web-${index + 1}`,
          databaseUrl: cluster.url(port),
          variables,
        }),
      ),
    );
    const balancer = await nginx(hosts, { folder });
    const pages = await perdure(['console'], {
      folder,
      name: 'console',
      databaseUrl: cluster.url(links[3].port),
      variables,
    });
    parts.push(balancer, pooler, pages, ...hosts);

    const { stdout } = await promisify(execFile)(
      process.execPath,
      [PERDURE, 'tokens', 'create', '--name', 'harness', '--role', 'administrator'],
      { env: { PERDURE_DATABASE_URL: cluster.url() } },
    );
    const authorization = `Bearer ${stdout.trim()}`;

    /** A call of the admin API, repeated for as long as the console or its database is away. */
    const admin = async (method: string, path: string, body = undefined) => {
      for (let tries = 0; tries < 600; tries++) {
        const answer = await send(pages.port, method, `/api/v1${path}`, body, { authorization });
        if (answer.status > 0 && answer.status < 500) return answer;
        await sleep(200);
      }
      throw new Error(`The console has not come back for ${method} ${path}.`);
    };

    await Promise.all([pooler.start(), balancer.start(), pages.start()]);
    const { status } = await admin('PATCH', '/settings?scope=farm', { lease: `${LEASE}ms` });
    if (status !== 200) throw new Error(`Setting the lease was answered with ${status}.`);
    await Promise.all(hosts.map((host) => host.start()));
    return { folder, cluster, links, hosts, balancer, pooler, pages, keyring, send, admin, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
