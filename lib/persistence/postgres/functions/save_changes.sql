-- For a batch of full saves: adds the changes of some, and drops all of those whose states are written whole.
create or replace function perdure.save_changes(batch json) returns void
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  losers json;
begin
  with wanted as materialized (
    select * from json_to_recordset(batch) as c (id uuid, token uuid, follows int, position int, text text)
  ), dropped as (
    delete from perdure.state_changes where instance_id = any (array(select id from wanted where text is null))
  ), added as (
    insert into perdure.state_changes (instance_id, position, content)
    select id, position, text from wanted where text is not null
  )
  select json_agg(token) into losers from wanted w
  where follows is not null and not exists (select from perdure.state_changes where instance_id = w.id and position = w.follows offset 0);

  if losers is not null then
    raise exception 'A change has gone.' using errcode = 'PD002', detail = losers;
  end if;
end
$$;
