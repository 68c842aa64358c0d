import { eq } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import { pgTable, text } from 'drizzle-orm/pg-core';
import { defineService, Fault, z } from 'perdure';
import { TestKit } from 'perdure/testing';
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { Database, DatabaseUnavailable } from '../../lib/db/database.ts';
import { OpenTransaction } from '../../lib/host/transactions/open-transaction.ts';
import { instancesOf, kitsOnEveryStore } from '../support/kits.ts';

const stores = await kitsOnEveryStore();
const [, inPostgres] = stores.at(-1);
const { sql } = inPostgres.database;
await sql(`
  create table ledger (n serial, entry text);
  create table accounts (id int primary key, balance int);
  create table postings (account int references accounts deferrable initially deferred);
  insert into accounts values (1, 0), (2, 0);
  do $$ begin create role visitor; exception when duplicate_object then null; end $$`);

const OPEN = "select query from pg_stat_activity where datname = current_database() and state like 'idle in%'";
beforeEach(() => sql('delete from ledger'));
afterEach(() => expect.poll(() => sql(OPEN)).toEqual([]));

const ledger = async () => (await sql('select entry from ledger order by n')).map(({ entry }) => entry);
const write = (db, entry) => db.query('insert into ledger (entry) values ($1)', [entry]);
const book = (w, entry, then = (_context) => {}, options = {}) =>
  w.transaction(entry, async (context) => write(context.db, entry).then(() => then(context)), options);
const fail = () => Promise.reject(new Error('It broke.'));

const id = z.object({ id: z.string() });
const correlatesOn = { id: (request) => request.id };

/** `inZone` runs before the reply to Start, and `later` after it. */
function serviceOf({ inZone = undefined, later = undefined, takesNotes = false }) {
  return defineService({
    name: 'Books',
    variables: z.object({ count: z.number().default(0) }),
    operations: {
      Start: { request: id, reply: z.object({}), faults: { refused: z.object({}) } },
      ...(takesNotes && { Note: { request: id } }),
    },
    body: (w) =>
      w.sequence(
        w.receiveAndReply('Start', {
          createsInstance: true,
          body: inZone,
          reply: () => ({}),
          initializes: { id: ({ request }) => request.id },
        }),
        later?.(w) ?? w.delay('1 day'),
      ),
  });
}

async function run(newKit, parts, options = {}) {
  const service = serviceOf(parts);
  const kit = await newKit({ services: [service], ...options });
  const client = kit.client(service);
  const answer = await client.Start({ id: 'a' }).catch((error) => error);
  const instance = async () => (await instancesOf(kit, service))[0];
  return { kit, client, answer, instance };
}

describe.for(stores)('%s', ([, newKit]) => {
  test('the writes of steps in a receive commit with the reply, and those of later steps with their saves', async () => {
    const seen = [];
    const look = (w, name) => w.step(name, async () => void seen.push(await ledger()));
    const { instance } = await run(newKit, {
      inZone: (w) => w.sequence(book(w, 'one'), book(w, 'two'), look(w, 'Before the reply')),
      later: (w) =>
        w.sequence(
          book(w, 'three', () => ({ count: 3 })),
          look(w, 'After'),
        ),
    });
    expect(seen).toEqual([[], ['one', 'two', 'three']]);
    expect(await instance()).toMatchObject({ status: 'completed', variables: { count: 3 } });
  });

  test.for([
    ['a later step throws', (w) => w.step('Later', fail), 'workflow-fault'],
    ['a declared fault follows', (w) => w.throw(() => new Fault('refused', 'No.')), 'refused'],
    ['a later transaction step throws', (w) => book(w, 'two', fail), 'workflow-fault'],
  ])('a call leaves no writes if %s', async ([, after, code]) => {
    const { answer } = await run(newKit, { inZone: (w) => w.sequence(book(w, 'one'), after(w)) });
    expect([answer.code, await ledger()]).toEqual([code, []]);
  });

  test('a call whose key is taken leaves none', async () => {
    const { client } = await run(newKit, { inZone: (w) => book(w, 'one') });
    await expect(client.Start({ id: 'a' })).rejects.toMatchObject({ code: 'duplicate-key' });
    expect(await ledger()).toEqual(['one']);
  });

  test('a caught fault undoes only the step that failed', async () => {
    await run(newKit, {
      inZone: (w) =>
        w.sequence(
          book(w, 'one'),
          w.try(
            book(w, 'two', ({ db }) => db.query('select 1 / 0')),
            { catch: { '*': (w) => book(w, 'three') } },
          ),
        ),
    });
    expect(await ledger()).toEqual(['one', 'three']);
  });

  test('each failed attempt is rolled back, and a resume writes once', async () => {
    let failures = 3;
    const { kit, instance } = await run(newKit, {
      later: (w) => book(w, 'one', () => (failures-- > 0 ? fail() : undefined), { retry: { attempts: 3 } }),
    });
    await kit.advance('1 min');
    expect([(await instance()).status, await ledger()]).toEqual(['suspended', []]);
    await kit.command((await instance()).id, 'resume');
    expect([(await instance()).status, await ledger()]).toEqual(['completed', ['one']]);
  });

  test('branches take turns, each with its own outcome', async () => {
    const { instance } = await run(newKit, {
      later: (w) =>
        w.parallelForEach(
          () => [1, 2, 3, 4, 5, 6],
          (w) =>
            w.try(
              w.transaction('Book', async ({ db, item }) => {
                await write(db, `item ${item}`);
                return item % 3 === 0 ? fail() : ({ count }) => ({ count: count + 1 });
              }),
              { catch: { '*': (w) => w.sequence() } },
            ),
        ),
    });
    expect(await ledger()).toEqual(['item 1', 'item 2', 'item 4', 'item 5']);
    expect((await instance()).variables).toEqual({ count: 4 });
  });

  test.for([
    ['its instance is terminated', ({ kit, id }) => kit.command(id, 'terminate')],
    ['its branch is cancelled', ({ kit }) => kit.advance('2s')],
    ['it times out', ({ kit }) => kit.advance('5s')],
  ])('a step is rolled back when %s', async ([cause, end]) => {
    const slow = (w) => book(w, 'one', ({ signal }) => kit.sleep('1h', signal));
    const service = serviceOf({
      later: (w) => (cause.includes('branch') ? w.parallel([slow(w), w.delay('2s')], { until: () => true }) : slow(w)),
    });
    const kit = await newKit({ services: [service] });
    const { instanceId: id } = await kit.client(service).Start({ id: 'a' });
    expect(await sql(OPEN)).toHaveLength(1);
    await end({ kit, id });
    await expect.poll(async () => (await kit.instance(id)).status).not.toBe('active');
    expect(await ledger()).toEqual([]);
  });

  test('a message that comes meanwhile gets a transaction of its own', async () => {
    const service = serviceOf({
      takesNotes: true,
      later: (w) =>
        w.parallel([
          w.try(
            book(w, 'slow', ({ signal }) => kit.sleep('1s', signal).then(fail)),
            { catch: { '*': (w) => w.sequence() } },
          ),
          w.receive('Note', { correlatesOn, body: (w) => book(w, 'note') }),
        ]),
    });
    const kit = await newKit({ services: [service] });
    await kit.client(service).Start({ id: 'a' });
    await kit.client(service).Note({ id: 'a' });
    await kit.advance('1s');
    expect(await ledger()).toEqual(['note']);
  });
});

describe('a step that goes wrong suspends its instance with the cause, and leaves nothing', () => {
  test.for([
    ['it swallows a failed statement', ({ db }) => db.query('select 1 / 0').then(fail, () => {}), /division by zero/],
    ['it returns what is no variable', () => ({ count: 'many' }), /count/],
    [
      'it breaks a deferred constraint',
      async ({ db }) => void (await db.query('insert into postings values (9)')),
      /foreign key/,
    ],
    ['it commits', ({ db }) => db.query('commit'), /cannot commit/],
    [
      'it commits, and swallows the error',
      ({ db }) => db.query('commit').catch(() => write(db, 'loose')),
      /cannot commit/,
    ],
    ['it rolls back', ({ db }) => db.query('rollback').then(() => write(db, 'loose')), /cannot commit/],
    ['it rolls back and chains', async ({ db }) => void (await db.query('rollback and chain')), /perdure_guard/],
    ['it closes the client', ({ db }) => db.release(), /cannot commit/],
    ['its statement is too slow', ({ db }) => db.query('select pg_sleep(10)'), /timeout/, { timeout: '500ms' }],
  ])('when %s', async ([, then, reason, options]) => {
    const { instance } = await run(inPostgres, { later: (w) => book(w, 'one', then, options) });
    expect(await instance()).toMatchObject({
      status: 'suspended',
      suspension: { reason: expect.stringMatching(reason) },
    });
    expect(await ledger()).toEqual([]);
  });
});

test("a step that rolls back its zone's earlier writes fails the call, even if the fault is caught", async () => {
  const { answer, instance } = await run(inPostgres, {
    inZone: (w) =>
      w.sequence(
        book(w, 'one'),
        w.try(
          book(w, 'two', ({ db }) => db.query('rollback')),
          { catch: { '*': (w) => w.sequence() } },
        ),
      ),
  });
  expect([answer.code, await instance(), await ledger()]).toEqual(['workflow-fault', undefined, []]);
});

test('a zone that keeps a transaction open beyond its timeout fails', async () => {
  const slow = (w) => w.step('Slow', ({ signal }) => kit.sleep('1 min', signal));
  const service = serviceOf({ later: (w) => w.noPersist(w.sequence(book(w, 'one'), slow(w))) });
  const kit = await inPostgres({ services: [service] });
  const { instanceId } = await kit.client(service).Start({ id: 'a' });
  await kit.advance('5s');
  expect((await kit.instance(instanceId)).suspension.reason).toMatch(/"one" stays open until its zone ends/);
  expect(await ledger()).toEqual([]);
});

// So it is for a transaction that began on a standby, an instant before that was promoted.
test('a read-only transaction on a primary is an outage, which no step is blamed for', async () => {
  const database = new Database('persistence', inPostgres.database.url);
  onTestFinished(() => database.close());
  const loan = await database.lend();
  await loan.sql('set default_transaction_read_only = on');
  const transaction = new OpenTransaction(loan, () => {});
  await expect(transaction.beginStep(1000).finally(() => transaction.rollBack())).rejects.toThrow(DatabaseUnavailable);
});

test('a lost claim rolls the step back, and whoever has the instance now writes once', async () => {
  let runs = 0;
  const steal = ({ instanceId }) =>
    runs++ === 0
      ? sql('update perdure.instances set claim = null where id = $1', [instanceId]).then(() => {})
      : undefined;
  const { kit, instance } = await run(inPostgres, { later: (w) => book(w, 'one', steal) });
  await kit.advance('1s');
  expect([runs, (await instance()).status, await ledger()]).toEqual([2, 'completed', ['one']]);
});

test.for([
  ['a slow statement', 'TimeoutError', ({ db }) => db.query('select pg_sleep(10)'), { timeout: '500ms' }],
  ['a failed statement', 'DatabaseError', ({ db }) => db.query('select 1 / 0')],
  ['one whose error the step ignores', 'DatabaseError', ({ db }) => db.query('select 1 / 0').catch(() => {})],
  [
    'one that the step turns into a Fault of its SQLSTATE',
    '22012',
    ({ db }) => db.query('select 1 / 0').catch(({ code }) => Promise.reject(new Fault(code))),
  ],
])('%s is caught as %s, which is its code', async ([, code, then, options]) => {
  const noting = (w) => w.transaction('Note', async ({ db, fault }) => void (await write(db, fault.code)));
  await run(inPostgres, { later: (w) => w.try(book(w, 'one', then, options), { catch: { [code]: noting } }) });
  expect(await ledger()).toEqual([code]);
});

test('an instance that has met several crashes gets the next connection, however many wait for one', async () => {
  const [begun, ends] = [[], []];
  let isOver = false;
  const hold = ({ instanceId }) =>
    isOver ? undefined : new Promise((end) => begun.push(instanceId) && ends.push(end));
  const service = serviceOf({ later: (w) => w.sequence(w.delay('1 min'), w.transaction('Hold', hold)) });
  const kit = await inPostgres({ services: [service] });
  const ids = [];
  for (let n = 0; n < 10; n++) {
    ids.push((await kit.client(service).Start({ id: `${n}` })).instanceId);
    await kit.advance('1 ms');
  }
  await sql('update perdure.instances set crashes = 2 where id = $1', [ids.at(-1)]);

  kit.clock.moveTo(kit.clock.now() + 60_000);
  const advanced = kit.advance('1 ms');
  const waiting = "select from perdure.instances where id = any ($1) and waiting = '{Hold}'";
  await expect.poll(async () => [begun.length, (await sql(waiting, [ids])).length]).toEqual([4, 10]);
  ends[0]();
  await expect.poll(() => begun).toHaveLength(5);
  isOver = true;
  for (const end of ends) end();
  await advanced;

  expect(begun).toContain(ids.at(-1));
});

test('a lost connection is no fault of the step, which runs again', async () => {
  let runs = 0;
  const cut = async ({ db }) =>
    void (runs++ === 0 && (await db.query('select pg_terminate_backend(pg_backend_pid())')));
  const { kit, instance } = await run(inPostgres, { later: (w) => book(w, 'one', cut) });
  await expect.poll(() => kit.advance('1s').then(instance)).toMatchObject({ status: 'completed' });
  expect([runs, await ledger()]).toEqual([2, ['one']]);
});

test('two instances that deadlock both complete', async () => {
  let [runs, locked, finished] = [0, 0, 0];
  const credit = (db, account) => db.query('update accounts set balance = balance + 1 where id = $1', [account]);
  const service = serviceOf({
    inZone: (w) =>
      w.transaction('Move', async ({ db, request }) => {
        // The loser could take its row back before the winner has woken, and the two would deadlock again.
        if (++runs > 2) await expect.poll(() => finished).toBe(1);
        await db.query("set local deadlock_timeout = '50ms'");
        await credit(db, request.id);
        locked++;
        await expect.poll(() => locked).toBeGreaterThan(1);
        await credit(db, 3 - request.id);
        finished++;
      }),
  });
  const client = (await inPostgres({ services: [service] })).client(service);
  await Promise.all(['1', '2'].map((id) => client.Start({ id })));
  expect([runs, await sql('select distinct balance from accounts')]).toEqual([3, [{ balance: 2 }]]);
});

test.for([
  [4, 'completed', ['one']],
  [5, 'suspended', []],
])('a step that loses %i deadlocks in a row leaves its instance %s', async ([losses, status, entries]) => {
  let runs = 0;
  const lose = async ({ db }) =>
    void (++runs <= losses && (await db.query('do $$ begin raise deadlock_detected; end $$')));
  const { instance } = await run(inPostgres, { later: (w) => book(w, 'one', lose) });
  expect([runs, (await instance()).status, await ledger()]).toEqual([5, status, entries]);
});

test('what a step sets reaches neither the save nor the next step, and its db ends with it', async () => {
  let [leaked, seen] = [];
  const { instance } = await run(inPostgres, {
    later: (w) =>
      w.sequence(
        book(w, 'one', async ({ db }) => {
          leaked = db;
          await db.query("set app.tenant = 'acme'; set role visitor");
        }),
        book(w, 'two', async ({ db }) => {
          seen = (await db.query("select current_user, current_setting('app.tenant', true) as tenant")).rows[0];
        }),
      ),
  });
  expect([(await instance()).status, seen.current_user, seen.tenant || '']).toEqual(['completed', 'perdure', '']);
  await expect(write(leaked, 'late')).rejects.toThrow('Its step has ended');
});

test('Drizzle can wrap db', async () => {
  const table = pgTable('ledger', { entry: text() });
  const { instance } = await run(inPostgres, {
    later: (w) =>
      w.transaction('Book', async ({ db }) => {
        const orm = drizzle({ client: db });
        await orm.insert(table).values([{ entry: 'one' }, { entry: 'two' }]);
        return { count: (await orm.select().from(table).where(eq(table.entry, 'two'))).length };
      }),
  });
  expect([(await instance()).variables, await ledger()]).toEqual([{ count: 1 }, ['one', 'two']]);
});

test('in a kit without a database, a query says what is lacking', async () => {
  const { answer } = await run((options) => new TestKit(options), { inZone: (w) => book(w, 'one') });
  expect(answer.message).toContain('Give the test kit or the host a databaseUrl');
});
