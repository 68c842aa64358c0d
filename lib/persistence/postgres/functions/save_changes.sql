-- For a batch of full saves: adds the changes of some, and drops all of those whose states are written whole.
create or replace function perdure.save_changes(batch json) returns void
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
begin
  with wanted as materialized (
    select * from json_to_recordset(batch) as c (id uuid, position int, text text)
  ), dropped as (
    delete from perdure.state_changes where instance_id = any (array(select id from wanted where text is null))
  )
  insert into perdure.state_changes (instance_id, position, content)
  select id, position, text from wanted where text is not null;
end
$$;
