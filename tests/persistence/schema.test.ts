import { expect, test } from 'vitest';
import { schemaDiff } from '../../scripts/schema-diff.ts';
import { createDatabase, query } from '../support/database.ts';

test.for(['persistence', 'tracking'])(
  'the migrations of the %s database give what its Prisma schema says',
  async (database) => {
    expect(await schemaDiff(database, await createDatabase())).toBe('');
  },
);

test('a difference from the Prisma schema is noticed', async () => {
  const url = await createDatabase();
  await query(url, 'alter table perdure.users drop column disabled');
  expect(await schemaDiff('persistence', url)).toContain('ADD COLUMN     "disabled"');
});
