import { expect, onTestFinished, test } from 'vitest';
import { actorOfToken } from '../../lib/admin/access/tokens.ts';
import { openFarm } from '../../lib/admin/core/farm.ts';
import { disconnect } from '../../lib/db/database.ts';
import { hashSecret } from '../../lib/db/ids.ts';
import { query } from '../support/database.ts';
import { databaseOfFirstRelease } from '../support/first-release.ts';

test("after the upgrade from 0.1.0, a provider's user keeps their tokens if they have signed in lately", async () => {
  const { url, upgrade } = await databaseOfFirstRelease();
  await query(
    url,
    `insert into perdure.users (id, name, subject, created_at) select gen_random_uuid(), *, '2020-01-01' from (
       values ('recent', 'issuer 1'), ('absent', 'issuer 2'), ('local', null)
     ) as t (name, subject);
     insert into perdure.grants (user_id, scope, role) select id, 'farm', 'administrator' from perdure.users;
     insert into perdure.tokens (id, name, hash, role, scope) select gen_random_uuid(), *, 'observer', 'farm' from (
       values ${['recent', 'absent', 'local'].map((name) => `('${name}', '${hashSecret(name)}')`)}
     ) as t (name, hash);
     insert into perdure.audit (actor, action, scope, target, after)
     select name, 'token.create', 'farm', name, json_build_object('id', id) from perdure.tokens;
     insert into perdure.audit (actor, action, scope, at) select actor, action, 'farm', now() - days * interval '1 day' from (
       values ('recent', 'sign-in', 90), ('recent', 'sign-in', 29), ('absent', 'sign-in', 31), ('absent', 'sign-in.failed', 1), ('local', 'sign-in', 90)
     ) as t (actor, action, days)`,
  );
  await upgrade();

  const farm = openFarm({ persistence: url, tracking: url }, '');
  onTestFinished(() => disconnect(farm));
  expect((await actorOfToken(farm, 'recent')).name).toBe('token:recent');
  expect((await actorOfToken(farm, 'local')).name).toBe('token:local');
  await expect(actorOfToken(farm, 'absent')).rejects.toThrow('has not signed in for 30 days');
});
