import { expect, test } from 'vitest';
import { startFarm } from '../support/farm.ts';
import { jobFarm } from './jobs.ts';

test('each host claims only what it can run, and the console shows the work that none can', async () => {
  const examples = await startFarm();
  const farm = await jobFarm({}, examples.variables.PERDURE_DATABASE_URL);
  const stranded = async () => (await examples.api.get('/dashboard')).attention.stranded;

  const old = await farm.host('old');
  const { instance } = await old.start('first');
  await farm.reaches('first', 'idle');
  await old.stop();
  const recent = await farm.host('recent', { JOB_VERSIONS: '2' });
  expect(await recent.finish('first')).toMatchObject({ status: 503, body: { code: 'version-unavailable' } });
  expect(await stranded()).toEqual([{ service: 'Job', version: 1, count: 1 }]);

  // The cancel is due first, so a sweep that fires the later timer has passed over it.
  await examples.api.post(`/instances/${instance}/cancel`, {});
  expect((await recent.start('second', { wait: 1200 })).body).toEqual({ version: 2 });
  await farm.reaches('second', 'completed');
  expect(await farm.row('first')).toMatchObject({ status: 'active', server: 'old', claim: null, crashes: 0 });

  await farm.host('both', { JOB_VERSIONS: '1,2' });
  await farm.reaches('first', 'cancelled');
  expect(await stranded()).toEqual([]);
});
