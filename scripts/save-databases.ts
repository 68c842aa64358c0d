// Fills a farm through its own host and console, and saves every row of both databases for a test to open later.
// Usage: npm run save-databases, after a build
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../bench/support/client.ts';
import { type BenchFarm, withFarm } from '../bench/support/farm.ts';
import type { Database } from '../lib/db/database.ts';
import { SCHEMAS } from '../lib/db/migrations.ts';
import { listTables } from '../lib/db/table-copy.ts';
import { shipping } from '../lib/duties/shipping.ts';
import { waitUntilShipped } from '../lib/persistence/postgres/outbox.ts';
import { ENCRYPTION_KEY } from '../tests/saved/encryption-key.ts';

interface Listed {
  readonly id: string;
  readonly status: string;
}

/** They hold leases and secrets. */
const LEFT_OUT = ['perdure.processes', 'perdure.farm'];
const REASON = { reason: 'For the saved copy' };

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

await withFarm(save, { PERDURE_ENCRYPTION_KEY: ENCRYPTION_KEY });

async function save(farm: BenchFarm): Promise<void> {
  const { persistence, tracking } = farm.databases;
  const host = new Client(`${await farm.host('tests/saved/perdure.config.ts', 'web-1')}/saved/travel`);
  const api = farm.api(await farm.console());

  await api.send('PATCH', '/settings?scope=app:saved/travel', JSON.stringify({ idleUnload: '5s' }));
  await api.post('/users', { name: 'manager', role: 'observer', scope: 'app:saved/travel' });
  await api.post('/alerts/rules', { kind: 'server-gone' });
  await bookTrips(host, api);
  await planTours(host, api);
  await waitUntilShipped(persistence.sql, 10_000);

  // While we hold the duty, the last records stay in the outbox.
  await persistence.transaction(async (sql) => {
    await sql('select from perdure.duties where duty = $1 for update', [shipping().name]);
    await host.post('/Trip/Close', { id: 'completed' });
    const saved = { persistence: await contentsOf(persistence), tracking: await contentsOf(tracking) };
    // Faults' stacks name the checkout's folder.
    const text = JSON.stringify(saved).replaceAll(process.cwd(), '').replaceAll('},{"', '},\n{"');
    writeFileSync(`tests/saved/${version}.json`, `${text}\n`);
  });
}

/** Leaves a trip in each status. */
async function bookTrips(host: Client, api: Client): Promise<void> {
  const book = async (id: string, price: number, command?: string): Promise<void> => {
    await host.post('/Trip/Book', { id, price });
    const trip = await atRest(api, 'Trip', id);
    if (command) await api.post(`/instances/${trip.id}/${command}`, REASON);
    await atRest(api, 'Trip', id);
  };
  const pay = (id: string): Promise<string> => host.send('POST', '/Trip/Pay', JSON.stringify({ id }));

  await book('waiting', 2000);
  await book('to-cancel', 30);
  await book('faulted', -1);
  await book('holding', 40, 'suspend');
  await pay('holding');
  await book('cancelled', 50, 'cancel');
  await book('terminated', 60, 'terminate');
  await book('completed', 70);
  await pay('completed');
}

/** Leaves tours waiting for a child, a person and a limit, with messages in an inbox, a kept answer and a schedule's run. */
async function planTours(host: Client, api: Client): Promise<void> {
  const plan = async (id: string): Promise<Listed> => {
    await new Client(host.url, { 'idempotency-key': id }).post('/Tour/Plan', { id });
    return atRest(api, 'Tour', id);
  };
  const tell = (path: string, id: string, text: string): Promise<string> =>
    host.send('POST', path, JSON.stringify({ id, text }));

  await api.post('/schedules/Tour/Leap/run', {});
  await atRest(api, 'Guide', 'scheduled');
  await api.post('/schedules/Tour/Leap/pause', REASON);

  const { id } = await plan('asking');
  await atRest(api, 'Guide', 'asking');
  await api.post(`/instances/${id}/suspend`, REASON);
  await tell('/Tour/Sign', 'asking', 'signed');
  await tell('/Tour/Remark', 'asking', 'too soon');
  await tell('/Guide/Accept', 'asking', 'guided');
  await atRest(api, 'Guide', 'asking');
  await api.post(`/instances/${id}/resume`, REASON);
  await atRest(api, 'Tour', 'asking');

  await api.post('/limits/agency/pause', REASON);
  await plan('queued');
}

async function atRest(api: Client, service: string, key: string): Promise<Listed> {
  for (;;) {
    const { items } = await api.get<{ items: Listed[] }>(`/instances?scope=service:saved/travel/${service}&key=${key}`);
    if (items[0] && items[0].status !== 'active') return items[0];
    await sleep(20);
  }
}

/** Each table comes after those that it refers to. */
async function contentsOf({ name, sql }: Database): Promise<Record<string, unknown>> {
  const contents: Record<string, unknown> = {};
  for (const { name: table, schema } of await listTables(sql)) {
    if (schema !== SCHEMAS[name] || LEFT_OUT.includes(table)) continue;
    contents[table] = (await sql<{ row: object }>(`select to_json(t) as row from ${table} t`)).map(({ row }) => row);
  }
  return contents;
}
