import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Suspects } from '../../lib/host/suspects.ts';
import { jobFarm } from '../farm/jobs.ts';

test('an instance that kills its host each time is suspended after four, and a slow neighbour is not', async () => {
  const farm = await jobFarm({ lease: '2s' });
  let host = await farm.host('web-1');
  await host.start('neighbour', { kind: 'gated' });
  await host.start('poison', { kind: 'poison' });

  // Either may be the first to run alone. If it is the neighbour, its step must end before the poison gets its turn.
  const isNeighbourAlone = async () => {
    const [neighbour, poison] = [await farm.row('neighbour'), await farm.row('poison')];
    return neighbour.crashes === 3 && poison.crashes === 3 && farm.runsOf('neighbour').length === 4;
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

test('a suspect with one crash left runs beside no other, also after the quiet time, until it has finished a step', async () => {
  const suspects = new Suspects(new Set(), () => {});
  const [slow, poison] = [
    { id: 'slow', crashes: 3 },
    { id: 'poison', crashes: 2 },
  ];
  suspects.tryAlone(slow, () => new Promise(() => {}));
  await expect.poll(() => suspects.wantQuiet).toBe(false);

  expect(suspects.tryAlone(poison, async () => {})).toBeUndefined();
  expect([...suspects.waiting()]).toEqual(['poison']);

  slow.crashes = 0;
  expect([...suspects.waiting()]).toEqual([]);
  await expect(suspects.tryAlone(poison, async () => 'ran')).resolves.toBe('ran');
});
