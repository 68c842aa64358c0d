-- Finds each instance by its key or id, and claims it unless it is finished or a live host has it.
-- Only a live host takes over from a dead one, or hosts whose leases ran out together would rob each other.
-- A state that is larger than its claim allows is withheld, and only its size is returned. So is one that interim
-- saves have added to since its last full one, as this statement may have begun too early to see the last of them.
create or replace function perdure.claim_instances(owner uuid, batch json)
returns table (
  n int, id uuid, status perdure.status, claimed boolean, version int, revision int, wake_at float,
  suspended boolean, cancel_requested boolean, crashes smallint, state text, withheld_bytes int,
  parent_id uuid, parent_service text, arrivals int, first_waiting int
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
    select r.n, r.token, r.cached_id, r.cached_revision, r.largest,
           coalesce(r.id, (
             select k.instance_id from perdure.keys k
             where k.value = r.value and k.service = r.service and k.name = r.name
           )) as id
    from json_to_recordset(batch)
      as r (n int, token uuid, id uuid, service text, name text, value text, cached_id uuid, cached_revision int, largest int)
  ), taken as (
    update perdure.instances i
    set claim = w.token, claimed_by = owner,
        revision = case when i.claim is null then i.revision else perdure.catch_up(i.id, i.revision) end,
        crashes = i.crashes + case when i.claim is not null and perdure.has_crashed(i.claimed_by) then 1 else 0 end
    from wanted w, lateral (
      select free.ctid as address, free.revision from perdure.instances free
      where free.id = w.id and free.status in ('active', 'idle', 'suspended')
        and (free.claim is null or (not perdure.is_alive(free.claimed_by) and perdure.is_alive(owner)))
      for update skip locked
    ) locked
    where i.ctid = locked.address
    returning w.n, i.id, i.status, i.version, i.revision, i.wake_at, i.suspension is not null as suspended,
              i.cancel_requested, i.crashes, i.parent_id, i.arrivals, i.held,
              case when (i.id, i.revision) is distinct from (w.cached_id, w.cached_revision) then i.state end as whole,
              case when i.revision = locked.revision then w.largest else 0 end as largest
  )
  select t.n, t.id, t.status, true, t.version, t.revision, round(date_part('epoch', t.wake_at) * 1000),
         t.suspended, t.cancel_requested, t.crashes, s.state, s.withheld_bytes,
         t.parent_id, case when t.parent_id is not null then (select p.service from perdure.instances p where p.id = t.parent_id) end,
         t.arrivals, case when t.arrivals > 0 or t.held > 0 then (
           select min(e.position) from perdure.inbox e where e.instance_id = t.id and not e.is_set_aside
         ) end
  from taken t left join lateral (select * from perdure.state_of(t.id, t.whole, t.largest) where t.whole is not null offset 0) s on true
  union all
  select w.n, i.id, i.status, false, i.version, null, null, null, null, null, null, null, null, null, null, null
  from wanted w, lateral (select i.id, i.status, i.version from perdure.instances i where i.id = w.id limit 1) i
  where w.n not in (select taken.n from taken);
end
$$;
