// Times every page and route on a small and on a large history, and then the work that touches many instances.
// Usage: npm run bench:console -- [instances]
import { setTimeout as sleep } from 'node:timers/promises';
import { FEW_INSTANCES } from '../lib/persistence/postgres/terms/term-index.ts';
import { Client } from './support/client.ts';
import { compare } from './support/comparing.ts';
import { type BenchFarm, withFarm } from './support/farm.ts';
import { fill } from './support/fill.ts';
import { HeavyWork } from './support/heavy-work.ts';
import { figure, milliseconds, printTable } from './support/measuring.ts';
import { type Doors, readsOf } from './support/reads.ts';
import { signIn } from './support/sign-in.ts';

const SMALL = 10_000;
const LARGE = Number(process.argv[2] ?? 1_000_000);

await withFarm((smallFarm) =>
  withFarm(async (largeFarm) => {
    const [small, large] = [await filled(smallFarm, SMALL), await filled(largeFarm, LARGE)];
    const { total } = await large.api.get<{ total: number }>('/events');
    console.log(`The large history has ${figure(total)} records.\n`);
    await compare([SMALL, LARGE], await Promise.all([small, large].map(readsOf)));

    const work = new HeavyWork(large.host, large.api);
    const fourWeeksAgo = new Date(Date.now() - 28 * 86_400_000).toISOString();
    // An instance's updated time is the database's, and so not backdated.
    const [{ updatedAt }] = (
      await large.api.get<{ items: [{ updatedAt: string }] }>(`/instances?createdTo=${fourWeeksAgo}`)
    ).items;
    printTable(
      ['work', 'result'],
      [
        await work.dashboards(large.pages.url, large.cookie),
        await work.timeline(45),
        await work.timeline(50_000),
        await work.bulk('suspend', { status: 'idle' }),
        await work.bulk('resume', { cause: 'operator' }),
        await work.export('instances', '/instances/export?status=idle'),
        await work.export('records', `/events/export?to=${fourWeeksAgo}`),
        await work.purge('instances', updatedAt),
        await work.purge('records', fourWeeksAgo),
      ],
    );
  }),
);

async function filled(farm: BenchFarm, instances: number): Promise<Doors & { host: Client; cookie: string }> {
  const [hostUrl, url] = await Promise.all([farm.host('bench/support/history.config.ts'), farm.console()]);
  await fill(farm.databases, 0, instances);
  // The filler has left the console no time to index what it added.
  const isBehind =
    "select from perdure.instances where updated_at >= (select coalesce(terms_until, 'epoch') from perdure.term_progress) order by updated_at limit 1";
  const indexing = await milliseconds(async () => {
    while (instances > 2 * FEW_INSTANCES && (await farm.databases.persistence.sql(isBehind)).length > 0)
      await sleep(2000);
  });
  console.log(
    `With ${figure(instances)} instances, the console's index was complete ${figure(indexing / 1000)} s after the last.`,
  );
  const api = farm.api(url);
  const cookie = await signIn(api, farm.databases.persistence.sql);
  return {
    api,
    cookie,
    narrowApi: farm.api(url, 'operator', 'app:bench/small'),
    pages: new Client(url, { cookie }),
    host: new Client(`${hostUrl}/bench/large/Claim`),
  };
}
