// Times the admin API on a small and on a large history, and then the work that touches many instances.
// Usage: npm run bench:console -- [instances]
import { setTimeout as sleep } from 'node:timers/promises';
import { withFarm } from './support/farm.ts';
import { fill } from './support/fill.ts';
import { median, milliseconds, printTable, times } from './support/measuring.ts';

const BULK = 100_000;
const SMALL = 10_000;
const LARGE = Number(process.argv[2] ?? 1_000_000);

const READS = {
  'Dashboard, 1 hour': '/dashboard?period=1h',
  'Dashboard, 30 days': '/dashboard?period=30d',
  'Instances, newest first': '/instances',
  'Of the small application': '/instances?scope=app:bench/small',
  'By a common status': '/instances?status=completed',
  'By a rare status': '/instances?status=suspended',
  'By key': '/instances?key=C-4242',
  'By created time, 20 days back': `/instances?createdTo=${new Date(Date.now() - 20 * 86_400_000).toISOString()}`,
  'By a rare promoted value': '/instances?where=amount=4242',
  'By a common promoted value': '/instances?where=status=closed',
  'By a promoted range': '/instances?where=amount<0',
  'Sorted by updated time': '/instances?sort=-updated',
  'Sorted by a promoted value': '/instances?sort=-var.amount',
  'Grouped by status': '/instances?group=status',
  Search: '/search?text=4242',
  Events: '/events',
  'Events of the small application': '/events?scope=app:bench/small',
  'Events, errors only': '/events?severity=error',
  'Tracked instances': '/tracked-instances',
};

await withFarm(async (farm) => {
  const [host, base] = await Promise.all([farm.host('bench/support/history.config.ts'), farm.console()]);
  const headers = {
    authorization: `Bearer ${farm.command('tokens', 'create', '--name', 'bench', '--role', 'administrator')}`,
  };
  const send = async (url: string, body?: object): Promise<Response> => {
    const response = await fetch(url, { headers, method: body ? 'POST' : 'GET', body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${url}: ${await response.text()}`);
    return response;
  };
  const api = async (path: string, body?: object): Promise<Record<string, unknown>> =>
    (await send(`${base}/api/v1${path}`, body)).json();
  const open = async (body: object): Promise<string | null> =>
    (await send(`${host}/bench/large/Claim/Open`, body)).headers.get('perdure-instance');

  const timings = new Map<string, number[]>(Object.keys(READS).map((name) => [name, []]));
  for (const [first, end] of [
    [0, SMALL],
    [SMALL, LARGE],
  ] as const) {
    await fill(farm.databases, first, end);
    for (const [name, path] of Object.entries(READS)) timings.get(name)?.push(await median(() => api(path)));
  }
  printTable(
    ['median ms', SMALL, LARGE].map((heading) => heading.toLocaleString('en')),
    Array.from(timings, ([name, both]) => [name, ...both.map((time) => time.toFixed(0))]),
  );

  const results: [string, string][] = [];
  for (const rounds of [45, 50_000]) {
    const id = await open({ id: `long-${rounds}`, amount: -1, rounds });
    while (!(await api(`/events?instance=${id}&severity=error`)).total) await sleep(100);
    const page = [`/instances/${id}`, `/events?instance=${id}&order=oldest`, `/events?instance=${id}&severity=error`];
    results.push([
      `An instance with ${rounds} rounds of records: its details, timeline and faults`,
      `${(await median(() => Promise.all(page.map((path) => api(path))))).toFixed(0)} ms`,
    ]);
  }

  await fill(farm.databases, LARGE, LARGE + Math.max(0, BULK - LARGE / 8), 1);
  for (const [command, filter] of Object.entries({ suspend: { status: 'idle' }, resume: { cause: 'operator' } })) {
    let [matched, calls, isOver] = [0, 0, false];
    const callers = times(4, 4, async () => {
      while (!isOver) await open({ id: `${command}-${calls++}`, amount: 1 });
    });
    const time = await milliseconds(async () => {
      const { id } = await api('/bulk', { command, filter });
      for (let bulk = await api(`/bulk/${id}`); !isOver; bulk = await api(`/bulk/${id}`)) {
        [matched, isOver] = [Number(bulk.done), bulk.finished === true];
        await sleep(50);
      }
    });
    await callers;
    results.push([
      `Bulk ${command} of ${matched.toLocaleString('en')}, beside ${Math.round(calls / (time / 1000))} calls a second`,
      `${Math.round(matched / (time / 1000)).toLocaleString('en')} a second`,
    ]);
  }

  const exported = await milliseconds(async () =>
    (await send(`${base}/api/v1/instances/export?status=idle`)).arrayBuffer(),
  );
  results.push([
    'Export of the idle instances',
    `${Math.round(Number((await api('/instances?status=idle')).total) / (exported / 1000)).toLocaleString('en')} a second`,
  ]);
  console.log();
  printTable(['', ''], results);
});
