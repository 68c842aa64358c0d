import type { ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Database } from '../../lib/db/database.ts';
import { startEmbedded } from '../../lib/db/embedded/server.ts';
import { milliseconds, printTable } from '../support/measuring.ts';
import { ENGINES, type Engine } from './engines.ts';
import { type Caller, runLoad } from './load.ts';
import { descendantsCpu, residentMiB, stopProgram } from './programs.ts';

type Figures = Record<string, string>;

/** Each measurement gets the engine afresh, on empty storage. */
async function fresh(
  engine: Engine,
  measure: (programs: ChildProcess[], database?: Database) => Promise<Figures>,
): Promise<Figures> {
  const folder = mkdtempSync(join(tmpdir(), 'perdure-peers-'));
  const server = engine.usesPostgres ? await startEmbedded(folder) : undefined;
  const database = server && new Database('persistence', server.urls.persistence);
  const programs = await engine.start(folder, database);
  try {
    return await measure(programs, database);
  } finally {
    await Promise.all(programs.map(stopProgram));
    await database?.close();
    await server?.stop();
    for (const path of [server?.folder ?? folder, folder]) rmSync(path, { recursive: true, force: true });
  }
}

async function cycles(engine: Engine, database: Database | undefined): Promise<Figures> {
  const storedBytes = async (): Promise<number> =>
    Number((await database?.sql('select pg_database_size(current_database()) as bytes'))?.[0]?.bytes);
  const cycle = async (caller: Caller, number: number): Promise<void> =>
    caller.decide(await caller.create(number), number % 2 === 0);
  const bytesBefore = await storedBytes();
  const warmUp = await runLoad(engine, { callers: 64, seconds: 8 }, cycle);

  const cpuBefore = descendantsCpu();
  const busy = await runLoad(engine, { callers: 64, seconds: 10 }, cycle);
  const cpu = descendantsCpu() - cpuBefore;
  const [lag] =
    (await database
      ?.sql<{ ms: number }>(
        'select coalesce(extract(epoch from now() - min(created_at)) * 1000, 0)::int as ms from perdure.outbox',
      )
      .catch(() => [])) ?? [];
  await sleep(1000);

  const [creates, decides]: [number[], number[]] = [[], []];
  const alone = await runLoad(engine, { callers: 1, seconds: 6, most: 5000 }, async (caller, number) => {
    let id = '';
    creates.push(
      await milliseconds(async () => {
        id = await caller.create(number);
      }),
    );
    decides.push(await milliseconds(() => caller.decide(id, true)));
  });

  const middle = (times: number[]): string => String(times.sort((a, b) => a - b)[times.length >> 1]?.toFixed(2));
  const bytes = ((await storedBytes()) - bytesBefore) / (warmUp.count + busy.count + alone.count);
  return {
    'cycles/s': busy.perSecond.toFixed(0),
    'CPU ms/cycle': (cpu / busy.count).toFixed(2),
    'create ms': middle(creates),
    'decide ms': middle(decides),
    'bytes/cycle': database ? bytes.toFixed(0) : '',
    'tracking lag ms': String(lag?.ms ?? ''),
  };
}

async function parked(engine: Engine, programs: ChildProcess[]): Promise<Figures> {
  await runLoad(engine, { callers: 64, seconds: 120, most: 10_000 }, (caller, number) => caller.create(number));
  await sleep(3000);
  return { 'MiB with 10,000 waiting': programs.reduce((sum, program) => sum + residentMiB(program), 0).toFixed(0) };
}

const rows: Figures[] = [];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ENGINES)) {
  const engine = ENGINES[name];
  if (!engine) throw new Error(`There is no engine ${name}. There are: ${Object.keys(ENGINES).join(', ')}.`);
  console.error(`Measuring ${name}…`);
  rows.push({
    engine: name,
    ...(await fresh(engine, (_programs, database) => cycles(engine, database))),
    ...(await fresh(engine, (programs) => parked(engine, programs))),
  });
}
printTable(Object.keys(rows[0] ?? {}), rows.map(Object.values));
console.log(`\nNode.js ${process.version} on ${availableParallelism()} ${process.arch} cores`);
