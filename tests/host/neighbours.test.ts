import { defineService, LocalStore, startHost, z } from 'perdure';
import { TestKit } from 'perdure/testing';
import { expect, onTestFinished, test } from 'vitest';
import { SaveTooSlow } from '../../lib/persistence/contract/store.ts';
import { quietLog } from '../support/database.ts';
import { inParallel } from '../support/farm.ts';
import { NO_KEEP_ALIVE } from '../support/no-keep-alive.ts';
import { send } from '../support/processes.ts';

const request = z.object({ id: z.string(), text: z.string().default('') });
const correlatesOn = { id: ({ id }) => id };

const serviceOf = (name, rest) =>
  defineService({
    name,
    variables: request,
    operations: { Go: { request }, Poke: { request, reply: z.object({}) } },
    body: (w) =>
      w.sequence(
        w.receive('Go', { createsInstance: true, correlatesOn, handle: ({ request }) => request }),
        rest(w),
        w.receiveAndReply('Poke', { correlatesOn, reply: () => ({}) }),
      ),
  });

const quiet = serviceOf('Quiet', (w) => w.delay('10ms'));

/** A service whose step waits until the test opens its gate. */
function gated(before = (w) => w.sequence()) {
  const begun = [];
  let open: () => void;
  const gate = new Promise<void>((resolve) => {
    open = resolve;
  });
  const work = ({ vars }) => begun.push(vars.id) && gate;
  return { begun, open, service: serviceOf('Slow', (w) => w.sequence(before(w), w.step('Work', work))) };
}

async function hostOf(services, settings = {}, store = undefined) {
  const config = { store: store && (() => store), sites: { a: { b: { open: true, services: [quiet, ...services] } } } };
  const host = await startHost({ config, settings, port: 0, log: quietLog });
  onTestFinished(host.stop);
  const metric = async (name) => {
    const { text } = await send('GET', `${host.url}/metrics`, undefined, NO_KEEP_ALIVE);
    return Number(
      text
        .split('\n')
        .find((line) => line.startsWith(`perdure_${name} `))
        ?.split(' ')[1],
    );
  };
  const quietGetsThrough = async () => {
    const { instanceId } = await host.client(quiet).Go({ id: 'quiet' });
    await expect.poll(async () => (await host.instance(instanceId)).waiting).toEqual(['Poke']);
  };
  return Object.assign(host, { metric, quietGetsThrough });
}

test.for([
  ['after a reply', undefined],
  ['after a timer', (w) => w.delay('10ms')],
])('steps %s keep to their limit, the rest wait their turn, and other services go on', async ([, before]) => {
  const { service, begun, open } = gated(before);
  const host = await hostOf([service], { maxRunningInstances: 5 });
  await inParallel(300, (n) => host.client(service).Go({ id: `${n}` }));

  await expect.poll(() => host.metric('waiting_instances{service="Slow"}')).toBe(295);
  expect(await host.metric('running_instances{service="Slow"}')).toBe(5);
  await host.quietGetsThrough();
  expect(begun).toHaveLength(5);

  open();
  await expect.poll(() => begun).toHaveLength(300);
  expect(new Set(begun).size).toBe(300);
  await expect.poll(() => host.metric('waiting_instances{service="Slow"}')).toBe(0);
});

test('calls that wait for busy instances take no slot, and are served once those are free', async () => {
  const { service, open } = gated();
  const host = await hostOf([service], { maxConcurrentCalls: 3 });
  const client = host.client(service);
  await inParallel(6, (n) => client.Go({ id: `${n}` }));
  const pokes = inParallel(6, (n) => client.Poke({ id: `${n}` }));
  await expect.poll(() => host.metric('waiting_calls{service="Slow"}')).toBe(6);

  await client.Go({ id: 'another' });
  open();
  expect(await pokes).toHaveLength(6);
});

test('a call is dropped when its caller gives up waiting', async () => {
  const { service, open } = gated();
  const host = await hostOf([service]);
  const { instanceId } = await host.client(service).Go({ id: 'busy' });
  const caller = new AbortController();
  const poke = fetch(`${host.url}/a/b/Slow/Poke`, { method: 'POST', body: '{"id":"busy"}', signal: caller.signal });
  await expect.poll(() => host.metric('waiting_calls{service="Slow"}')).toBe(1);

  caller.abort();
  await expect(poke).rejects.toThrow();
  await expect.poll(() => host.metric('calls_total{service="Slow",outcome="throttled"}')).toBe(1);
  open();
  await expect.poll(async () => (await host.instance(instanceId)).waiting).toEqual(['Poke']);
});

const LOOPS = {
  'a state machine with no entry': (w, when) =>
    w.stateMachine({ initial: 'A', states: { A: { transitions: [{ when, to: 'B' }, { to: 'A' }] }, B: {} } }),
  'a flowchart of decisions': (w, when) =>
    w.flowchart({ start: 'A', nodes: { A: { next: [{ when, to: 'B' }, { to: 'A' }] }, B: {} } }),
};

test.for(Object.entries(LOOPS))('%s lets other work run, also its own with one slot', async ([, loop]) => {
  const seen = new Set();
  const service = serviceOf('Loop', (w) => loop(w, ({ vars }) => seen.add(vars.id).has('end')));
  const host = await hostOf([service], { maxRunningInstances: 1 });
  const { instanceId } = await host.client(service).Go({ id: 'first' });
  await host.client(service).Go({ id: 'second' });
  await host.quietGetsThrough();

  await host.client(service).Go({ id: 'end' });
  await expect.poll(async () => (await host.instance(instanceId)).waiting).toEqual(['Poke']);
});

test.for(Object.entries(LOOPS))('%s that never ends in a zone is a fault', async ([, loop]) => {
  const service = serviceOf('Loop', (w) => w.noPersist(loop(w, () => false)));
  const host = await hostOf([service]);
  const { instanceId } = await host.client(service).Go({ id: '1' });
  await expect.poll(async () => (await host.instance(instanceId)).suspension?.code).toBe('endless-zone');
});

test('a handler that would wait is refused in a zone: at load where that shows, and otherwise when it runs', async () => {
  const booking = (w, inner) => w.compensable('Book', inner, { compensate: w.step('Undo', () => {}) });
  const slow = (w) => w.compensable('Slow', w.sequence(), { compensate: w.delay('1h'), confirm: w.delay('1h') });
  expect(() => serviceOf('Direct', (w) => w.sequence(slow(w), w.noPersist(w.compensate())))).toThrow(
    /which needs a save, in the no-persist zone/,
  );

  const service = serviceOf('Nested', (w) => w.sequence(booking(w, slow(w)), w.noPersist(w.compensate())));
  const host = await hostOf([service]);
  const { instanceId } = await host.client(service).Go({ id: '1' });
  await expect.poll(async () => (await host.instance(instanceId)).suspension?.code).toBe('wait-in-zone');
});

test('a compensable in a loop does not grow the state, and each round is still undone', async () => {
  const undone = [];
  let rounds = 0;
  const undo = (w, name) => ({ compensate: w.step(`Undo ${name}`, () => void undone.push(name)) });
  const service = serviceOf('Rounds', (w) =>
    w.sequence(
      w.while(
        () => rounds++ < 200,
        w.sequence(
          w.compensable('Outer', w.compensable('Inner', w.persist(), undo(w, 'inner')), {}),
          w.compensable('Nothing to undo', w.sequence(), {}),
        ),
      ),
      w.named('Again', w.receive('Go', { correlatesOn })),
      w.compensate(),
    ),
  );
  const store = new LocalStore();
  const kit = new TestKit({ services: [service], store });
  const { instanceId } = await kit.client(service).Go({ id: '1' });
  expect((await store.get([instanceId]))[0].state.length).toBeLessThan(1000);

  await kit.client(service).Go({ id: '1' });
  expect(undone).toEqual(Array(200).fill('inner'));
});

test('a save that is too slow suspends its instance, so its step does not run again and again', async () => {
  let runs = 0;
  const service = serviceOf('Large', (w) => w.step('Fetch', () => ({ text: `large ${++runs}` })));
  const store = new LocalStore();
  const commit = store.commit.bind(store);
  store.commit = (save) =>
    save.state.includes('large') ? Promise.reject(new SaveTooSlow('No answer.')) : commit(save);
  const host = await hostOf([service], {}, store);

  const { instanceId } = await host.client(service).Go({ id: '1' });
  await expect.poll(async () => (await host.instance(instanceId)).suspension?.code).toBe('save-too-slow');
  expect(runs).toBe(1);
});

test('a key is measured in characters, and a state in bytes', async () => {
  const service = serviceOf('Large', (w) => w.step('Fetch', () => ({ text: '字'.repeat(12_000_000) })));
  const host = await hostOf([service]);
  await host.client(quiet).Go({ id: '😀'.repeat(500) });
  await expect(host.client(quiet).Go({ id: '😀'.repeat(501) })).rejects.toThrow('longer than 500 characters');

  const { instanceId } = await host.client(service).Go({ id: '1' });
  await expect.poll(async () => (await host.instance(instanceId)).suspension?.reason).toContain('32 MiB');
});
