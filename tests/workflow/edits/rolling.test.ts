import { LocalStore } from 'perdure';
import { TestKit, VirtualClock } from 'perdure/testing';
import { expect, test } from 'vitest';
import { correlatesOn, request, serviceOf } from '../loan.ts';

test('an old host leaves alone an instance that a later edit has saved, and answers 503 for it', async () => {
  const trace = [];
  const options = { operations: { Sign: { request } } };
  const sign = (w) => w.receive('Sign', { correlatesOn });
  const old = serviceOf((w) => [sign(w)], trace, options);
  const edited = serviceOf((w, t) => [t.wait('Cooling off'), t.log('Remind'), sign(w)], trace, options);
  const farm = { store: new LocalStore(), clock: new VirtualClock() };
  const oldHost = new TestKit({ ...farm, services: [old] });
  await oldHost.settle();

  const first = new TestKit({ ...farm, services: [edited] });
  const { instanceId } = await first.client(edited).Apply({ id: 'one' });
  await first.stop();
  await oldHost.advance('1 day');
  await expect(oldHost.client(old).Sign({ id: 'one' })).rejects.toMatchObject({ status: 503 });
  await oldHost.stop();

  const second = new TestKit({ ...farm, services: [edited] });
  await second.advance('1s');
  await second.client(edited).Sign({ id: 'one' });
  expect([(await second.instance(instanceId)).status, trace]).toEqual(['completed', ['Remind']]);
});

test('an instance that an old host takes to a place that does not fit after the check is left alone, and then suspended with the cause', async () => {
  const trace = [];
  const old = serviceOf((_w, t) => [t.log('Pay'), t.wait('Rest')], trace);
  const edited = serviceOf((_w, t) => [t.wait('Rest'), t.log('Pay')], trace);
  const farm = { store: new LocalStore(), clock: new VirtualClock() };
  const oldHost = new TestKit({ ...farm, services: [old] });
  await oldHost.settle();
  const newHost = new TestKit({ ...farm, services: [edited] });
  await newHost.settle();
  const { instanceId } = await oldHost.client(old).Apply({ id: 'one' });
  await oldHost.stop();

  farm.clock.moveTo(farm.clock.now() + 2 * 3_600_000);
  await newHost.advance('1s');
  expect((await newHost.instance(instanceId)).suspension).toMatchObject({ code: 'does-not-fit' });
  expect(trace).toEqual(['Pay']);
});
