// Between quick steps a save only appends to the state. Whoever comes after it must find all that it has saved.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineService, sensitive, z } from 'perdure';
import { TestKit } from 'perdure/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { Keyring } from '../../lib/persistence/encryption/keyring.ts';
import { rewriteAll } from '../../lib/persistence/encryption/rewrite.ts';
import { PostgresStore } from '../../lib/persistence/postgres/store.ts';
import { readLine } from '../../lib/tracking/entry.ts';
import { createDatabase, storeOn } from '../support/database.ts';

const ROUNDS = 30;
const LARGE = Array.from({ length: 1500 }, (_, line) => ({ line, text: `Line ${line}` }));
const byId = z.object({ id: z.string() });
const correlatesOn = { id: (request) => request.id };

function serviceWith(card) {
  return defineService({
    name: 'Rounds',
    variables: z.object({ done: z.array(z.string()).default([]), document: z.array(z.any()), card: card.optional() }),
    operations: {
      Start: { request: byId.extend({ document: z.array(z.any()).default([]) }), reply: byId },
      Finish: { request: byId.extend({ keepsDocument: z.boolean().default(true) }), reply: byId },
    },
    queries: { Count: { request: byId, reply: z.number(), correlatesOn, answer: ({ vars }) => vars.done.length } },
    body: (w) =>
      w.sequence(
        w.receiveAndReply('Start', {
          ...{ createsInstance: true, correlatesOn, reply: ({ request }) => ({ id: request.id }) },
          handle: ({ request }) => ({ document: request.document, card: 'card-4111' }),
        }),
        w.while(
          ({ vars }) => vars.done.length < ROUNDS,
          w.step('Quick', async ({ vars, deps }) => {
            if (deps.pause) deps.pause = await sleep(deps.pause);
            return { done: [...vars.done, `round-${++deps.rounds}`], card: undefined };
          }),
        ),
        w.step('Slow', ({ deps }) => deps.slow()),
        w.receiveAndReply('Finish', {
          ...{ correlatesOn, reply: ({ request }) => ({ id: request.id }) },
          handle: ({ request }) => (request.keepsDocument ? {} : { document: [] }),
        }),
      ),
  });
}

const newKeyring = () => new Keyring({ encryptionKey: randomBytes(32).toString('hex') });

async function farmWith({ keyring = new Keyring(), card = z.string(), slow = () => {} } = {}) {
  const database = new Database('persistence', await createDatabase());
  const service = serviceWith(card);
  const dependencies = { rounds: 0, slow };
  const kits = [];
  onTestFinished(() => Promise.all(kits.map((kit) => kit.stop())).then(() => database.close()));

  const host = async (ownKeyring = keyring) => {
    const { owner } = await storeOn(database);
    const store = new PostgresStore(database, owner, database, ownKeyring);
    const settings = { monitoring: 'health' };
    const kit = new TestKit({ services: [service], dependencies, store, settings, reloadsAtEverySave: false });
    kits.push(kit);
    return { kit, store, owner, client: kit.client(service) };
  };
  const stored = async () =>
    (
      await database.sql(
        'select state as text from perdure.instances union all select content from perdure.state_changes',
      )
    )
      .map(({ text }) => text)
      .join('\n');
  const quickRecords = async () =>
    (await database.sql('select entries from perdure.outbox'))
      .flatMap(({ entries }) => entries.split('\n').flatMap((line) => readLine(line).records))
      .filter(({ type, name }) => type === 'activity.completed' && name === 'Quick').length;
  const changes = async () => (await database.sql('select from perdure.state_changes')).length;
  return { sql: database.sql, dependencies, host, stored, quickRecords, changes };
}

/** The host stops dead right after its first interim save, as far as the database can tell. Resolves to the rounds that it has saved. */
async function freezeAfterInterimSave(farm, { store, client }) {
  const append = store.append.bind(store);
  const frozen = new Promise((resolve) => {
    store.append = (save) => append(save).then(() => new Promise(() => resolve(save.id)));
  });
  void client.Start({ id: 'one' }).catch(() => {});
  return { id: await frozen, rounds: farm.dependencies.rounds };
}

describe.for([
  ['in clear', () => new Keyring()],
  ['encrypted', newKeyring],
])('after an interim save, %s', ([, keyringOf]) => {
  test('a host that takes over runs no saved step again, and each is on record once', async () => {
    const farm = await farmWith({ keyring: keyringOf() });
    const [first, second] = [await farm.host(), await farm.host()];
    const { id, rounds } = await freezeAfterInterimSave(farm, first);
    expect((await second.client.Count({ id: 'one' })).reply).toBe(rounds);

    await farm.sql('delete from perdure.processes where id = $1', [first.owner.id]);
    await second.kit.advance('1 min');

    const { status, variables } = await second.kit.instance(id);
    expect([status, variables.done]).toEqual(['idle', Array.from({ length: ROUNDS }, (_, n) => `round-${n + 1}`)]);
    expect([await farm.quickRecords(), await farm.changes()]).toEqual([ROUNDS, 0]);
  });

  test('a terminate keeps its variables and its records, and a delete leaves nothing', async () => {
    const farm = await farmWith({ keyring: keyringOf() });
    const [first, second] = [await farm.host(), await farm.host()];
    const { id, rounds } = await freezeAfterInterimSave(farm, first);

    await second.kit.command(id, 'terminate', 'Given up.');
    expect((await second.kit.instance(id)).variables.done).toHaveLength(rounds);
    expect(await farm.quickRecords()).toBe(rounds);
    await second.kit.command(id, 'delete');
    expect(await farm.stored()).toBe('');
  });
});

test('an interim save is refused once its claim is gone, and tells of a suspend', async () => {
  const farm = await farmWith();
  const [first, second] = [await farm.host(), await farm.host()];
  const { id } = await freezeAfterInterimSave(farm, first);
  const [{ claim: token, revision }] = await farm.sql('select claim, revision from perdure.instances');
  const append = (position) => second.store.append({ id, token, revision, change: { position, text: '[]' } });

  await second.store.command([id], { name: 'suspend', by: 'operator', at: 1 });
  expect(await append(100_000)).toMatchObject({ kind: 'saved', suspendRequested: true });
  await second.store.release({ target: { id }, token });
  const before = await farm.changes();
  expect([await append(100_001), await farm.changes()]).toEqual([{ kind: 'lost' }, before]);
});

test.for([0, 50])(
  'when a failover has lost an interim save, no change is added behind the gap %i ms later',
  async (later) => {
    const farm = await farmWith();
    const { kit, client, store } = await farm.host();
    const append = store.append.bind(store);
    store.append = async (save) => {
      store.append = append;
      const result = await append({ ...save, records: undefined });
      await farm.sql('delete from perdure.state_changes where position = $1', [save.change.position]);
      farm.dependencies.pause = later;
      return result;
    };
    const { instanceId } = await client.Start({ id: 'one' });
    await expect
      .poll(() => kit.advance('1 min').then(() => kit.instance(instanceId)))
      .toMatchObject({ status: 'idle' });

    // The lost step has run again, and so has the one that followed it.
    expect([(await kit.instance(instanceId)).variables.done.length, farm.dependencies.rounds]).toEqual([
      ROUNDS,
      ROUNDS + 2,
    ]);
  },
);

test('a slow step after quick ones shows in lists, with all records before it', async () => {
  let finish: () => void;
  const farm = await farmWith({ slow: () => new Promise((resolve) => (finish = resolve)) });
  const { client } = await farm.host();
  const started = client.Start({ id: 'one' });

  await expect.poll(() => farm.sql('select waiting from perdure.instances')).toEqual([{ waiting: ['Slow'] }]);
  expect(await farm.quickRecords()).toBe(ROUNDS);
  await expect.poll(() => finish).toBeDefined();
  finish();
  await started;
});

test('a large state is written once, is read whole by another host, and is written again when most of it has gone', async () => {
  const farm = await farmWith();
  const { instanceId } = await (await farm.host()).client.Start({ id: 'one', document: LARGE });
  const [{ state }] = await farm.sql('select state from perdure.instances');
  expect(state).not.toContain('round-');

  const { kit, client } = await farm.host();
  expect((await kit.instance(instanceId)).variables).toMatchObject({ document: LARGE, done: { length: ROUNDS } });
  await client.Finish({ id: 'one', keepsDocument: false });
  expect([(await farm.stored()).length < 2000, await farm.changes()]).toEqual([true, 0]);
});

test('a sensitive value that a workflow has cleared does not stay behind in a large state', async () => {
  const farm = await farmWith({ card: sensitive(z.string()) });
  await (await farm.host()).client.Start({ id: 'one', document: LARGE });

  expect(await farm.stored()).not.toContain('card-4111');
});

test('changes are encrypted, and move to a new key with their state', async () => {
  const [oldKey, newKey] = [randomBytes(32).toString('hex'), randomBytes(32).toString('hex')];
  const farm = await farmWith({ keyring: new Keyring({ encryptionKey: oldKey }) });
  const { instanceId } = await (await farm.host()).client.Start({ id: 'one', document: LARGE });
  expect([await farm.stored(), await farm.changes()]).toEqual([expect.not.stringContaining('round-'), ROUNDS + 1]);

  await farm.sql('delete from perdure.processes');
  await rewriteAll(farm.sql, new Keyring({ encryptionKey: newKey, decryptionKeys: [oldKey] }));
  const { kit } = await farm.host(new Keyring({ encryptionKey: newKey }));
  expect((await kit.instance(instanceId)).variables.done).toHaveLength(ROUNDS);
});
