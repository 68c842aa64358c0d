import { LocalStore, startHost } from 'perdure';
import { TestKit } from 'perdure/testing';
import { expect, test } from 'vitest';
import { RecordBuffer } from '../../lib/tracking/buffer.ts';
import { quietLog } from '../support/database.ts';
import { serviceOf } from '../workflow/three-ways.ts';

const ADDED_BY = {
  off: [],
  errors: [
    'activity.faulted',
    'call.failed',
    'call.refused',
    'call.throttled',
    'custom.error',
    'custom.warning',
    'instance.faulted',
    'message.set-aside',
    'step.retrying',
  ],
  health: [
    ...[
      'activity.cancelled',
      'activity.completed',
      'call.completed',
      'custom.info',
      'instance.cancelled',
      'instance.completed',
      'instance.deleted',
    ],
    ...['instance.recovered', 'instance.resumed', 'instance.started', 'instance.suspended', 'instance.terminated'],
  ],
  'end-to-end': ['instance.idle', 'instance.loaded', 'instance.unloaded', 'message.received', 'message.sent'],
  troubleshooting: ['activity.started', 'activity.waiting', 'message.body', 'variables.changed'],
};

const sink = serviceOf((w) => w.sequence());
const service = serviceOf((w, t) =>
  w.sequence(
    w.step('Report', ({ track }) =>
      ['info', 'warning', 'error'].forEach((severity) => track('Note', { severity }, severity)),
    ),
    t.count(),
    w.pick(t.on('poke'), t.on('ask', { body: () => w.throw('declared') })),
    t.fail('x', { times: 2, retry: { attempts: 2 } }),
    t.on('nudge', { body: () => w.if(({ request }) => request.text === 'bad', w.throw('declared')) }),
    w.send('Tell', { to: sink, operation: 'Start', request: () => ({ id: 'told' }) }),
  ),
);

/** Does everything that leaves a record. */
async function typesRecordedAt(monitoring) {
  let attempts = 0;
  const kit = new TestKit({
    services: [service, sink],
    store: new LocalStore(),
    dependencies: { note() {}, count: () => ++attempts },
    settings: { monitoring, idleUnload: '0s', maxConcurrentCalls: 1, maxQueuedCalls: 0 },
  });
  const client = kit.client(service);
  const [completing, cancelled, terminated] = [
    await client.Start({ id: 'a' }),
    await client.Start({ id: 'b' }),
    await client.Start({ id: 'c' }),
  ];

  await Promise.allSettled([client.ask({ id: 'a' }), client.ask({ id: 'a' })]);
  await client.poke({ id: 'nobody' }).catch(() => {});
  await client.poke({ id: 'a' });
  await kit.advance('1s');
  await client.poke({ id: 'a' });
  await client.nudge({ id: 'a', text: 'bad' });
  await client.nudge({ id: 'a' });
  await kit.command(completing.instanceId, 'resume');
  await kit.command(cancelled.instanceId, 'cancel');
  await kit.command(terminated.instanceId, 'terminate');
  await kit.command(terminated.instanceId, 'delete');
  return [...new Set(kit.events.map(({ type }) => type))].sort();
}

test.for([...Object.keys(ADDED_BY).entries()])(
  'level %i, %s, records its own types and those of the levels before',
  async ([rank, level]) => {
    expect(await typesRecordedAt(level)).toEqual(
      Object.values(ADDED_BY)
        .slice(0, rank + 1)
        .flat()
        .sort(),
    );
  },
);

test('a participant gets the stream, and one that throws stops neither the workflow nor the others', async () => {
  const types = [];
  const participants = [
    () => Promise.reject(new Error('Down')),
    (events) => types.push(...events.map(({ type }) => type)),
  ];
  const host = await startHost({ config: { sites: { a: { b: [sink] } }, participants }, log: quietLog });
  await host.client(sink).Start({ id: 'one' });
  await host.stop();
  expect(types).toEqual(expect.arrayContaining(['instance.started', 'call.completed', 'instance.completed']));
});

test('the buffer keeps what it could not store, and counts what it has no room for', async () => {
  const buffer = new RecordBuffer(1000);
  buffer.add(Array.from({ length: 8 }, (_, id) => ({ id, records: [{ type: 'call.refused' }] })));
  await expect(buffer.flush(() => Promise.reject(new Error('Down')))).rejects.toThrow('Down');

  const stored = [];
  await buffer.flush(async (entries) => stored.push(...entries.map(({ id }) => id)));
  expect([stored, buffer.dropped]).toEqual([[0, 1, 2, 3, 4], 3]);
});
