import { expect, test } from 'vitest';
import { query } from '../support/database.ts';
import { databaseOfFirstRelease } from '../support/first-release.ts';

/** What 0.1.0 cannot do each thing without. */
const STATEMENTS = {
  heartbeat: 'select nudges from perdure.farm',
  claim: "select from perdure.claim(gen_random_uuid(), '[]')",
  save: "select from pg_get_functiondef('perdure.commit'::regproc)",
  command: "insert into perdure.audit (actor, action, scope) values ('admin', 'token.create', 'farm')",
  duty: "select from perdure.duties where name = 'Tidying' for update skip locked",
};

test('processes of 0.1.0 that outlive the upgrade can write nothing, and hold no lease', async () => {
  const { url, upgrade } = await databaseOfFirstRelease();
  await query(
    url,
    `insert into perdure.processes (id, server, services, report, lease_until)
     values (gen_random_uuid(), 'old', '{}', '{}', now() + interval '1 hour')`,
  );
  for (const statement of Object.values(STATEMENTS)) await query(url, statement);

  await upgrade();

  for (const [name, statement] of Object.entries(STATEMENTS))
    await expect(query(url, statement), name).rejects.toThrow('does not exist');
  expect(
    await query(url, 'select perdure.is_alive(id) as alive, perdure.has_crashed(id) as crashed from perdure.processes'),
  ).toEqual([{ alive: false, crashed: false }]);
});
