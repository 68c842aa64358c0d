-- Saves turns, each whole or not at all, and returns those that passed their fence.
-- The batch is in id order, which is the order that instances are locked in everywhere.
create function perdure.commit(owner uuid, server_name text, batch json)
returns table (token uuid, suspend_requested boolean, cancel_requested boolean)
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set enable_hashjoin = off
set enable_mergejoin = off
set jit = off
as $$
#variable_conflict use_column
declare
  refused_key text;
begin
  for token, suspend_requested, cancel_requested, refused_key in
    with saves as materialized (
      select * from json_to_recordset(batch) as s (
        id uuid, token uuid, revision int, service text, version int, status perdure.status, keeps_claim boolean,
        cancelling boolean, created_at timestamptz, wake_at timestamptz, waiting text[], held smallint, crashes smallint, promoted jsonb, suspension jsonb,
        reason text, state text, key_names text[], key_values text[], answer_id uuid, answer_token uuid, reply text,
        tracking text
      )
    ), reserved as materialized (
      select a.id from saves s join perdure.answers a on a.id = s.answer_id and a.claim = s.answer_token
      order by a.id for update of a
    ), fenced as materialized (
      select s.*, was.status as was_status, was.version as was_version, flags.cancel_unseen, hold.suspension as next_suspension,
             case when flags.finished then s.status
                  when hold.suspension is not null and not s.keeps_claim then 'suspended'
                  when flags.cancel_unseen then 'active'
                  else s.status end as next_status
      from saves s
      left join lateral (
        select i.status, i.version, i.suspension, i.cancel_requested from perdure.instances i
        where s.revision > 0 and i.id = s.id and i.claim = s.token and i.revision = s.revision
        for update
      ) was on true
      cross join lateral (
        select s.status not in ('active', 'idle') as finished,
               s.status in ('active', 'idle') and not s.cancelling and was.cancel_requested is true as cancel_unseen
      ) flags
      cross join lateral (
        -- A turn that finishes the instance wins over a suspend, and a cancel wins over a fault.
        select case when flags.finished then null
                    when flags.cancel_unseen then was.suspension
                    else coalesce(was.suspension, s.suspension) end as suspension
      ) hold
      where (s.revision = 0 or was.status is not null) and (s.answer_id is null or s.answer_id in (select id from reserved))
    ), created as (
      insert into perdure.instances (
        id, claim, claimed_by, created_at, updated_at, wake_at, status, version, revision, held, service, server,
        waiting, promoted, suspension, reason, state
      )
      select id, case when keeps_claim then token end, case when keeps_claim then owner end, created_at, now(),
             wake_at, next_status, version, 1, held, service, server_name, waiting, promoted, next_suspension, reason, state
      from fenced where revision = 0
    ), updated as (
      update perdure.instances i
      set claim = case when f.keeps_claim then f.token end, claimed_by = case when f.keeps_claim then owner end,
          updated_at = now(), wake_at = case when f.cancel_unseen then now() else f.wake_at end, status = f.next_status,
          version = f.version, revision = f.revision + 1, held = f.held, server = server_name, waiting = f.waiting,
          promoted = f.promoted, suspension = f.next_suspension, cancel_requested = f.cancel_unseen,
          reason = case when f.status <> 'completed' then coalesce(f.reason, i.reason) end, state = f.state,
          crashes = f.crashes
      from fenced f where f.revision > 0 and i.id = f.id
    ), wanted_keys as materialized (
      select f.id, k.value, f.service, k.name from fenced f, unnest(f.key_names, f.key_values) as k (name, value)
    ), keyed as (
      insert into perdure.keys as k (instance_id, value, service, name)
      select * from wanted_keys order by value, service, name
      on conflict (value, service, name) do update set instance_id = excluded.instance_id
      where k.instance_id = excluded.instance_id or exists (
        select from perdure.instances i where i.id = k.instance_id and i.status not in ('active', 'idle', 'suspended')
      )
      returning k.name, k.value
    ), answered as (
      update perdure.answers a set claim = null, claimed_by = null, instance_id = f.id, reply = f.reply
      from fenced f where f.answer_id is not null and a.id = f.answer_id
    ), counted as (
      insert into perdure.status_deltas (service, version, status, delta)
      select f.service, d.version, d.status, sum(d.delta)
      from fenced f, lateral (values (f.was_version, f.was_status, -1), (f.version, f.next_status, 1)) as d (version, status, delta)
      where d.status is not null group by 1, 2, 3 having sum(d.delta) <> 0
    ), tracked as (
      insert into perdure.outbox (entries)
      select string_agg(tracking, e'\n') from fenced having count(tracking) > 0
    )
    select token, next_suspension is not null, cancel_unseen,
           case when (select count(*) from keyed) < (select count(*) from wanted_keys) then (
             select to_json(k)::text from wanted_keys k where (k.name, k.value) not in (select * from keyed) limit 1
           ) end
    from fenced
  loop
    if refused_key is not null then
      raise exception 'An unfinished instance has this key.' using errcode = 'PD001', detail = refused_key;
    end if;
    return next;
  end loop;
end
$$;
