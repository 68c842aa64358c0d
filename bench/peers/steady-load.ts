import { measureBacklog } from '../../lib/persistence/postgres/outbox.ts';
import { figure, milliseconds, percentile, printTable } from '../support/measuring.ts';
import { runLoad } from './load.ts';
import { databaseOf, type Running } from './running.ts';

const UPKEEP = `
  select (select num_done from pg_stat_checkpointer) as checkpoints,
         (select sum(autovacuum_count) from pg_stat_user_tables where relname in ('instances', 'keys', 'entries')) as vacuums,
         pg_database_size(current_database())::float / 2 ^ 20 as size`;

/** Runs the expense cycle with 64 callers, and prints a row for each minute. */
export async function steadyLoad(running: Running, minutes: number): Promise<void> {
  const { sql } = databaseOf(running);
  const rows: unknown[][] = [];
  for (let minute = 1; minute <= minutes; minute++) {
    const durations: number[] = [];
    const { perSecond } = await runLoad(running.engine, { callers: 64, seconds: 60 }, async (caller, number) =>
      durations.push(await milliseconds(() => caller.cycle(number))),
    );
    const { seconds } = await measureBacklog(sql);
    const [{ size, checkpoints, vacuums } = {}] = await sql(UPKEEP);
    const figures = [perSecond, percentile(durations, 0.99), percentile(durations, 1), seconds * 1000];
    rows.push([minute, ...[...figures, running.residentMiB(), Number(size)].map(figure), checkpoints, vacuums]);
  }
  printTable(
    [
      'minute',
      'cycles/s',
      'p99 ms',
      'longest ms',
      'tracking lag ms',
      'MiB',
      'database MiB',
      'checkpoints so far',
      'vacuums so far',
    ],
    rows,
  );
}
