// Fills a farm through its own host and console, and saves every row of both databases for a test to open later.
// Usage: npm run save-databases, after a build
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../bench/support/client.ts';
import { withFarm } from '../bench/support/farm.ts';
import type { Database } from '../lib/db/database.ts';
import { SCHEMAS } from '../lib/db/migrations.ts';
import { shipping } from '../lib/duties/shipping.ts';
import { waitUntilShipped } from '../lib/persistence/postgres/outbox.ts';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

await withFarm(async (farm) => {
  const { persistence, tracking } = farm.databases;
  const host = new Client(`${await farm.host('tests/saved/perdure.config.ts', 'web-1')}/saved/travel/Trip`);
  const api = farm.api(await farm.console());
  const send = (operation: string, id: string): Promise<string> =>
    host.send('POST', `/${operation}`, JSON.stringify({ id }));

  const book = async (key: string, price: number, command?: string): Promise<void> => {
    await host.post('/Book', { id: key, price });
    const read = async (): Promise<{ id: string; status: string }> =>
      (await api.get<{ items: [{ id: string; status: string }] }>(`/instances?key=${key}`)).items[0];
    while ((await read()).status === 'active') await sleep(20);
    if (command) await api.post(`/instances/${(await read()).id}/${command}`, { reason: 'For the saved copy' });
    while ((await read()).status === 'active') await sleep(20);
  };

  await api.send('PATCH', '/settings?scope=app:saved/travel', JSON.stringify({ idleUnload: '5s' }));
  await book('waiting', 2000);
  await book('to-cancel', 30);
  await book('faulted', -1);
  await book('holding', 40, 'suspend');
  await send('Pay', 'holding');
  await book('cancelled', 50, 'cancel');
  await book('terminated', 60, 'terminate');
  await book('completed', 70);
  await send('Pay', 'completed');
  await waitUntilShipped(persistence.sql, 10_000);

  // While we hold the duty, the last records stay in the outbox.
  await persistence.transaction(async (sql) => {
    await sql('select from perdure.duties where duty = $1 for update', [shipping().name]);
    await send('Close', 'completed');
    const saved = { persistence: await contentsOf(persistence), tracking: await contentsOf(tracking) };
    // Faults' stacks name the checkout's folder.
    const text = JSON.stringify(saved).replaceAll(process.cwd(), '').replaceAll('},{"', '},\n{"');
    writeFileSync(`tests/saved/${version}.json`, `${text}\n`);
  });
});

/** In the order that the tables were made, which is one that their references allow. Without leases and secrets. */
async function contentsOf({ name, sql }: Database): Promise<Record<string, unknown>> {
  const tables = await sql<{ table: string }>(
    `select format('%s.%I', $1::text, relname) as table from pg_class
     where relnamespace = $1::text::regnamespace and relkind = 'r' and relname not in ('processes', 'farm') order by oid`,
    [SCHEMAS[name]],
  );
  const contents: Record<string, unknown> = {};
  for (const { table } of tables)
    contents[table] = (await sql<{ row: object }>(`select to_json(t) as row from ${table} t`)).map(({ row }) => row);
  return contents;
}
