// Runs the expense cycle on each engine in turn.
// Usage: npm run bench -- [engine...]
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { measureBacklog } from '../../lib/persistence/postgres/outbox.ts';
import { figure, milliseconds, percentile, printTable } from '../support/measuring.ts';
import { ENGINES } from './engines.ts';
import { park, runLoad } from './load.ts';
import { descendantsCpu, stolenCpu } from './programs.ts';
import { type Running, whileRunning } from './running.ts';

type Figures = Record<string, string>;

const SIZES = "select pg_database_size(current_database()) as stored, pg_current_wal_lsn() - '0/0' as logged";

async function cycles({ engine, database, cpuMilliseconds }: Running): Promise<Figures> {
  const [before] = (await database?.sql(SIZES)) ?? [];
  const warmUp = await runLoad(engine, { callers: 64, seconds: 8 });

  const [cpuBefore, ownCpuBefore, stolenBefore] = [descendantsCpu(), cpuMilliseconds(), stolenCpu()];
  const busy = await runLoad(engine, { callers: 64, seconds: 10 });
  const [cpu, ownCpu] = [descendantsCpu() - cpuBefore, cpuMilliseconds() - ownCpuBefore];
  const stolen = stolenCpu() - stolenBefore;
  const backlog = database && engine === ENGINES.perdure ? await measureBacklog(database.sql) : undefined;
  await sleep(1000);

  const [creates, decides]: [number[], number[]] = [[], []];
  const alone = await runLoad(engine, { callers: 1, seconds: 6, most: 5000 }, async (caller, number) => {
    const began = performance.now();
    const id = await caller.create(number);
    creates.push(performance.now() - began);
    decides.push(await milliseconds(() => caller.decide(id, number % 2 === 0)));
  });

  const [after] = (await database?.sql(SIZES)) ?? [];
  const bytesPerCycle = (size: 'stored' | 'logged'): string =>
    after ? figure((Number(after[size]) - Number(before?.[size])) / (warmUp.count + busy.count + alone.count)) : '';
  return {
    'cycles/s': figure(busy.perSecond),
    'CPU ms/cycle': (cpu / busy.count).toFixed(2),
    'of that, PostgreSQL': database ? ((cpu - ownCpu) / busy.count).toFixed(2) : '',
    'create ms': percentile(creates, 0.5).toFixed(2),
    'decide ms': percentile(decides, 0.5).toFixed(2),
    'bytes stored/cycle': bytesPerCycle('stored'),
    'bytes logged/cycle': bytesPerCycle('logged'),
    'CPU ms stolen': figure(stolen),
    'tracking lag ms': backlog ? figure(backlog.seconds * 1000) : '',
  };
}

async function parked({ engine, residentMiB }: Running): Promise<Figures> {
  await park(engine, 10_000);
  await sleep(3000);
  return { 'MiB with 10,000 waiting': figure(residentMiB()) };
}

const rows: Figures[] = [];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ENGINES)) {
  const engine = ENGINES[name];
  if (!engine) throw new Error(`There is no engine ${name}. There are: ${Object.keys(ENGINES).join(', ')}.`);
  console.error(`Measuring ${name}…`);
  rows.push({ engine: name, ...(await whileRunning(engine, cycles)), ...(await whileRunning(engine, parked)) });
}
printTable(Object.keys(rows[0] ?? {}), rows.map(Object.values));
console.log(`Node.js ${process.version} on ${availableParallelism()} ${process.arch} cores`);
