-- Does to each saved instance's inbox what its turn has done.
create or replace function perdure.change_inboxes(batch json) returns void
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  untidy uuid[];
begin
  -- An entry may be added and removed by the same save, so these are two statements.
  insert into perdure.inbox (instance_id, position, at, kind, is_early, content)
  select c.id, a.position, to_timestamp(a.at / 1000), a.kind, a."isEarly" is true, a.content
  from json_to_recordset(batch) as c (id uuid, added json),
       json_to_recordset(c.added) as a (position int, at float, kind text, "isEarly" boolean, content text);

  with changed as materialized (
    select c.id, json_array_length(c.added) > 0 as adds, e.*
    from json_to_recordset(batch) as c (id uuid, added json, removed int[], "setAside" int[])
    left join lateral (
      select ctid as address, kind, position = any (c.removed) as is_removed from perdure.inbox
      where instance_id = c.id and position = any (c.removed || c."setAside") offset 0
    ) e on true
  ), removed as (
    delete from perdure.inbox where ctid = any (array(select address from changed where is_removed))
  ), set_aside as (
    update perdure.inbox set is_set_aside = true where ctid = any (array(select address from changed where not is_removed))
  )
  select array_agg(distinct id) into untidy from changed where adds or kind = 'message';

  perform perdure.tidy_inbox(id) from unnest(untidy) as id;
end
$$;
