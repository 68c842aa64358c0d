import { expect, test } from 'vitest';
import { jobFarm } from './jobs.ts';

const DAMAGE = {
  'cut short': 'left(state, 40)',
  'of another shape': "'[42]'",
  'from another format': "'[99' || substr(state, 2)",
  'at an unknown activity': "replace(state, 'Finish', 'Vanished')",
  'without its frames': String.raw`regexp_replace(state, '\[\[.*?\n', e'[]]\n')`,
};

test('an instance whose state cannot be read is suspended with the cause, and its neighbour goes on', async () => {
  const farm = await jobFarm({ idleUnload: '0s' });
  const host = await farm.host('web-1');
  const damaged = async (key, damage, wakeAt) => {
    const { instance } = await host.start(key);
    await farm.reaches(key, 'idle');
    await farm.sql(
      `update perdure.instances set state = ${damage}, wake_at = ${wakeAt}, revision = revision + 1 where id = $1`,
      [instance],
    );
  };
  await host.start('neighbour', { text: 'fine' });

  for (const [name, damage] of Object.entries(DAMAGE)) {
    await damaged(`woken, ${name}`, damage, 'now()');
    await damaged(`called, ${name}`, damage, 'wake_at');
    expect((await host.finish(`called, ${name}`)).body.code, name).toBe('instance-suspended');
  }
  for (const key of Object.keys(DAMAGE).flatMap((name) => [`woken, ${name}`, `called, ${name}`])) {
    await farm.reaches(key, 'suspended');
    expect((await farm.row(key)).suspension, key).toMatchObject({ cause: 'fault', code: 'unreadable-state' });
  }
  expect((await host.finish('neighbour')).body).toEqual({ text: 'fine' });
});
