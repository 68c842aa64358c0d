-- Finds each instance by its key, for a query. Its state is left out and withheld as in a claim.
create or replace function perdure.read_saves(batch json)
returns table (n int, id uuid, status perdure.status, version int, state text, withheld_bytes int)
language plpgsql stable
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
begin
  return query
  select r.n, i.id, i.status, i.version, s.state, s.withheld_bytes
  from json_to_recordset(batch) as r (n int, service text, name text, value text, cached_id uuid, cached_revision int, largest int),
  lateral (
    select found.id, found.status, found.version, found.state,
           found.id = r.cached_id and found.revision = r.cached_revision and found.claim is null as is_cached
    from perdure.instances found
    where found.id = (select k.instance_id from perdure.keys k where k.value = r.value and k.service = r.service and k.name = r.name)
    limit 1
  ) i
  left join lateral (select * from perdure.state_of(i.id, i.state, r.largest) where i.is_cached is not true offset 0) s on true;
end
$$;
