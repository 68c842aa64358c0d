// Times each of a host's features, small and large.
// Usage: npm run bench:features -- [part...]

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from './support/client.ts';
import { withFarm } from './support/farm.ts';
import { figure, median, milliseconds, percentile, perSecond, printTable, times } from './support/measuring.ts';

const CONFIG = 'bench/support/features.config.ts';
const FAMILY_CONFIG = 'bench/support/family.config.ts';
const SCHEDULES_CONFIG = 'bench/support/schedules.config.ts';

await withFarm(async (farm) => {
  const { sql } = farm.databases.persistence;
  const host = new Client(`${await farm.host(CONFIG)}/bench/features`);

  const untilEnded = async (service: string): Promise<void> => {
    const unfinished = "select from perdure.instances where service = $1 and status in ('active', 'idle') limit 1";
    while ((await sql(unfinished, [service])).length > 0) await sleep(5);
  };

  /** In the persistence schema, but for the heartbeats. PostgreSQL reports it within a second or so. */
  const rowsWritten = async (): Promise<number> => {
    const [row] = await sql<{ count: number }>(
      "select sum(n_tup_ins + n_tup_upd + n_tup_del)::int as count from pg_stat_user_tables where schemaname = 'perdure' and relname <> 'processes'",
    );
    return row?.count ?? 0;
  };

  const parts: Record<string, () => Promise<void>> = {
    async state() {
      const rows: string[][] = [];
      for (const count of [10, 300, 10_000]) {
        const lines = Array.from({ length: count }, (_, quantity) => ({
          article: randomUUID(),
          quantity,
          note: `Leave it at door number ${quantity}`,
        }));
        const [json, xml] = [JSON.stringify(lines), lines.map((line) => element('line', line)).join('')];
        const id = randomUUID();
        await host.post('/Basket/Fill', { id, lines });
        const timings = [
          await median(() => host.send('POST', '/Basket/Fill', `{"id":"${randomUUID()}","lines":${json}}`)),
          await median(() => host.send('POST', '/Basket', envelope({ id: randomUUID(), lines: xml }), 'text/xml')),
          await median(() => host.post('/Basket/Touch', { id })),
        ];
        rows.push([`${figure(json.length / 1000)} kB`, ...timings.map(figure)]);
      }
      printTable(['state', 'start by JSON, ms', 'start by SOAP, ms', 'a later call, ms'], rows);
    },

    async hot() {
      await host.post('/Basket/Fill', { id: 'hot', lines: [] });
      const rows: string[][] = [];
      for (const callers of [1, 64]) {
        const waits: number[] = [];
        const rate = await perSecond(3, callers, async () =>
          waits.push(await milliseconds(() => host.post('/Basket/Touch', { id: 'hot' }))),
        );
        rows.push([callers, rate, percentile(waits, 0.5), percentile(waits, 0.99)].map(figure));
      }
      printTable(['callers of one instance', 'calls a second', 'median ms', 'p99 ms'], rows);
    },

    async timers() {
      const rows: string[][] = [];
      for (const [name, count, spread] of [
        ['500 a second', 2500, 5000],
        ['all at once', 20_000, 0],
      ] as const) {
        const first = Date.now() + 1000 + count / 2;
        await times(count, 64, (index) => host.post('/Alarm/Set', { at: first + (spread * index) / count }));
        await sleep(first - Date.now());
        await untilEnded('Alarm');
        const seconds = (Date.now() - first) / 1000;
        const fired = await sql<{ lateness: number }>(
          "select promoted -> 'lateness' as lateness from perdure.instances where service = 'Alarm' order by id desc limit $1",
          [count],
        );
        const late = fired.map(({ lateness }) => lateness);
        rows.push([name, ...[count, count / seconds, percentile(late, 0.5), percentile(late, 0.99)].map(figure)]);
      }
      printTable(['timers due', 'timers', 'fired a second', 'median lateness, ms', 'p99, ms'], rows);
    },

    async fan() {
      const rows: string[][] = [];
      for (const count of [10, 100, 1000, 10_000]) {
        const time = await median(() => host.post('/Fan/Spread', { count }).then(() => untilEnded('Fan')));
        rows.push([count, time].map(figure));
      }
      printTable(['items of a parallel-for-each', 'until completed, ms'], rows);
    },

    async children() {
      const rows: string[][] = [];
      for (const count of [10, 1000, 3000, 10_000, 30_000]) {
        // A host of its own each time, since a process keeps the memory that it has once needed.
        const { url, child } = await farm.hostProcess(FAMILY_CONFIG, { server: `parent-of-${count}` });
        const client = new Client(`${url}/bench/family`);
        const spread = (count: number): Promise<void> =>
          client.post('/Whole/Spread', { count }).then(() => untilEnded('Whole'));
        await times(30, 1, () => spread(10));

        const before = peakMemoryOf(child.pid);
        const time = await milliseconds(() => spread(count));
        rows.push([count, time, (time * 1000) / count, peakMemoryOf(child.pid) - before].map(figure));
        child.kill();
        await once(child, 'exit');
      }
      printTable(
        ['children of one parent', 'until completed, ms', 'µs each', "growth of the host's peak memory, MiB"],
        rows,
      );
    },

    async queries() {
      const ids = Array.from({ length: 2000 }, () => randomUUID());
      await times(ids.length, 64, (index) => host.post('/Basket/Fill', { id: ids[index], lines: [] }));
      const rows: string[][] = [];
      for (const [name, operation] of Object.entries({ call: 'Touch', query: 'Touches' })) {
        let next = 0;
        const ask = (): Promise<unknown> => host.post(`/Basket/${operation}`, { id: ids[next++ % ids.length] });
        await perSecond(2, 64, ask);
        await sleep(2000);
        const [written, first] = [await rowsWritten(), next];
        const rates = [await perSecond(4, 1, ask), await perSecond(4, 64, ask)];
        await sleep(2000);
        rows.push([
          name,
          ...[1000 / (rates[0] ?? 0), rates[1] ?? 0, ((await rowsWritten()) - written) / (next - first)].map(figure),
        ]);
      }
      printTable(['', 'ms, one at a time', 'a second, from 64 callers', 'rows written for each'], rows);
    },

    async inbox() {
      const rows: string[][] = [];
      for (const [count, length] of [
        [10, 100],
        [1000, 100],
        [1000, 10_000],
      ] as const) {
        const [id, text] = [randomUUID(), 'x'.repeat(length)];
        await host.post('/Collector/Expect', { id, count });
        const posting = await milliseconds(() =>
          times(count, 1, () => host.send('POST', '/Collector/Drop', JSON.stringify({ id, text }))),
        );
        const taking = await milliseconds(() =>
          host.post('/Collector/Collect', { id }).then(() => untilEnded('Collector')),
        );
        rows.push([count, length, posting / count, taking / count].map(figure));
      }
      printTable(['early messages', 'characters each', 'ms to post one', 'ms to take one'], rows);
    },

    async schedules() {
      const { child } = await farm.hostProcess(SCHEDULES_CONFIG, { server: 'scheduler' });
      await sleep(12_000);
      child.kill();
      await once(child, 'exit');
      const runs = await sql<{ lateness: number }>(
        "select promoted -> 'lateness' as lateness from perdure.instances where service = 'Ticker' and status = 'completed'",
      );
      const late = runs.map(({ lateness }) => lateness);
      printTable(
        ['runs of 200 schedules in 12 s', 'median lateness, ms', 'p99, ms'],
        [[late.length, percentile(late, 0.5), percentile(late, 0.99)].map(figure)],
      );
    },

    async commands() {
      const consoleStart = await milliseconds(() => farm.console());
      const command = (...args: string[]): Promise<number> => median(async () => farm.command(...args));
      printTable(
        ['command', 'ms'],
        [
          ['perdure --help', figure(await command('--help'))],
          ['perdure instances list', figure(await command('instances', 'list'))],
          ['perdure host, until it listens', figure(await milliseconds(() => farm.host(CONFIG)))],
          ['perdure console, until it listens', figure(consoleStart)],
        ],
      );
    },
  };

  await perSecond(5, 64, () => host.post('/Basket/Fill', { id: randomUUID(), lines: [] }));
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) {
    const part = parts[name];
    if (!part) throw new Error(`There is no part ${name}. There are: ${Object.keys(parts).join(', ')}.`);
    await part();
  }
});

/** In MiB, as Linux reports it. */
function peakMemoryOf(pid: number | undefined): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

function element(name: string, fields: object): string {
  const children = Object.entries(fields).map(([field, value]) => `<${field}>${value}</${field}>`);
  return `<${name}>${children.join('')}</${name}>`;
}

function envelope(fields: object): string {
  const body = element('Fill', fields).replace('>', ' xmlns="http://tempuri.org/">');
  return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>${body}</s:Body></s:Envelope>`;
}
