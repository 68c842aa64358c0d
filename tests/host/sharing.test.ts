import { randomUUID } from 'node:crypto';
import { setImmediate as nextRound } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Batch } from '../../lib/db/batch.ts';
import { HostMemory, MemoryHold, MemoryShare, MIB } from '../../lib/host/services/memory.ts';
import { Pacer } from '../../lib/host/services/pacer.ts';
import { weightOf } from '../../lib/host/services/weight.ts';
import { WarningLog } from '../../lib/host/telemetry/warning-log.ts';
import { MemoryStore } from '../../lib/persistence/memory/memory-store.ts';
import { saveOf } from '../support/saves.ts';

test('whatever three services ask for, the pool is never overdrawn, a fourth finds room, and all is given back', () => {
  const request = fc.tuple(fc.nat(11), fc.oneof(fc.nat(MIB), fc.nat(60 * MIB)));
  fc.assert(
    fc.property(fc.array(request, { maxLength: 200, size: 'max' }), (requests) => {
      const host = new HostMemory(176 * MIB);
      const shares = [0, 1, 2].map(() => new MemoryShare(host.calls));
      const holds = Array.from({ length: 12 }, (_, n) => new MemoryHold(shares[n % 3], host));
      for (const [n, bytes] of requests) {
        holds[n].tryResize(bytes);
        expect(holds.reduce((sum, hold) => sum + hold.bytes, 0)).toBeLessThan(host.calls.size + host.largest + MIB);
        expect(new MemoryShare(host.calls).room).toBeGreaterThanOrEqual(host.calls.size / 16);
      }
      for (const hold of holds) hold.release();
      expect([host.calls.used, host.isOversizeTaken]).toEqual([0, false]);
    }),
    { seed: 16 },
  );
});

test('text weighs more for many values and for wide characters, as bytes or as a string', () => {
  const [plain, wide, dense] = ['abc'.repeat(10_000), `é${'abc'.repeat(10_000)}`, '{},'.repeat(10_000)];
  expect(weightOf(plain)).toBe(120_000);
  expect(weightOf(wide)).toBe(240_008);
  expect(weightOf(dense)).toBeGreaterThan(1_300_000);
  expect(weightOf(Buffer.from(dense))).toBe(weightOf(dense));
});

test('a batch takes from each group in turn, and a heavy item goes alone', async () => {
  const batches = [];
  const batch = new Batch(async (items) => batches.push(items) && items, {
    groupOf: (item) => item,
    weigh: (item) => (item === 'heavy' ? 2_000_000 : 1),
  });
  await Promise.all([...Array(1000).fill('crowd'), 'quiet', 'heavy'].map((item) => batch.add(item)));
  expect(batches.slice(0, 2)).toEqual([['crowd', 'quiet'], ['heavy']]);
  expect(batches.flat()).toHaveLength(1002);
});

test('the first failure of a kind is logged, and its repeats are counted', () => {
  const warn = vi.fn();
  const warnings = new WarningLog({ warn });
  for (let file = 0; file < 100; file++) warnings.report('It failed.', new Error(`File ${file} is full.`));
  warnings.report('It failed.', new Error('No route.'));
  warnings.summarise();
  expect(warn.mock.calls.map(([, text]) => text)).toEqual([
    'It failed. File 0 is full.',
    'It failed. No route.',
    'It failed. File 0 is full. (99 more like this)',
  ]);
});

test('a memory store that sheds finished instances still knows their Idempotency-Keys', async () => {
  const store = new MemoryStore('web-1', Date.now, 1_000_000);
  const finish = async (reply) => {
    const reservation = { id: randomUUID(), requestHash: 'body', token: randomUUID() };
    await store.reserve(reservation);
    await store.commit(saveOf({ status: 'completed', state: 'x'.repeat(50_000), answer: { ...reservation, reply } }));
    return reservation;
  };
  const [short, long] = [await finish('"ok"'), await finish('x'.repeat(1000))];
  for (let n = 0; n < 30; n++) await finish(undefined);

  expect(await store.list({ limit: 100 })).toHaveLength(2);
  expect(await store.reserve(short)).toMatchObject({ kind: 'answered', reply: '"ok"' });
  expect(await store.reserve(long)).toMatchObject({ kind: 'answered', reply: undefined });
});

test('a crowd starts a part in each round and in order, and not while connections are being accepted', async () => {
  let endAccepting = () => {};
  const accepting = { pending: undefined };
  const pacer = new Pacer(accepting);
  const started = [];
  for (let n = 0; n < 100; n++) void Promise.resolve(pacer.next()).then(() => started.push(n));
  await nextRound();
  expect(started).toHaveLength(64);

  accepting.pending = new Promise((resolve) => {
    endAccepting = resolve;
  });
  for (let round = 0; round < 5; round++) await nextRound();
  expect(started).toHaveLength(64);
  endAccepting();
  await vi.waitFor(() => expect(started).toEqual(Array.from({ length: 100 }, (_, n) => n)));
});
