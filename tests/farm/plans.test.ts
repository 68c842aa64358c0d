import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { countInstances, groupFaults, groupInstances, surveyInstances } from '../../lib/persistence/postgres/counts.ts';
import { createDatabase, query, storeOn } from '../support/database.ts';
import { saveOf } from '../support/saves.ts';

const TABLES = ['instances', 'keys', 'answers', 'inbox', 'state_changes'];

const FILL = `
  insert into perdure.instances (id, created_at, updated_at, wake_at, status, version, revision, held, service, server, state)
  select gen_random_uuid(), now(), now(), now() + (n - 10000) * interval '1 min', 'idle', 1, 1, 0, 'Orders', 'web-1', '[{}]'
  from generate_series(1, 20000) n;
  insert into perdure.keys (instance_id, value, service, name) select id, id, service, 'filler' from perdure.instances;
  insert into perdure.answers (id, request_hash, instance_id) select id, id, id from perdure.instances;
  insert into perdure.inbox (instance_id, position, at, kind, content) select id, 1, now(), 'message', '' from perdure.instances;
  insert into perdure.state_changes (instance_id, position, content) select id, 1, '' from perdure.instances`;

/** The rows and index entries that this transaction has read. Unlike EXPLAIN, it sees into functions' cached plans. */
const ROWS_READ = `
  select sum(pg_stat_get_xact_tuples_returned(oid))::int as rows from pg_class
  where relnamespace = 'perdure'::regnamespace`;

/** Runs each hot statement once, and returns how many rows each has read. */
async function readsOf(database, store) {
  const reads = {};
  const measured = async (name, action) => {
    await database.sql('begin');
    const [before] = await database.sql(ROWS_READ);
    const result = await action();
    const [after] = await database.sql(ROWS_READ);
    await database.sql('commit');
    reads[name] = after.rows - before.rows;
    return result;
  };

  const key = { name: 'order', value: randomUUID() };
  const [target, token] = [{ service: 'Orders', key }, randomUUID()];
  const reservation = { id: randomUUID(), requestHash: randomUUID(), token };
  const save = saveOf({ newKeys: [key], wakeAt: 0 });
  const outcomes = [
    await measured('create', () => store.commit(save)),
    await measured('reserve', () => store.reserve(reservation)),
    await measured('claim by key', () => store.claim({ target, token })),
    await measured('commit', () => store.commit({ ...save, token, revision: 1, answer: reservation })),
    await measured('claim by id', () => store.claim({ target: { id: save.id }, token })),
  ];
  expect(outcomes.map(({ kind }) => kind)).toEqual(['saved', 'reserved', 'claimed', 'saved', 'claimed']);
  const change = { position: 4, text: '[]' };
  const effects = [{ kind: 'inbox', added: [], removed: [1], setAside: [] }];
  await measured('append', () => store.append({ id: save.id, token, revision: 2, change }));
  await measured('query', () => store.read(target));
  await measured('inbox', () => store.inbox(save.id, { limit: 10, mostBytes: 10 }));
  await measured('commit whole', () =>
    store.commit({ ...save, token, revision: 2, keepsClaim: true, dropsChanges: true, effects }),
  );
  await measured('release', () =>
    Promise.all([store.release({ target, token }), store.release({ reservation: reservation.id, token })]),
  );
  const due = await measured('due', () => store.due([{ service: 'Orders', version: 1 }], Date.now(), 10));
  expect(due.map(({ id }) => id)).toContain(save.id);
  return reads;
}

test('the dashboard and the lists of what is rare read only the instances that they show', async () => {
  const url = await createDatabase();
  const database = new Database('persistence', url, { connections: 1 });
  onTestFinished(() => database.close());
  await query(url, `${FILL}; update perdure.instances set status = 'completed', wake_at = null`);
  await query(url, 'vacuum analyze');

  const { sql } = database;
  const services = ['Orders'];
  await sql('begin');
  await countInstances(sql, { services, status: ['active'], updatedTo: new Date().toISOString() });
  await groupFaults(sql, { services });
  await groupInstances(sql, { services }, 'activity');
  for (const filter of [{ fault: 'broken' }, { cause: 'operator' }, { activity: 'Decide' }])
    await surveyInstances(sql, { services, ...filter });
  expect((await sql(ROWS_READ))[0].rows).toBeLessThan(200);
});

test.each([
  ['before any statistics', { analysesEmpty: false, analysesFull: false }],
  ['while the tables were empty', { analysesEmpty: true, analysesFull: false }],
  ['on full tables', { analysesEmpty: false, analysesFull: true }],
])('the hot statements scan nothing, with plans made %s', async (_when, { analysesEmpty, analysesFull }) => {
  const url = await createDatabase();
  // One connection, which keeps its plans.
  const database = new Database('persistence', url, { connections: 1 });
  onTestFinished(() => database.close());
  const store = await storeOn(database);
  for (const table of TABLES) await query(url, `alter table perdure.${table} set (autovacuum_enabled = off)`);

  if (analysesEmpty) await query(url, 'vacuum analyze');
  await readsOf(database, store);
  await query(url, FILL);
  if (analysesFull) await query(url, 'analyze');

  for (const [statement, rows] of Object.entries(await readsOf(database, store))) {
    expect.soft(rows, statement).toBeLessThan(50);
    if (statement.startsWith('claim')) expect(rows).toBeGreaterThan(0);
  }
});
