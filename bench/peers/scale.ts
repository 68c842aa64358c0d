// Runs the expense cycle on Perdure alone: at each monitoring level, beside many stored instances, and for a long time.
// Usage: npm run bench:scale -- [instances] [minutes]
import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses } from '../../lib/persistence/postgres/processes.ts';
import { LEVELS, type Level } from '../../lib/settings/schema.ts';
import { figure, percentile, printTable } from '../support/measuring.ts';
import { perdureAt } from './engines.ts';
import { park, runLoad } from './load.ts';
import { databaseOf, type Running, whileRunning } from './running.ts';
import { steadyLoad } from './steady-load.ts';

const [FEW, MANY, MINUTES] = [10_000, Number(process.argv[2] ?? 1_000_000), Number(process.argv[3] ?? 10)];
const ROUNDS = 5;

/** V8 hands memory back once the process has been quiet for a while. */
const SETTLING = 30_000;

await whileRunning(perdureAt(4701), async (full) => {
  await memory(full);
  await whileRunning(perdureAt(4702), async (empty) => {
    await inTurns('stored at first', { none: async () => empty, [figure(MANY)]: async () => full });
    await inTurns('monitoring', Object.fromEntries(LEVELS.map((level) => [level, () => monitoredAt(level, empty)])));
  });
  await steadyLoad(full, MINUTES);
});

async function memory(running: Running): Promise<void> {
  const rows: string[][] = [];
  for (const [waiting, more] of [
    [FEW, FEW],
    [MANY, MANY - FEW],
  ] as const) {
    await park(running.engine, more);
    const loaded = running.residentMiB();
    do await sleep(1000);
    while ((await listProcesses(databaseOf(running).sql)).some(({ report }) => report.loadedInstances > 0));
    await sleep(SETTLING);
    rows.push([waiting, loaded, running.residentMiB()].map(figure));
  }
  printTable(['waiting', 'MiB straight after', 'MiB once unloaded'], rows);
}

/** The cases take turns, so that a slow spell of the machine does not fall on one. The first is the yardstick. */
async function inTurns(heading: string, cases: Record<string, () => Promise<Running>>): Promise<void> {
  const rates = Object.keys(cases).map((): number[] => []);
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [index, prepare] of Object.values(cases).entries()) {
      const { engine } = await prepare();
      await runLoad(engine, { callers: 64, seconds: 1 });
      rates[index]?.push((await runLoad(engine, { callers: 64, seconds: 3 })).perSecond);
    }
  }
  const medians = rates.map(([_warmUp, ...others]) => percentile(others, 0.5));
  printTable(
    [heading, 'cycles/s', 'share'],
    medians.map((rate, index) => [
      Object.keys(cases)[index],
      figure(rate),
      `${figure((100 * rate) / Number(medians[0]))}%`,
    ]),
  );
}

async function monitoredAt(level: Level, running: Running): Promise<Running> {
  await databaseOf(running).sql(
    `with revised as (update perdure.farm set revision = revision + 1)
     insert into perdure.settings (scope, name, value) values ('farm', 'monitoring', to_jsonb($1::text))
     on conflict (scope, name, temporary) do update set value = excluded.value`,
    [level],
  );
  return running;
}
