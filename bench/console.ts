// Times every page and route on a small and on a large history, and then the work that touches many instances.
// Usage: npm run bench:console -- [instances]
import { Client } from './support/client.ts';
import { type BenchFarm, withFarm } from './support/farm.ts';
import { fill } from './support/fill.ts';
import { HeavyWork } from './support/heavy-work.ts';
import { figure, milliseconds, percentile, printTable } from './support/measuring.ts';
import { type Doors, readsOf } from './support/reads.ts';
import { signIn } from './support/sign-in.ts';

const SMALL = 10_000;
const LARGE = Number(process.argv[2] ?? 1_000_000);
const [WARM_UPS, RUNS] = [3, 9];

await withFarm((smallFarm) =>
  withFarm(async (largeFarm) => {
    const [small, large] = [await filled(smallFarm, SMALL), await filled(largeFarm, LARGE)];
    const { total } = await large.api.get<{ total: number }>('/events');
    console.log(`The large history has ${figure(total)} records.\n`);
    await compareReads(small, large);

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

/** The two farms take turns, so that both are as warm, and a slow spell of the machine falls on both. */
async function compareReads(...farms: Doors[]): Promise<void> {
  const reads = await Promise.all(farms.map(readsOf));
  const rows: string[][] = [];
  for (const name of Object.keys(reads[0] ?? {})) {
    const runs = reads.map((): number[] => []);
    for (let run = 0; run < WARM_UPS + RUNS; run++)
      for (const [index, { [name]: read }] of reads.entries()) if (read) runs[index]?.push(await milliseconds(read));
    const [small = 0, large = 0] = runs.map((times) => percentile(times.slice(WARM_UPS), 0.5));
    rows.push([name, figure(small), figure(large), (large / small).toFixed(1)]);
  }
  printTable(['median ms', figure(SMALL), figure(LARGE), 'ratio'], rows);
}
