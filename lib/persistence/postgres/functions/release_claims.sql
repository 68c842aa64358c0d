-- Gives up the reservations and claims that these tokens still have. A suspension that was waiting
-- for the turn takes effect. Like a commit, it locks answers before instances, each in id order.
create or replace function perdure.release_claims(batch json) returns void
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  wanted record;
  held record;
begin
  for wanted in
    select * from json_to_recordset(batch) as r (token uuid, reservation uuid, "keepsStartId" boolean)
    where reservation is not null order by reservation
  loop
    -- A reservation with no owner is free to take, like one whose host has died.
    update perdure.answers set claim = gen_random_uuid(), claimed_by = null
    where wanted."keepsStartId" and id = wanted.reservation and claim = wanted.token;
    delete from perdure.answers where id = wanted.reservation and claim = wanted.token;
  end loop;

  for wanted in
    select r.token, r.suspension, coalesce(r.id, (
      select k.instance_id from perdure.keys k where k.value = r.value and k.service = r.service and k.name = r.name
    )) as id
    from json_to_recordset(batch) as r (token uuid, id uuid, service text, name text, value text, suspension jsonb)
    where r.id is not null or r.value is not null order by 3
  loop
    select service, version, status, server, coalesce(suspension, wanted.suspension) as suspension into held
    from perdure.instances where id = wanted.id and claim = wanted.token for update;
    continue when not found;

    update perdure.instances
    set claim = null, claimed_by = null, suspension = held.suspension, revision = perdure.catch_up(id, revision),
        status = case when held.suspension is null then status else 'suspended' end,
        updated_at = case when held.suspension is null or status = 'suspended' then updated_at else clock_timestamp() end,
        crashes = case when held.suspension is null then crashes else 0 end
    where id = wanted.id;

    if held.suspension is not null and held.status <> 'suspended' then
      insert into perdure.status_deltas (service, version, status, server, delta)
      values (held.service, held.version, held.status, held.server, -1),
             (held.service, held.version, 'suspended', held.server, 1);
      update perdure.limit_waits set is_suspended = true where instance_id = wanted.id;
    end if;
  end loop;
end
$$;
