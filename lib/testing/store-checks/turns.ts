import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { TimedIds } from '../../db/ids.ts';
import type { StoredShape } from '../../persistence/contract/store.ts';
import { type Checks, FAULT, KEY, SAVED } from './subject.ts';

export const turnChecks: Checks = {
  async "resumes an instance with its save, but for an operator's hold where only faults are meant"(subject) {
    const [faulted, held] = [await subject.create({ suspension: FAULT }), await subject.create()];
    await subject.command(held, 'suspend');
    const at = Date.now();
    const command = { name: 'resume', reason: 'A check', by: 'the suite', at, onlyFaults: true } as const;
    const save = { status: 'active', wakeAt: at, effects: [{ kind: 'resume', command }] } as const;

    const claims = [await subject.claim(faulted), await subject.claim(held)];
    const results = await Promise.all(claims.map((claim) => claim.commit(save)));
    assert.deepEqual(
      results.map((result) => result.kind === 'saved' && result.resumed?.ruling.outcome),
      ['changed', 'unchanged'],
    );
    assert.deepEqual([await subject.status(faulted), await subject.status(held)], ['active', 'suspended']);
    assert.deepEqual(await subject.due(at), [faulted]);
  },

  async 'gives back what was saved, exactly'(subject) {
    const fields = {
      state: '["\\u0000","é𝄞\\"\\\\"]',
      waiting: ['Decide'],
      promoted: { amount: 5 },
      wakeAt: 1_900_000_000_123,
    };
    const [instance] = await subject.store.get([await subject.create({ ...fields, newKeys: [KEY] }), randomUUID()]);
    assert.ok(instance);
    const { state, waiting, promoted, wakeAt, keys, status, revision } = instance;
    assert.deepEqual(
      { state, waiting, promoted, wakeAt, keys, status, revision },
      { ...fields, keys: [KEY], status: 'idle', revision: 1 },
    );
  },

  async 'keeps a title until a save brings another'(subject) {
    const id = await subject.create({ title: 'First' });
    const titles: (string | undefined)[] = [];
    for (const title of [undefined, 'Second']) {
      await (await subject.claim(id)).commit({ title });
      titles.push((await subject.store.get([id]))[0]?.title);
    }
    assert.deepEqual(titles, ['First', 'Second']);
  },

  async 'lets one of many claim an instance by its key'(subject) {
    assert.equal(await subject.find(), 'missing');
    await subject.create({ newKeys: [KEY] });
    const kinds = await Promise.all([1, 2, 3, 4].map(() => subject.find()));
    assert.deepEqual(kinds.sort(), ['busy', 'busy', 'busy', 'claimed']);
  },

  async 'returns the state when the cached copy is stale'(subject) {
    const id = await subject.create();
    const stale = await subject.store.claim({ target: { id }, token: randomUUID(), cached: { id, revision: 7 } });
    assert.equal(stale.kind === 'claimed' && stale.state, 'first');
  },

  async 'refuses a commit whose claim was released'(subject) {
    const id = await subject.create();
    const first = await subject.claim(id);
    await subject.store.release({ target: { id }, token: first.token });
    const second = await subject.claim(id);
    await subject.store.release({ target: { id }, token: first.token });

    assert.deepEqual(await first.commit(), { kind: 'lost' });
    assert.deepEqual(await second.commit(), SAVED);
    assert.deepEqual(await second.commit(), { kind: 'lost' });
  },

  async 'keeps a claim across a save when asked to'(subject) {
    const turn = await subject.claim(await subject.create({ newKeys: [KEY] }));
    await turn.commit({ keepsClaim: true, status: 'active', wakeAt: 1 });
    assert.equal(await subject.find(), 'busy');
    assert.deepEqual(await subject.due(Date.now()), []);
    assert.deepEqual(await turn.commit({ revision: 2 }), SAVED);
    assert.equal(await subject.find(), 'claimed');
  },

  async 'keeps a key to one unfinished instance, and saves nothing of the other'(subject) {
    const id = await subject.create({ newKeys: [KEY] });
    const [rival, bystander] = [subject.saveOf({ newKeys: [{ name: 'free', value: 'B' }, KEY] }), subject.saveOf({})];
    const results = await Promise.all([subject.store.commit(rival), subject.store.commit(bystander)]);
    assert.deepEqual(results, [{ kind: 'duplicate-key', key: KEY }, SAVED]);
    assert.equal(await subject.status(rival.id), undefined);

    await (await subject.claim(id)).commit({ status: 'completed' });
    assert.equal(await subject.find(), 'finished');
    assert.deepEqual(await subject.store.commit(rival), SAVED);
    assert.equal(await subject.find(), 'claimed');
  },

  async 'answers an Idempotency-Key once, and replays the answer'(subject) {
    const { store } = subject;
    const mine = { id: randomUUID(), requestHash: randomUUID(), token: randomUUID() };
    const theirs = { ...mine, token: randomUUID() };
    assert.equal((await store.reserve(mine)).kind, 'reserved');
    assert.deepEqual(await store.reserve(theirs), { kind: 'busy' });

    await store.release({ reservation: mine.id, token: mine.token });
    assert.equal((await store.reserve(theirs)).kind, 'reserved');
    assert.deepEqual(await store.commit(subject.saveOf({ answer: { ...mine, reply: '1' } })), { kind: 'lost' });

    const instanceId = await subject.create({ answer: { ...theirs, reply: '2' } });
    assert.deepEqual(await store.reserve(mine), { kind: 'answered', instanceId, reply: '2' });
    assert.deepEqual(await store.reserve({ ...mine, requestHash: randomUUID() }), { kind: 'mismatch' });
  },

  async 'gives the next try of a start the id that an earlier one has used'({ store }) {
    const call = { id: randomUUID(), requestHash: randomUUID() };
    const startIds = [1, 2, 3].map((time) => new TimedIds().next(Date.now() + time));
    const given = [];
    for (const [index, startId] of startIds.entries()) {
      const token = randomUUID();
      const result = await store.reserve({ ...call, token, startId });
      given.push(result.kind === 'reserved' && result.startId);
      await store.release({ reservation: call.id, token, keepsStartId: index === 0 });
    }
    assert.deepEqual(given, [startIds[0], startIds[0], startIds[2]]);
  },

  async 'reads the last save of an instance that is claimed or has ended'(subject) {
    const read = async (): Promise<unknown[]> => {
      const save = await subject.store.read({ service: subject.service, key: KEY });
      return [save?.id, save?.version, save?.status, save?.state];
    };
    assert.deepEqual(await read(), [undefined, undefined, undefined, undefined]);
    const id = await subject.create({ newKeys: [KEY] });
    const turn = await subject.claim(id);
    assert.deepEqual(await read(), [id, 1, 'idle', 'first']);
    await turn.commit({ status: 'completed' });
    assert.deepEqual(await read(), [id, 1, 'completed', 'second']);
  },

  async 'keeps shapes in the order in which they were last added'({ store, service }) {
    const shapesOf = (ids: string): StoredShape[] =>
      Array.from(ids, (id) => ({ service, version: 1, id, content: `{"é":"${id}"}` }));
    await store.addShapes(shapesOf('cb'));
    await store.addShapes(shapesOf('ac'));
    assert.deepEqual(await store.shapes([service]), shapesOf('bac'));
  },

  async 'lists what is due, earliest first, without suspended instances or other versions'(subject) {
    const [late, early, suspended] = [
      await subject.create({ wakeAt: 2000 }),
      await subject.create({ wakeAt: 1000 }),
      await subject.create({ wakeAt: 1 }),
    ];
    await subject.create({ wakeAt: 2001 });
    await subject.command(suspended, 'suspend');
    assert.deepEqual(await subject.due(2000), [early, late]);
    assert.deepEqual(await subject.due(2000, 2), []);
  },

  async 'suspends a running instance at the save that ends its turn'(subject) {
    const id = await subject.create();
    const turn = await subject.claim(id);
    await subject.command(id, 'suspend');
    assert.deepEqual(await turn.commit({ keepsClaim: true, status: 'active' }), { ...SAVED, suspendRequested: true });
    assert.equal(await subject.status(id), 'active');
    await turn.commit({ revision: 2 });
    assert.equal(await subject.status(id), 'suspended');
    await subject.command(id, 'resume');
    assert.equal(await subject.status(id), 'idle');
  },

  async 'suspends at a release too'(subject) {
    const [asked, broken] = [await subject.create(), await subject.create()];
    const [first, second] = [await subject.claim(asked), await subject.claim(broken)];
    await subject.command(asked, 'suspend');
    await subject.store.release({ target: { id: asked }, token: first.token });
    await subject.store.release({ target: { id: broken }, token: second.token, suspension: FAULT });
    assert.equal(await subject.status(asked), 'suspended');
    assert.deepEqual((await subject.store.get([broken]))[0]?.suspension, FAULT);
  },

  async 'lets a turn that finishes win over a suspend'(subject) {
    const id = await subject.create();
    const turn = await subject.claim(id);
    await subject.command(id, 'suspend');
    assert.deepEqual(await turn.commit({ status: 'completed' }), SAVED);
    assert.equal(await subject.status(id), 'completed');
  },

  async 'keeps a cancel until a turn has acted on it, also over a fault'(subject) {
    const id = await subject.create();
    const turn = await subject.claim(id);
    await subject.command(id, 'cancel');
    assert.deepEqual(await turn.commit({ status: 'active', suspension: FAULT }), { ...SAVED, cancelRequested: true });
    assert.deepEqual(await subject.due(Date.now() + 60_000), [id]);

    const next = await subject.claim(id);
    assert.equal(next.cancelRequested, true);
    assert.deepEqual(await next.commit({ cancelling: true }), SAVED);
  },

  async 'drops the running turn of a terminated instance'(subject) {
    const id = await subject.create();
    const turn = await subject.claim(id);
    await subject.command(id, 'terminate');
    assert.deepEqual(await turn.commit(), { kind: 'lost' });
    assert.equal(await subject.status(id), 'terminated');
  },

  async 'deletes only finished instances, with their keys'(subject) {
    const id = await subject.create({ newKeys: [KEY] });
    assert.equal(await subject.command(id, 'delete'), 'refused');
    await subject.command(id, 'terminate');
    assert.equal(await subject.command(id, 'suspend'), 'refused');
    assert.equal(await subject.command(id, 'delete'), 'deleted');
    assert.equal(await subject.command(id, 'delete'), undefined);
    assert.equal(await subject.find(), 'missing');
  },

  async 'keeps the answers of a deleted instance, and their keys even when the replies are erased'(subject) {
    const { store } = subject;
    const reservation = { id: randomUUID(), requestHash: randomUUID(), token: randomUUID() };
    await store.reserve(reservation);
    const instanceId = await subject.create({ status: 'completed', answer: { ...reservation, reply: '1' } });
    await subject.command(instanceId, 'delete');
    assert.deepEqual(await store.reserve(reservation), { kind: 'answered', instanceId, reply: '1' });

    await store.command([instanceId], { name: 'delete', erasesReplies: true, reason: '', by: '', at: Date.now() });
    assert.deepEqual(await store.reserve(reservation), { kind: 'answered', instanceId, reply: undefined });
  },

  async 'lists newest first, by page, status and key, and counts the same'(subject) {
    const { store, service } = subject;
    const [a, b, c] = [
      await subject.create({ newKeys: [KEY] }),
      await subject.create({ status: 'completed' }),
      await subject.create(),
    ];
    const list = async (query: object): Promise<string[]> =>
      (await store.list({ services: [service], limit: 2, ...query })).map(({ id }) => id);
    assert.deepEqual(await list({}), [c, b]);
    assert.deepEqual(await list({ before: b }), [a]);
    assert.deepEqual(await list({ statuses: ['idle'] }), [c, a]);
    assert.deepEqual(await list({ key: KEY.value }), [a]);

    await subject.command(a, 'suspend');
    await (await subject.claim(c)).commit({ version: 2 });
    const counts = (await store.count()).filter((count) => count.service === service);
    assert.deepEqual(counts.map(({ version, status, count }) => `${version} ${status} ${count}`).sort(), [
      '1 completed 1',
      '1 suspended 1',
      '2 idle 1',
    ]);
  },
};
