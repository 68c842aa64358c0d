import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { vacuuming } from '../../lib/duties/vacuuming.ts';
import { createDatabase, query } from '../support/database.ts';

test('the table of changes is vacuumed once many have gone, and the quiet table of instances is not', async () => {
  const url = await createDatabase();
  const persistence = new Database('persistence', url);
  onTestFinished(() => persistence.close());
  // A connection reports its counts when it ends.
  await query(
    url,
    `insert into perdure.state_changes (instance_id, position, content) select gen_random_uuid(), 1, '' from generate_series(1, 11000);
     delete from perdure.state_changes`,
  );

  const duty = vacuuming();
  const vacuumed = () =>
    duty
      .run({ persistence })
      .then(() => persistence.sql('select relname from pg_stat_user_tables where vacuum_count > 0'));
  await expect.poll(vacuumed).toEqual([{ relname: 'state_changes' }]);
});
