-- For an instance whose claim is ended by anything but a save, with its row locked. If interim saves have followed its last full
-- one, it puts their records in the outbox. It returns the revision that the instance is to have, which is then one higher.
create or replace function perdure.catch_up(own_id uuid, own_revision int) returns int
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  is_behind boolean;
  lines text;
begin
  select count(*) > 0, string_agg(records, e'\n' order by position) into is_behind, lines
  from perdure.state_changes where instance_id = own_id and revision = own_revision;

  if lines is not null then
    perform perdure.add_records(lines);
  end if;
  return own_revision + is_behind::int;
end
$$;
