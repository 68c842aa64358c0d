import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { jobFarm } from './jobs.ts';

test('two hosts killed in turn under load lose nothing, and double nothing', async () => {
  const farm = await jobFarm({ lease: '2s' });
  const hosts = await Promise.all(['web-1', 'web-2'].map((name) => farm.host(name)));
  const finished = new Map();
  let [jobs, turn, unanswered, isOver] = [0, 0, 0, false];

  const untilAnswered = async (call) => {
    const answer = await call(hosts[turn++ % 2]).catch(() => undefined);
    if (answer) return answer;
    unanswered++;
    return sleep(20).then(() => untilAnswered(call));
  };
  const callers = Array.from({ length: 16 }, async () => {
    while (!isOver) {
      const key = `job ${jobs++}`;
      const started = await untilAnswered((host) => host.start(key, { text: key }, key));
      const ended = await untilAnswered((host) => host.finish(key, {}, key));
      expect([started.status, ended.body, ended.instance]).toEqual([200, { text: key }, started.instance]);
      finished.set(key, started.instance);
    }
  });

  for (const index of [0, 1]) {
    const soFar = finished.size;
    await expect.poll(() => finished.size).toBeGreaterThan(soFar + 100);
    await hosts[index].stop('SIGKILL');
    hosts[index] = await farm.host(`web-${index + 1}`);
  }
  isOver = true;
  await Promise.all(callers);

  expect(unanswered).toBeGreaterThan(0);
  expect(await farm.sql('select id, status from perdure.instances order by id')).toEqual(
    [...finished.values()].sort().map((id) => ({ id, status: 'completed' })),
  );
});

test("a killed host's idle instance is served at once, long before its lease ends", async () => {
  const farm = await jobFarm({ lease: '1h' });
  const [doomed, other] = await Promise.all([farm.host('web-1'), farm.host('web-2')]);
  await doomed.start('job', { text: 'kept' });
  await farm.reaches('job', 'idle');
  await doomed.stop('SIGKILL');

  expect((await other.finish('job')).body).toEqual({ text: 'kept' });
});

test("a killed host's running step is taken over when its lease ends, without waiting for a poll", async () => {
  const farm = await jobFarm({ lease: '2s', timerPoll: '1h' });
  const [doomed, _other] = await Promise.all([farm.host('web-1'), farm.host('web-2')]);
  await doomed.start('job', { kind: 'gated' });
  await expect.poll(() => farm.runsOf('job')).toEqual(['Work on web-1']);
  await doomed.stop('SIGKILL');
  farm.openGate();

  await farm.reaches('job', 'idle');
  expect(farm.runsOf('job')).toEqual(['Work on web-1', 'Work on web-2']);
});

test('SIGTERM lets a call and a step that are under way finish, and takes no new connection', async () => {
  const farm = await jobFarm();
  const host = await farm.host('web-1');
  await host.start('stepping', { kind: 'gated' });
  await host.start('called', { text: 'answered' });
  const call = host.finish('called', { kind: 'gated' });
  await expect.poll(() => farm.runsOf('called')).toContain('Finish on web-1');

  const ended = host.stop('SIGTERM');
  await expect.poll(() => fetch(`${host.url}/healthz`).catch(({ cause }) => cause.code)).toBe('ECONNREFUSED');
  farm.openGate();

  expect((await call).body).toEqual({ text: 'answered' });
  expect(await ended).toBe(0);
  expect(await farm.row('stepping')).toMatchObject({ status: 'idle', claim: null });
});
