// Runs each workload on each engine in turn, with an Idempotency-Key and an application key on every call.
// Usage: npm run bench:workloads -- [--runs 3] [engine or a part of a workload's name...]
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { hashSecret } from '../../../lib/db/ids.ts';
import { figure, percentile, printTable } from '../../support/measuring.ts';
import { dbosWith, ENGINES, type Engine, perdureAt, restateWith } from '../engines.ts';
import { type Caller, runLoad } from '../load.ts';
import { whileRunning } from '../running.ts';
import type { Kind } from './work.ts';

const { values: flags, positionals: wanted } = parseArgs({
  options: { runs: { type: 'string', default: '1' } },
  allowPositionals: true,
});

const KEY = 'only-for-this-benchmark';
const [WARM_UP_SECONDS, SECONDS] = [4, 6];
/** How soon a caller asks again that has found its job waiting for something else. */
const POLL_MS = 10;

interface Contender {
  readonly engine: Engine;
  pathOf(service: string, operation: string, id: string): string;
}

const CONTENDERS: Readonly<Record<string, Contender>> = {
  perdure: {
    engine: perdureAt(Number(ENGINES.perdure?.port), 'workloads/perdure.config.ts'),
    pathOf: (service, operation) => `/bench/jobs/${service}/${operation}`,
  },
  restate: {
    engine: restateWith('workloads/on-restate.ts', '/Counter/all/fired'),
    pathOf: (service, operation, id) => `/${service}/${id}/${operation}`,
  },
  dbos: { engine: dbosWith('workloads/on-dbos.ts'), pathOf: (service, operation) => `/${service}/${operation}` },
};

/** Resolves to how much the engine does in a second. */
type Workload = (contender: Contender) => Promise<number>;

async function call(
  { pathOf }: Contender,
  caller: Caller,
  service: string,
  operation: string,
  body: { id: string },
): Promise<number> {
  const isRead = operation === 'status' || operation === 'fired';
  for (;;) {
    // Each try has a new key, since Restate keeps a refusal too.
    const headers = { authorization: `Bearer ${KEY}`, ...(!isRead && { 'idempotency-key': randomUUID() }) };
    const { id, count, code, ...problem } = await caller.post(pathOf(service, operation, body.id), body, headers);
    if (id !== undefined || count !== undefined) return Number(count);
    if (code !== 'operation-not-available' && code !== 'throttled')
      throw new Error(`${operation}: ${code} ${JSON.stringify(problem)}`);
    await sleep(POLL_MS);
  }
}

async function start(contender: Contender, caller: Caller, kind: Kind, size: number, kilobytes = 2): Promise<string> {
  const document = Array.from({ length: kilobytes * 10 }, (_, line) => ({ line, text: randomUUID().repeat(2) }));
  const job = { id: randomUUID(), size, amount: Math.floor(Math.random() * 5000), document };
  await call(contender, caller, kind, 'start', job);
  return job.id;
}

function cycles(kind: Kind, size: number, callers: number, kilobytes?: number): Workload {
  return async (contender) => {
    const cycle = async (caller: Caller): Promise<void> => {
      const id = await start(contender, caller, kind, size, kilobytes);
      const count = await call(contender, caller, kind, 'finish', { id });
      if (count !== size) throw new Error(`${kind} has counted ${count}, and not ${size}.`);
    };
    await runLoad(contender.engine, { callers, seconds: WARM_UP_SECONDS }, cycle);
    return (await runLoad(contender.engine, { callers, seconds: SECONDS }, cycle)).perSecond;
  };
}

const timerStorm: Workload = async (contender) => {
  const [count, due] = [2000, Date.now() + 20_000];
  await runLoad(contender.engine, { callers: 64, most: count }, (caller) => start(contender, caller, 'Timer', due));
  if (Date.now() > due) throw new Error('The timers came due before all were set.');
  await sleep(due - Date.now());
  await runLoad(contender.engine, { callers: 1, most: 1 }, async (caller) => {
    while ((await call(contender, caller, 'Counter', 'fired', { id: 'all' })) < count) await sleep(POLL_MS);
  });
  return count / ((Date.now() - due) / 1000);
};

const statusQueries: Workload = async (contender) => {
  const ids: string[] = [];
  await runLoad(contender.engine, { callers: 64, most: 1000 }, async (caller) =>
    ids.push(await start(contender, caller, 'Parked', 7)),
  );
  const ask = async (caller: Caller, number: number): Promise<void> => {
    const count = await call(contender, caller, 'Parked', 'status', { id: ids[number % ids.length] ?? '' });
    if (count !== 7) throw new Error(`A status query has answered ${count}.`);
  };
  await runLoad(contender.engine, { callers: 64, seconds: WARM_UP_SECONDS }, ask);
  return (await runLoad(contender.engine, { callers: 64, seconds: SECONDS }, ask)).perSecond;
};

const WORKLOADS: Readonly<Record<string, Workload>> = {
  'pipeline of 10 steps': cycles('Pipeline', 10, 64),
  'pipeline of 100 steps': cycles('Pipeline', 100, 32),
  'pipeline of 10, a lone caller': cycles('Pipeline', 10, 1),
  '10 steps on 100 kB': cycles('Pipeline', 10, 32, 100),
  'loop that keeps 1,000 results': cycles('Loop', 1000, 1),
  'loop that keeps 10,000 results': cycles('Loop', 10_000, 1),
  'parent with 100 children': cycles('Family', 100, 4),
  '10 exchanges between two services': cycles('Rally', 10, 64),
  'timer storm': timerStorm,
  'status queries': statusQueries,
};

function chosen(names: readonly string[]): readonly string[] {
  const named = names.filter((name) => wanted.some((part) => name.includes(part)));
  return named.length > 0 ? named : names;
}

function measure(workload: Workload, contender: Contender): Promise<number> {
  return whileRunning(contender.engine, async ({ database }) => {
    if (contender === CONTENDERS.perdure) {
      const key = "(id, name, hash, scope, operations) values (gen_random_uuid(), 'bench', $1, 'app:bench/jobs', '{}')";
      await database?.sql(`insert into perdure.application_keys ${key}`, [hashSecret(KEY)]);
      await database?.sql('update perdure.farm set revision = revision + 1');
      await sleep(1000);
    }
    return workload(contender);
  });
}

const engines = chosen(Object.keys(CONTENDERS));
const rows: string[][] = [];
for (const name of chosen(Object.keys(WORKLOADS))) {
  const runs = new Map(engines.map((engine): [string, number[]] => [engine, []]));
  for (let run = 0; run < Number(flags.runs); run++) {
    for (const [engine, own] of runs) {
      own.push(await measure(WORKLOADS[name] as Workload, CONTENDERS[engine] as Contender));
      console.error(`${name} on ${engine}: ${own.at(-1)?.toPrecision(4)}`);
    }
  }
  const rates = Array.from(runs.values(), (own) => percentile(own, 0.5));
  const [own = 0, ...peers] = rates;
  rows.push([name, ...rates.map(figure), peers.length > 0 ? figure(own / Math.max(...peers)) : '']);
}
printTable(['a second', ...engines, `${engines[0]} against the faster`], rows);
