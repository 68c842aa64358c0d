import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { doShift } from '../../lib/duties/duty.ts';
import { indexing } from '../../lib/duties/indexing.ts';
import { groupInstances, surveyInstances } from '../../lib/persistence/postgres/counts.ts';
import { searchInstances } from '../../lib/persistence/postgres/search.ts';
import { TermIndex } from '../../lib/persistence/postgres/terms/term-index.ts';
import { createDatabase } from '../support/database.ts';

const COUNT = 90_000;

// The older an instance, the lower its amount. So a range of low amounts has none of the newest.
const FILL = `
  insert into perdure.instances (id, created_at, updated_at, wake_at, status, version, revision, held, service, server, waiting, title, promoted, state)
  select (lpad(to_hex(n), 8, '0') || right(gen_random_uuid()::text, 28))::uuid, now(), now() - (${COUNT} - n + 60) * interval '1 s',
         case when n % 3 = 0 then now() + n * interval '1 min' end, case when n % 3 = 0 then 'idle' else 'completed' end::perdure.status,
         1, 1, 0, 'Orders', 'web-' || n % 2, case when n % 3 = 0 then '{Decide}' else '{}' end::text[], 'Order ' || n,
         jsonb_build_object('amount', n), '[{}]'
  from generate_series(1, ${COUNT}) n;
  insert into perdure.status_deltas (service, version, status, server, delta)
  select service, version, status, server, count(*) from perdure.instances group by 1, 2, 3, 4;
  insert into perdure.duties values ('Indexing instances')`;

const ROWS_READ = `
  select sum(pg_stat_get_xact_tuples_returned(indexrelid) + pg_stat_get_xact_tuples_returned(indrelid))::int as rows
  from pg_index where indrelid = 'perdure.instances'::regclass`;

const database = new Database('persistence', await createDatabase());
afterAll(() => database.close());
const services = ['Orders'];

beforeAll(async () => {
  await database.sql(FILL);
  expect(await TermIndex.open(database, { services })).toBeUndefined();
  const duty = indexing();
  const behind =
    'select from perdure.instances, perdure.term_progress where (updated_at < terms_until) is not true limit 1';
  while ((await database.sql(behind)).length > 0) await doShift(duty, { persistence: database });
  await database.sql(
    `update perdure.instances set promoted = '{"amount": 20000.5}', updated_at = now() where title like 'Order 8888_'`,
  );
}, 120_000);

/** The same database, but it counts the instances that its transactions read. */
function counting() {
  const counted = { rows: 0, sql: database.sql };
  counted.transaction = (work) =>
    database.transaction(async (sql) => {
      const [[before], result, [after]] = [await sql(ROWS_READ), await work(sql), await sql(ROWS_READ)];
      counted.rows += after.rows - before.rows;
      return result;
    });
  return counted;
}

const amount = (operator, text) => ({
  comparisons: [{ name: 'amount', operator, operands: [{ type: 'number', text }] }],
});
const NEWEST = { field: 'created', descending: true };
const LARGEST = { field: 'var.amount', type: 'number', descending: true };

describe.for(['before', 'after'])('%s there are statistics', (when) => {
  beforeAll(() => when === 'after' && database.sql('vacuum analyze'));

  test.for([
    ['over 5,000, largest first', amount('>', '5000'), LARGEST],
    ['idle and under 50,000, largest first', { ...amount('<', '50000'), status: ['idle'] }, LARGEST],
    ['a wide range that has the newest', amount('>', '5000'), NEWEST],
    ['a wide range that has only old ones', amount('<', '50000'), NEWEST],
    ['a narrow range', amount('<', '300'), NEWEST],
    ['the first due', {}, { field: 'due', descending: false }],
    ['by server', {}, { field: 'server', descending: true }],
    ['a part of a title', { search: { text: 'DER 4242', ids: [], shortIds: [], services } }, NEWEST],
  ])('two pages and a count of %s are right, and read few instances', async ([, filter, order]) => {
    const [selection, counted] = [{ services, ...filter }, counting()];
    const index = await TermIndex.open(counted, selection);
    const first = await index.search(order, 10);
    const { id, wakeAt, server, promoted } = first.at(-1);
    const value = { created: id, due: wakeAt, server, 'var.amount': promoted.amount }[order.field];
    const second = await index.search({ ...order, after: { id, value } }, 10);
    const { count } = (await index.tally()) ?? { count: 10_001 };

    expect([...first, ...second]).toEqual(await searchInstances(database.sql, selection, order, 20));
    expect(count).toBe((await surveyInstances(database.sql, selection)).count);
    expect(counted.rows).toBeGreaterThan(0);
    expect(counted.rows).toBeLessThan(COUNT / 3);
  });

  test.for(['activity', 'server'])('the groups by %s are right, and read only the recent instances', async (field) => {
    const counted = counting();
    const groups = await (await TermIndex.open(counted, { services })).groups(field);

    expect(groups).toEqual(await groupInstances(database.sql, { services }, field));
    expect(counted.rows).toBeLessThan(1000);
  });
});
