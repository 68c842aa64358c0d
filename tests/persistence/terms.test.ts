import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { doShift } from '../../lib/duties/duty.ts';
import { indexing } from '../../lib/duties/indexing.ts';
import { STATUSES } from '../../lib/persistence/contract/instance.ts';
import { TermIndex } from '../../lib/persistence/postgres/terms/term-index.ts';
import { writeTerms } from '../../lib/persistence/postgres/terms/writing.ts';
import { groupsOf, inOrder, matcherOf, positionOf } from '../../lib/persistence/query/matching.ts';
import { createDatabase, storeOn } from '../support/database.ts';
import { saveOf } from '../support/saves.ts';

const database = new Database('persistence', await createDatabase());
afterAll(() => database.close());
const stores = [await storeOn(database), await storeOn(database)];

const SERVICES = ['a', 'B'];
const FUTURE = Date.parse('2090-01-01');
const NUMBERS = [-1, 2, 2.5, 10, '10.00', '9007199254740993'];
const TIMES = ['2027-01-31', '2027-01-31T23:30:00.000Z', '2027-02-01T00:30+01:00', '2027-02-01T00:00Z'];
const maybe = (...values) => fc.constantFrom(undefined, ...values);
const idsOf = (instances) => instances.map(({ id }) => id);

const fields = fc
  .record({
    version: fc.constantFrom(1, 2),
    status: fc.constantFrom('active', 'idle', 'idle', 'completed'),
    waiting: fc.subarray(['Pay', 'Ship']),
    title: maybe('réport 1', 'réport 12', 'Report 2', 'ΟΔΟΣ 1'),
    wakeAt: maybe(FUTURE, FUTURE + 1, FUTURE + 1000),
    promoted: maybe({}, ...[...NUMBERS, ...TIMES, '', 'x', 'Y', 'é', true, null, [2]].map((n) => ({ n }))),
  })
  .map((save) => (save.status === 'completed' ? { ...save, waiting: [], wakeAt: undefined } : save));

async function indexAll() {
  await sleep(3);
  const [{ now }] = await database.sql('select now()');
  while (await database.transaction((sql) => writeTerms(sql, now)));
  await sleep(3);
  return now;
}

async function saveAgain(store, { id, service }, changed) {
  const token = randomUUID();
  const { revision } = await store.claim({ target: { id }, token });
  if (revision) await store.commit(saveOf({ ...changed, id, service, token, revision }));
}

test('terms give what the rows would, whatever has been saved, commanded or deleted since they were written', async () => {
  const changes = fc.sample(fields, { seed: 24, numRuns: 220 });
  const create = async (count) => {
    for (const [n, own] of changes.splice(0, count).entries())
      await stores[n % 2].commit(saveOf({ ...own, service: SERVICES[n % 3 === 0 ? 1 : 0] }));
  };
  const change = async (count, from) => {
    const some = (await stores[0].list({ limit: 1000 })).slice(from);
    for (const [n, own] of changes.splice(0, count).entries()) await saveAgain(stores[n % 2], some[n], own);
    for (const [n, name] of ['suspend', 'terminate', 'delete'].entries())
      await stores[0].command(idsOf(some.slice(count + 4 * n, count + 4 * n + 6)), { name, by: 'operator', at: 1000 });
    const [target, token] = [{ id: some.findLast(({ status }) => status === 'idle').id }, randomUUID()];
    await stores[0].claim({ target, token });
    await stores[0].release({ target, token, suspension: { cause: 'fault', code: 'broken', reason: 'It broke.' } });
    await stores[0].post({
      id: some.findLast(({ status }) => status === 'active').id,
      at: 5,
      content: '',
      mostBytes: 9,
    });
  };
  await create(130);
  await indexAll();
  await change(30, 0);
  const until = await indexAll();
  await change(20, 60);
  await create(15);
  const all = await stores[0].list({ limit: 1000 });

  const test = (type, texts) =>
    fc.record({
      name: fc.constant('n'),
      operator: fc.constantFrom('<', '<=', '>', '>=', '='),
      operands: fc.constantFrom(...texts).map((text) => [{ type, text: String(text) }]),
    });
  const comparison = fc.oneof(test('number', NUMBERS), test('time', TIMES.slice(1)), test('day', TIMES.slice(0, 1)));
  const due = fc.constantFrom(FUTURE, FUTURE + 1000).map((time) => new Date(time).toISOString());
  const shortIds = fc.subarray(idsOf(all.slice(10, 40)).map((id) => id.slice(-12)));
  const condition = fc.oneof(
    fc.record({ status: fc.subarray([...STATUSES], { minLength: 2 }) }),
    fc.record({ version: fc.constantFrom(1, 2) }),
    fc.record({ comparisons: fc.array(comparison, { minLength: 1, maxLength: 2 }) }),
    fc.record({ activity: fc.constantFrom('Pay', 'Ship') }),
    fc.record({ cause: fc.constantFrom('operator', 'fault') }),
    fc.record({ server: fc.constantFrom(...stores.map(({ owner }) => owner.server)) }),
    fc.constantFrom('RéPORT 1', 'ort 2', 'οδος', '10.00', 'true', all[7].id.slice(-12), 'nothing').map((text) => ({
      search: { text, ids: [all[3].id], shortIds: text.length === 12 ? [text] : [], services: SERVICES },
    })),
    fc.record({ dueFrom: due }),
    fc.record({ dueTo: due }),
    shortIds.map((shortIds) => ({ search: { shortIds, ids: [], text: '', services: [] } })),
  );
  const sorts = [{ field: 'created' }, { field: 'due' }, { field: 'server' }];
  const question = fc.record({
    services: fc.subarray(SERVICES, { minLength: 1 }),
    conditions: fc.array(condition, { maxLength: 2 }),
    sort: fc.constantFrom(...sorts, ...['number', 'time', 'text'].map((type) => ({ field: 'var.n', type }))),
    descending: fc.boolean(),
    group: fc.constantFrom('activity', 'server', 'cause', 'status'),
    pageEnd: fc.nat(120),
  });

  const served = { pages: 0, counts: 0, groups: 0 };
  await fc.assert(
    fc.asyncProperty(question, async ({ services, conditions, sort, descending, group, pageEnd }) => {
      const selection = Object.assign({ services }, ...conditions);
      const index = new TermIndex(database, selection, { until, recentCount: all.length });
      const matching = all
        .filter(({ service, status }) => services.includes(service) && (selection.status?.includes(status) ?? true))
        .filter(matcherOf(selection));
      const first = { ...sort, descending };
      const last = inOrder(matching, first)[pageEnd];
      const order = last ? { ...first, after: positionOf(last, first) } : first;

      const [page, tally, groups] = [await index.search(order, 20), await index.tally(), await index.groups(group)];
      if (page && ++served.pages) expect(idsOf(page)).toEqual(idsOf(inOrder(matching, order).slice(0, 20)));
      if (tally && ++served.counts) expect(tally.ids.sort()).toEqual(idsOf(matching).sort());
      if (groups && ++served.groups)
        expect(groups.flatMap(({ value, count }) => Array(count).fill(value)).sort()).toEqual(
          matching.flatMap((instance) => groupsOf(instance, group)).sort(),
        );
    }),
    { seed: 24, numRuns: 300 },
  );
  expect(Math.min(...Object.values(served))).toBeGreaterThan(100);
  for (const table of ['terms', 'search_texts'])
    expect(await database.sql(`select from perdure.${table} where instance_id <> all ($1)`, [idsOf(all)])).toEqual([]);
});

test('a text that is too long for a term leaves the sorting to the rows', async () => {
  await stores[0].commit(saveOf({ service: 'a', promoted: { long: '€'.repeat(5000) } }));
  const index = new TermIndex(database, { services: SERVICES }, { until: await indexAll(), recentCount: 0 });

  expect(await index.search({ field: 'var.long', type: 'text', descending: false }, 5)).toBeUndefined();
});

test('terms are not written past a transaction that is still open', async () => {
  await database.sql("insert into perdure.duties values ('Indexing instances')");
  await database.sql("update perdure.term_progress set terms_until = 'epoch'");
  const duty = indexing();
  const untilAfterShifts = async () => {
    for (let shifts = 0; shifts < 3; shifts++) await doShift(duty, { persistence: database });
    return (await database.sql('select terms_until from perdure.term_progress'))[0].terms_until.getTime();
  };

  await database.transaction(async (sql) => {
    await sql('select pg_current_xact_id()');
    expect(await untilAfterShifts()).toBe(0);
  });
  await expect.poll(untilAfterShifts, { timeout: 30_000 }).toBeGreaterThan(0);
});
