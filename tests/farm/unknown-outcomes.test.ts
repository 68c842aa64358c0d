import { expect, test } from 'vitest';
import { jobFarm } from './jobs.ts';

const UNAVAILABLE = { status: 503, body: { code: 'store-unavailable' } };

test('a commit whose answer is lost gets 503, and the retry gets its reply without running again', async () => {
  const farm = await jobFarm();
  const { link, host } = await farm.linkedHost('web-1');
  await host.start('job', { text: 'once' });
  await farm.reaches('job', 'idle');

  link.loseAnswerTo('perdure.commit_saves(');
  expect(await host.finish('job', {}, 'the key')).toMatchObject(UNAVAILABLE);
  expect(await host.finish('job', {}, 'the key')).toMatchObject({ status: 200, body: { text: 'once' } });
  expect(farm.runsOf('job')).toEqual(['Work on web-1', 'Finish on web-1']);
});

test.for([
  ["a pooler's own error", { S: 'FATAL', C: 'XX000', M: 'The handler has exited' }],
  [
    'an error that ends the session, in any language',
    { S: 'SCHWERWIEGEND', C: '25P04', M: 'Zeit', R: 'ProcessInterrupts' },
  ],
])('%s after a commit is an unknown outcome, for a call and for a later save', async ([, error]) => {
  const farm = await jobFarm();
  const { link, host } = await farm.linkedHost('web-1');
  link.replaceAnswerTo('perdure.commit_saves(', error);
  expect(await host.start('job', { kind: 'gated' }, 'the key')).toMatchObject(UNAVAILABLE);
  expect((await host.start('job', { kind: 'gated' }, 'the key')).status).toBe(200);

  await host.start('later', { kind: 'gated' });
  await expect.poll(() => farm.runsOf('job')).toHaveLength(1);
  const replaced = link.replaceAnswerTo('perdure.commit_saves(', error);
  farm.openGate();
  await replaced;
  for (const key of ['job', 'later']) await farm.reaches(key, 'idle');
  expect(host.stdout).not.toContain('suspended');
});

test('an answer that breaks off in the middle of a row is an unknown outcome, and the host lives on', async () => {
  const farm = await jobFarm();
  const { link, host } = await farm.linkedHost('web-1');
  void link.breakOffAnswerTo('perdure.commit_saves(');
  expect(await host.start('job', {}, 'the key')).toMatchObject(UNAVAILABLE);
  expect((await host.start('job', {}, 'the key')).status).toBe(200);
});

test('a statement that arrives after its release strands nothing, and running steps keep their claims', async () => {
  const farm = await jobFarm({ lease: '1h' });
  const { link, host } = await farm.linkedHost('web-1');
  await host.start('running', { kind: 'gated' });
  for (const key of ['claim', 'reserve']) await host.start(key).then(() => farm.reaches(key, 'idle'));

  const calls = {
    claim_instances: () => host.finish('claim', {}, 'a'),
    reserve_keys: () => host.finish('reserve', {}, 'b'),
    commit_saves: () => host.start('commit'),
  };
  for (const [statement, call] of Object.entries(calls)) {
    const delayed = link.delay(`perdure.${statement}(`);
    expect(await call()).toMatchObject(UNAVAILABLE);
    // Releases are sent in order, and a refusal waits for its own.
    expect((await host.finish('nobody', {}, statement)).status).toBe(404);
    await (await delayed)();
    if (statement === 'commit_saves') await farm.reaches('commit', 'idle');
    else expect((await call()).status).toBe(200);
  }

  farm.openGate();
  await farm.reaches('running', 'idle');
  expect(farm.runsOf('running')).toEqual(['Work on web-1']);
});

test('a host that is cut off answers 503, cannot save what was taken from it, and comes back by itself', async () => {
  const farm = await jobFarm({ lease: '2s' });
  const [{ link, host }, other] = await Promise.all([farm.linkedHost('web-1'), farm.host('web-2')]);
  const health = async () => (await fetch(`${host.url}/healthz`)).status;
  await host.start('job', { text: 'once' });
  const late = host.finish('job', { kind: 'gated' });
  await expect.poll(() => farm.runsOf('job')).toContain('Finish on web-1');

  link.cut();
  expect(await host.start('refused')).toMatchObject(UNAVAILABLE);
  expect((await other.finish('job')).body).toEqual({ text: 'once' });
  await expect.poll(health).toBe(503);

  link.mend();
  await expect.poll(health).toBe(200);
  farm.openGate();
  expect(await late).toMatchObject({ status: 410 });
  expect(await farm.row('refused')).toBeUndefined();
  expect((await host.start('later')).status).toBe(200);
});

test('a host that hears of its save only after its lease has run out does not begin the next step', async () => {
  const farm = await jobFarm({ lease: '2s' });
  const [{ link, host }] = await Promise.all([farm.linkedHost('web-1'), farm.host('web-2')]);
  link.stallAfter('perdure.commit_saves(');
  const started = host.start('job');
  await farm.reaches('job', 'idle');

  link.mend();
  expect((await started).status).toBe(200);
  await host.start('later');
  await farm.reaches('later', 'idle');
  expect(farm.runsOf('job')).toEqual(['Work on web-2']);
  expect(farm.runsOf('later')).toEqual(['Work on web-1']);
});

test('a save that the database cancels is tried again, and suspends nothing', async () => {
  const farm = await jobFarm();
  await farm.sql(`
    create sequence tries;
    create function cancel_once() returns trigger language plpgsql as $$ begin
      if nextval('tries') = 1 then perform pg_cancel_backend(pg_backend_pid()), pg_sleep(10); end if;
      return new;
    end $$;
    create trigger cancel_once before update on perdure.instances
    for each row when (new.status = 'idle') execute function cancel_once()`);
  await (await farm.host('web-1')).start('job');

  await farm.reaches('job', 'idle');
  expect(farm.runsOf('job')).toEqual(['Work on web-1', 'Work on web-1']);
});

test('a duplicate that has lost its reservation gets the answer of the one that overtook it', async () => {
  const farm = await jobFarm();
  const [slow, fast] = await Promise.all([farm.host('web-1'), farm.host('web-2')]);
  await fast.start('job', { kind: 'gated', text: 'once' });
  const overtaken = slow.finish('job', {}, 'the key');

  // It waits for the busy instance. Then a crash of the database forgets its reservation, which was never flushed.
  await expect.poll(() => farm.sql('select from perdure.answers')).toHaveLength(1);
  process.kill(slow.pid, 'SIGSTOP');
  await farm.sql('delete from perdure.answers');
  farm.openGate();
  expect((await fast.finish('job', {}, 'the key')).body).toEqual({ text: 'once' });
  process.kill(slow.pid, 'SIGCONT');

  expect(await overtaken).toMatchObject({ status: 200, body: { text: 'once' } });
});
