-- Saves turns, each whole or not at all, and returns those that passed their fence.
-- The batch is in id order, which is the order that instances are locked in everywhere.
--
-- Rows that exist are changed by `insert … on conflict` too. That always goes through the primary key,
-- whereas a join that was planned on a nearly empty table reads all of it for as long as the plan is kept.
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
      select a.id from (select answer_id, answer_token from saves where answer_id is not null order by answer_id) s,
        lateral (select id from perdure.answers where id = s.answer_id and claim = s.answer_token for update) a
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
    ), stored as (
      insert into perdure.instances as i (
        id, claim, claimed_by, created_at, updated_at, wake_at, status, version, revision, held, crashes, cancel_requested,
        service, server, waiting, promoted, suspension, reason, state
      )
      select id, case when keeps_claim then token end, case when keeps_claim then owner end, coalesce(created_at, now()), now(),
             case when cancel_unseen then now() else wake_at end, next_status, version, revision + 1, held, crashes, cancel_unseen,
             service, server_name, waiting, promoted, next_suspension, reason, state
      from fenced
      on conflict (id) do update
      set claim = excluded.claim, claimed_by = excluded.claimed_by, updated_at = excluded.updated_at, wake_at = excluded.wake_at,
          status = excluded.status, version = excluded.version, held = excluded.held, crashes = excluded.crashes,
          cancel_requested = excluded.cancel_requested, server = excluded.server, waiting = excluded.waiting,
          promoted = excluded.promoted, suspension = excluded.suspension, state = excluded.state,
          reason = case when excluded.status <> 'completed' then coalesce(excluded.reason, i.reason) end,
          -- A new instance with an id that is taken fails here, and overwrites nothing.
          revision = nullif(excluded.revision, 1)
    ), wanted_keys as materialized (
      select f.id, k.value, f.service, k.name from fenced f, unnest(f.key_names, f.key_values) as k (name, value)
    ), keyed as (
      insert into perdure.keys as k (instance_id, value, service, name)
      select * from wanted_keys order by value, service, name
      on conflict (value, service, name) do update set instance_id = excluded.instance_id
      where k.instance_id = excluded.instance_id or (
        select i.status not in ('active', 'idle', 'suspended') from perdure.instances i where i.id = k.instance_id
      )
      returning k.name, k.value
    ), answered as (
      -- Each is reserved and locked, so it keeps its own request_hash.
      insert into perdure.answers (id, request_hash, instance_id, reply)
      select answer_id, answer_id, id, reply from fenced where answer_id is not null
      on conflict (id) do update set claim = null, claimed_by = null, instance_id = excluded.instance_id, reply = excluded.reply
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
