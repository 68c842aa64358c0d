-- Commits a batch of interim saves. Each is a line with an id, a token, a revision, the position that it follows, its own, its
-- change and its records. The instances' rows stay as they are, and are only locked, in id order, to check their claims.
-- It returns the saves that are lost, or have anything to hear of.
create or replace function perdure.append_changes(batch text) returns json
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  asked json;
begin
  with fenced as materialized (
    select s.field, was.*
    from (select string_to_array(string_to_table(batch, e'\n'), e'\x1f', '') as field) s
    left join lateral (
      select i.id, i.revision, i.suspension is not null as suspended, i.cancel_requested, i.arrivals
      from perdure.instances i
      where i.id = s.field[1]::uuid and i.claim = s.field[2]::uuid and i.revision = s.field[3]::int and (s.field[4] is null or exists (
        select from perdure.state_changes where instance_id = i.id and position = s.field[4]::int offset 0
      ))
      for no key update
    ) was on true
  ), appended as (
    insert into perdure.state_changes (instance_id, revision, position, content, records)
    select id, revision, field[5]::int, field[6], field[7] from fenced where id is not null
  )
  select json_agg(json_build_array(field[2], suspended, cancel_requested, arrivals)) into asked
  from fenced where id is null or suspended or cancel_requested or arrivals > 0;
  return asked;
end
$$;
