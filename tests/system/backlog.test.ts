import { expect, test } from 'vitest';
import { jobFarm } from '../farm/jobs.ts';

const [OVERDUE, FINISHED] = [100_000, 1_000_000];

const COPY = `
  insert into perdure.instances (id, created_at, updated_at, wake_at, status, version, revision, held, service, server, waiting, state)
  select (lpad(to_hex(n), 8, '0') || substr(id::text, 9))::uuid, created_at, updated_at, wake_at, status, version, revision,
         held, service, server, waiting, state
  from perdure.instances, generate_series($2::int, $3::int) n where id = $1`;

const TIMERS_LEFT = `
  select count(*)::int from perdure.instances
  where service = 'Job' and version = 1 and wake_at is not null and status <> 'suspended' and wake_at < now()`;

test('a host that starts on 100,000 overdue timers and a million finished instances serves calls, in flat memory', async ({
  annotate,
}) => {
  const farm = await jobFarm();
  const first = await farm.host('web-1');
  const finished = await first.start('finished', { wait: 0 });
  await farm.reaches('finished', 'completed');
  const overdue = await first.start('overdue', { wait: 2000 });
  await expect.poll(() => farm.runsOf('overdue')).toHaveLength(1);
  await first.stop();
  const { status, revision } = await farm.row('overdue');
  expect(status).toBe('idle');

  await farm.sql(COPY, [overdue.instance, 1, OVERDUE]);
  for (let done = 0; done < FINISHED; done += OVERDUE) {
    await farm.sql(COPY, [finished.instance, OVERDUE + done + 1, 2 * OVERDUE + done]);
  }

  // The backlog's states and turns would not fit into this heap.
  const host = await farm.host('web-1', { NODE_OPTIONS: '--max-old-space-size=96' });
  const began = performance.now();
  const [waits, memory] = [[], []];
  while ((await farm.sql(TIMERS_LEFT))[0].count > 0) {
    for (let round = 0; round < 5; round++) {
      const [key, sentAt] = [`live ${waits.length}`, performance.now()];
      expect((await host.start(key, { kind: 'unrecorded' })).status).toBe(200);
      waits.push(performance.now() - sentAt);
      expect((await host.finish(key, { kind: 'unrecorded' })).status).toBe(200);
    }
    const metrics = await (await fetch(`${host.url}/metrics`)).text();
    memory.push(Number(/^process_resident_memory_bytes.* (\d+)$/m.exec(metrics)[1]) / 2 ** 20);
  }
  const seconds = (performance.now() - began) / 1000;

  // Calls that had to wait for the backlog would be a single round.
  expect(memory.length).toBeGreaterThan(5);
  expect(Math.max(...memory)).toBeLessThan(1.5 * Math.max(...memory.slice(0, memory.length / 3)));
  expect(
    await farm.sql('select status, revision, count(*)::int from perdure.instances where id < $1 group by 1, 2', [
      `${(OVERDUE + 1).toString(16).padStart(8, '0')}-0000-0000-0000-000000000000`,
    ]),
  ).toEqual([{ status: 'completed', revision: revision + 1, count: OVERDUE }]);

  waits.sort((a, b) => a - b);
  const figures = {
    seconds,
    medianMs: waits[waits.length >> 1],
    longestMs: waits.at(-1),
    peakMiB: Math.max(...memory),
  };
  await annotate(JSON.stringify(figures));
});
