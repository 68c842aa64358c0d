-- The statements of a turn are functions so that each is planned once for a connection, with no
-- prepared statement for a pooler to lose. Their settings keep a plan that was made while a table
-- was empty from scanning it when it is full.

create function perdure.is_alive(process uuid) returns boolean
language plpgsql stable
as $$
begin
  return exists (select from perdure.processes where id = process and lease_until > now());
end
$$;

-- A process has not crashed if it stopped in good order, or lived on under another lease. Nor is it taken to
-- have crashed if one that lived on lost its lease at the same time: then it was the database that was away.
create function perdure.has_crashed(process uuid) returns boolean
language plpgsql stable
as $$
begin
  return not exists (
    select from perdure.processes gone, perdure.processes witness
    where gone.id = process and witness.stopped
      and witness.lease_until between gone.lease_until - interval '1.5 s' and gone.lease_until + interval '1.5 s'
  );
end
$$;

-- Finds each instance by its key or id, and claims it unless it is finished or a live host has it.
-- Only a live host takes over from a dead one, or hosts whose leases ran out together would rob each other.
create function perdure.claim(owner uuid, batch json)
returns table (
  n int, id uuid, status perdure.status, claimed boolean, version int, revision int, wake_at float,
  suspended boolean, cancel_requested boolean, crashes smallint, state text
)
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
#variable_conflict use_column
begin
  -- A claim that a crash forgets merely fences its own commit, so it needs no flush.
  perform set_config('synchronous_commit', 'off', true);

  return query
  with wanted as materialized (
    select r.n, r.token, r.cached_id, r.cached_revision,
           coalesce(r.id, (
             select k.instance_id from perdure.keys k
             where k.value = r.value and k.service = r.service and k.name = r.name
           )) as id
    from json_to_recordset(batch)
      as r (n int, token uuid, id uuid, service text, name text, value text, cached_id uuid, cached_revision int)
  ), taken as (
    update perdure.instances i
    set claim = w.token, claimed_by = owner,
        crashes = i.crashes + case when i.claim is not null and perdure.has_crashed(i.claimed_by) then 1 else 0 end
    from wanted w, lateral (
      select free.ctid as address from perdure.instances free
      where free.id = w.id and free.status in ('active', 'idle', 'suspended')
        and (free.claim is null or (not perdure.is_alive(free.claimed_by) and perdure.is_alive(owner)))
      for update skip locked
    ) locked
    where i.ctid = locked.address
    returning w.n, i.id, i.status, true, i.version, i.revision, round(date_part('epoch', i.wake_at) * 1000),
              i.suspension is not null, i.cancel_requested, i.crashes,
              case when i.id = w.cached_id and i.revision = w.cached_revision then null else i.state end
  )
  select * from taken
  union all
  select w.n, i.id, i.status, false, null, null, null, null, null, null, null
  from wanted w, lateral (select i.id, i.status from perdure.instances i where i.id = w.id limit 1) i
  where w.n not in (select taken.n from taken);
end
$$;

-- Reserves each Idempotency-Key, or returns what holds it.
create function perdure.reserve(owner uuid, batch json)
returns table (id uuid, request_hash uuid, claim uuid, instance_id uuid, reply text)
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
#variable_conflict use_column
declare
  replays boolean := false;
begin
  for id, request_hash, claim, instance_id, reply in
    insert into perdure.answers as a (id, request_hash, claim, claimed_by)
    select distinct on (r.id) r.id, r.request_hash, r.token, owner
    from json_to_recordset(batch) as r (id uuid, request_hash uuid, token uuid)
    order by r.id
    on conflict (id) do update set (request_hash, claim, claimed_by) = (
      select case when abandoned then excluded.request_hash else a.request_hash end,
             case when abandoned then excluded.claim else a.claim end,
             case when abandoned then owner else a.claimed_by end
      from (select a.claim is not null and not perdure.is_alive(a.claimed_by) and perdure.is_alive(owner) as abandoned) reservation
    )
    returning a.id, a.request_hash, a.claim, a.instance_id, a.reply
  loop
    replays := replays or claim is null;
    return next;
  end loop;

  -- A restarted primary shows commits that its standby lacks. So an answer is replayed only
  -- behind a flushed write, which the update above is.
  if not replays then
    perform set_config('synchronous_commit', 'off', true);
  end if;
end
$$;
