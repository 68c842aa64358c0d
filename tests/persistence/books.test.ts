import { randomUUID } from 'node:crypto';
import { afterAll, expect, test } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { PostgresLimitBook } from '../../lib/persistence/postgres/limits.ts';
import { PostgresScheduleBook } from '../../lib/persistence/postgres/schedules.ts';
import { createDatabase } from '../support/database.ts';

const database = new Database('persistence', await createDatabase());
afterAll(() => database.close());

const BOOKS = {
  schedules: {
    row: `(service, name, revision, state) values ('Billing', 'Monthly', 1, '{}')`,
    write: (sql, revision) =>
      new PostgresScheduleBook(sql).write({ service: 'Billing', name: 'Monthly', revision, state: {}, runs: [] }),
  },
  limits: {
    row: `(name, declared, declared_by) values ('bank', '{}', '${randomUUID()}')`,
    write: (sql, revision) => new PostgresLimitBook(sql).write('bank', revision, {}),
  },
};

test.for(Object.keys(BOOKS))(
  'the book of %s refuses a write that rests on a commit which a failover has undone',
  async (table) => {
    const { row, write } = BOOKS[table];
    await database.sql(`insert into perdure.${table} ${row}`);
    const undone = await database.transaction(async (sql) => {
      await sql('savepoint standby');
      expect(await write(sql, 1)).toBe(true);
      const [{ revision }] = await sql(`select revision from perdure.${table}`);
      await sql('rollback to standby');
      return revision;
    });

    expect(await write(database.sql, 1)).toBe(true);
    expect(await write(database.sql, undone)).toBe(false);
  },
);
