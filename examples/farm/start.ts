// npm run farm: the examples on three hosts, behind nginx, on PostgreSQL with a synchronous standby.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster } from './cluster.ts';
import type { Daemon } from './daemon.ts';
import { nginx, perdure } from './parts.ts';

const { PERDURE_HOST_PORT = '4701', PERDURE_CONSOLE_PORT = '4700' } = process.env;
const config = process.argv[2] ?? 'examples/perdure.config.ts';
const folder = mkdtempSync(join(tmpdir(), 'perdure-farm-'));
const cluster = new Cluster(folder);
const parts: Daemon[] = [];

let isStopping = false;
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    isStopping = true;
  });
}

try {
  await cluster.start();
  const common = { folder, databaseUrl: cluster.url() };
  const hosts = await Promise.all(
    ['web-1', 'web-2', 'web-3'].map((name) => perdure(['host', '--config', config], { ...common, name })),
  );
  const balancer = await nginx(hosts, { folder, port: Number(PERDURE_HOST_PORT) });
  const pages = await perdure(['console'], { ...common, name: 'console', port: Number(PERDURE_CONSOLE_PORT) });
  parts.push(balancer, pages, ...hosts);
  for (const part of parts.toReversed()) await part.start();

  console.log(`${readFileSync(join(folder, 'console.log'), 'utf8')}Calls go to ${balancer.url}`);
  console.log(`The hosts are the processes ${hosts.map(({ pid }) => pid).join(', ')}. Kill one, and it comes back.`);
  console.log(`Logs and data are in ${folder}. Ctrl-C stops the farm and removes them.`);

  // On a real machine, systemd does this.
  while (!isStopping) {
    for (const host of hosts) if (!host.isRunning) await host.start();
    await sleep(500);
  }
} finally {
  await Promise.all(parts.map((part) => part.stop()));
  await cluster.stop();
  rmSync(folder, { recursive: true });
}
