-- Changes a schedule, its runs and the instances that they start: all of it, or nothing if its revision has moved on.
-- A revision is drawn at random. A count would come round again after a failover had undone commits that a host has read.
create or replace function perdure.write_schedule(
  own_service text, own_name text, was int, new_state json, runs json, instances json, runs_kept int
) returns boolean
language plpgsql
as $$
declare
  next_revision int := 1 + floor(random() * 2e9);
begin
  insert into perdure.schedules as s (service, name, revision, state) values (own_service, own_name, next_revision, new_state)
  on conflict (service, name) do update set revision = next_revision, state = new_state where s.revision = was;
  if not found then
    return false;
  end if;

  insert into perdure.schedule_runs (id, service, name, cause, outcome, due_at, last_due_at, count, instance_id, asked_by, error)
  select id, own_service, own_name, cause, outcome, to_timestamp("dueAt" / 1000),
         to_timestamp((stretch ->> 'lastDueAt')::float / 1000), (stretch ->> 'count')::int, "instanceId", "by", error
  from json_to_recordset(runs)
    as r (id uuid, cause text, outcome text, "dueAt" float, stretch json, "instanceId" uuid, "by" text, error text)
  on conflict (id) do update set (outcome, instance_id, error) = (excluded.outcome, excluded.instance_id, excluded.error);

  if instances is not null then
    perform perdure.start_instances(instances);
  end if;

  -- Finding the oldest takes a while, so it is done only after one write in a hundred.
  if was % 100 = 99 then
    delete from perdure.schedule_runs where id = any (array(
      select id from perdure.schedule_runs
      where service = own_service and name = own_name and outcome <> 'waiting' order by id desc offset runs_kept
    ));
  end if;
  return true;
end
$$;
