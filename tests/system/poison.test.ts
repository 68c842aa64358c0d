import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { jobFarm } from '../farm/jobs.ts';
import { inParallel } from '../support/farm.ts';

test('an instance that kills its host each time is suspended after four, and a slow neighbour is not', async () => {
  const farm = await jobFarm({ lease: '2s' });
  let host = await farm.host('web-1');
  await host.start('neighbour', { kind: 'gated' });
  await host.start('poison', { kind: 'poison' });

  // Either may be the first to run alone. If it is the neighbour, on its last chance, its step ends before the poison is tried.
  const isNeighbourAlone = async () => {
    const [neighbour, poison] = [await farm.row('neighbour'), await farm.row('poison')];
    return neighbour.crashes === 31 && poison.crashes === 3 && farm.runsOf('neighbour').length === 4;
  };
  const settle = async () => {
    if (await Promise.race([host.ended.then(() => true), sleep(10)])) host = await farm.host('web-1');
    if (await isNeighbourAlone()) farm.openGate();
    return (await farm.row('poison')).status;
  };
  await expect.poll(settle, { timeout: 90_000, interval: 200 }).toBe('suspended');
  farm.openGate();

  await farm.reaches('neighbour', 'idle');
  expect((await farm.row('poison')).suspension).toMatchObject({ cause: 'fault', code: 'host-crash' });
  expect(farm.runsOf('poison')).toHaveLength(4);
  expect((await host.finish('neighbour')).status).toBe(200);
});

test('a cancel runs again and compensates a step whose host was killed, but not one that kills its hosts', async () => {
  const farm = await jobFarm({ lease: '2s' });
  const newHost = () => farm.host('web-1', { JOB_UNDOES: 'true' });
  let host = await newHost();
  await host.start('innocent', { kind: 'gated' });
  await expect.poll(() => farm.runsOf('innocent')).toHaveLength(1);
  await farm.cancel('innocent');
  await host.stop('SIGKILL');
  farm.openGate();
  host = await newHost();
  await farm.reaches('innocent', 'cancelled');
  expect(farm.runsOf('innocent')).toEqual(['Work on web-1', 'Work on web-1', 'Undo on web-1']);

  await host.start('poison', { kind: 'poison' });
  const settle = async () => {
    if (await Promise.race([host.ended.then(() => true), sleep(10)])) host = await newHost();
    return (await farm.row('poison')).status;
  };
  await expect.poll(settle, { timeout: 90_000, interval: 200 }).toBe('suspended');
  await farm.cancel('poison');
  await farm.reaches('poison', 'cancelled');
  expect(farm.runsOf('poison')).toEqual(Array(4).fill('Work on web-1'));
});

test('a host that dies while a suspect waits for its solo run does not count against it', async () => {
  const farm = await jobFarm({ lease: '2s' });
  const host = await farm.host('web-1');
  await host.start('neighbour', { kind: 'gated' });
  const { instance } = await host.start('suspect');
  await farm.reaches('suspect', 'idle');

  const [{ xmin }] = await farm.sql(
    'update perdure.instances set crashes = 3, wake_at = now() where id = $1 returning xmin',
    [instance],
  );
  const sinceSeen = () =>
    farm.sql('select claim, crashes from perdure.instances where id = $1 and xmin <> $2::xid', [instance, xmin]);
  await expect.poll(sinceSeen).toEqual([{ claim: null, crashes: 3 }]);
  await host.stop('SIGKILL');

  farm.openGate();
  await farm.host('web-1');
  await expect.poll(() => farm.row('suspect')).toMatchObject({ status: 'idle', crashes: 0, suspension: null });
});

test('poison among sixteen long steps is found by halving, and no other is suspended', async () => {
  const farm = await jobFarm({ lease: '2s' });
  let host = await farm.host('web-1');
  // As the oldest it is in every trial, so that no half has to outlast one.
  await host.start('poison', { kind: 'poison' });
  await inParallel(16, (n) => host.start(n, { kind: 'gated' }));

  const settle = async () => {
    if (await Promise.race([host.ended.then(() => true), sleep(10)])) host = await farm.host('web-1');
    return (await farm.row('poison')).status;
  };
  await expect.poll(settle, { timeout: 110_000, interval: 200 }).toBe('suspended');
  // Three crashes make suspects of all 17. Then 9, 5, 3, 2 and 1 of them are tried.
  expect(farm.runsOf('poison')).toHaveLength(8);

  farm.openGate();
  for (let n = 0; n < 16; n++) await farm.reaches(`${n}`, 'idle');
});
