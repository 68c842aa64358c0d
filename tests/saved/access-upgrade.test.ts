import { expect, test } from 'vitest';
import { query } from '../support/database.ts';
import { databaseOfFirstRelease } from '../support/first-release.ts';

test("the upgrade from 0.1.0 finds each token's maker, ends stale links, and spells durations anew", async () => {
  const { url, upgrade } = await databaseOfFirstRelease();
  await query(
    url,
    `insert into perdure.users (id, name, generation, created_at) values (gen_random_uuid(), 'stays', 3, '2020-01-01'), (gen_random_uuid(), 'changed', 3, '2020-01-01');
     create temporary table made as select gen_random_uuid() as id, * from (
       values (1, 'deploy', 'stays'), (2, 'child', 'token:deploy'), (3, 'deploy', 'gone'), (4, 'local', 'command line:root')
     ) as t (n, name, actor);
     insert into perdure.tokens (id, name, hash, role, scope, created_at) select id, name, n, 'observer', 'farm', now() + n * interval '1 s' from made;
     insert into perdure.audit (actor, action, scope, target, after) select actor, 'token.create', 'farm', name, json_build_object('id', id) from made order by n;
     insert into perdure.setup_links (hash, user_id, expires_at) select name, id, now() + interval '1 hour' from perdure.users;
     insert into perdure.audit (actor, action, scope, target) values ('changed', 'user.password', 'farm', 'changed');
     insert into perdure.settings (scope, name, value) values
       ('a', 'keepCompleted', '"131490m"'), ('b', 'keepTracking', '"8766h"'), ('c', 'keepTracking', '"6m"'), ('d', 'idleUnload', '"6m"'), ('e', 'running', 'false')`,
  );
  await upgrade();

  expect(
    await query(
      url,
      `select t.name, created_by, u.name as owner, expires_at is not null as ended
       from perdure.tokens t left join perdure.users u on u.id = owner_id order by t.created_at`,
    ),
  ).toEqual([
    { name: 'deploy', created_by: 'stays', owner: 'stays', ended: false },
    { name: 'child', created_by: 'token:deploy', owner: 'stays', ended: false },
    { name: expect.stringMatching(/^deploy-\w{8}$/), created_by: 'gone', owner: null, ended: true },
    { name: 'local', created_by: 'command line:root', owner: null, ended: false },
  ]);
  expect(
    await query(url, 'select hash from perdure.setup_links join perdure.users using (generation) where id = user_id'),
  ).toEqual([{ hash: 'stays' }]);
  expect((await query(url, 'select value from perdure.settings order by scope')).map(({ value }) => value)).toEqual([
    '3 months',
    '1 year',
    '6 min',
    '6m',
    false,
  ]);
});

test("the upgrade from 0.1.0 marks the roles of a provider's users as given by their groups", async () => {
  const { url, upgrade } = await databaseOfFirstRelease();
  await query(
    url,
    `insert into perdure.users (id, name, subject) values (gen_random_uuid(), 'local', null), (gen_random_uuid(), 'outside', 'issuer 7');
     insert into perdure.grants (user_id, scope, role) select id, 'farm', 'operator' from perdure.users`,
  );
  await upgrade();

  expect(
    await query(url, 'select name from perdure.grants join perdure.users on id = user_id where from_groups'),
  ).toEqual([{ name: 'outside' }]);
});
