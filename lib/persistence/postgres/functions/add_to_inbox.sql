-- Gives each arrival the next position in its instance's inbox, and makes that instance due. A finished one gets nothing.
create or replace function perdure.add_to_inbox(batch json) returns void
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  recipient record;
  was record;
begin
  for recipient in
    select (entry ->> 'id')::uuid as id, json_agg(entry order by n) as entries, count(*) as count,
           count(*) filter (where entry ->> 'kind' = 'message') as messages, min((entry ->> 'at')::float) as at
    from json_array_elements(batch) with ordinality as a (entry, n) group by 1 order by 1
  loop
    select service, version, status, server, arrivals into was from perdure.instances
    where id = recipient.id and status in ('active', 'idle', 'suspended') for update;
    continue when not found;

    insert into perdure.inbox (instance_id, position, at, kind, is_early, content)
    select recipient.id, was.arrivals + n, to_timestamp(at / 1000), kind, "isEarly" is true, content
    from rows from (json_to_recordset(recipient.entries) as (at float, kind text, "isEarly" boolean, content text))
      with ordinality as e (at, kind, "isEarly", content, n);

    update perdure.instances
    set arrivals = arrivals + recipient.count, held = held + recipient.messages,
        wake_at = least(wake_at, to_timestamp(recipient.at / 1000)),
        status = case when status = 'idle' then 'active' else status end,
        updated_at = case when status = 'idle' or wake_at is null or wake_at > to_timestamp(recipient.at / 1000)
                          then clock_timestamp() else updated_at end
    where id = recipient.id;

    if was.status = 'idle' then
      insert into perdure.status_deltas (service, version, status, server, delta)
      values (was.service, was.version, 'idle', was.server, -1), (was.service, was.version, 'active', was.server, 1);
    end if;
  end loop;
end
$$;
