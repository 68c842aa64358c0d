-- Creates children or scheduled instances, each with the message that will start it in its inbox. Version 0 lets any host of its service run it.
create or replace function perdure.start_instances(batch json) returns void
language plpgsql
as $$
begin
  with wanted as materialized (
    select * from json_to_recordset(batch)
      as c (id uuid, parent_id uuid, service text, server text, state text, created_at float, at float, content text)
  ), created as (
    insert into perdure.instances (
      id, parent_id, created_at, updated_at, wake_at, status, version, revision, held, arrivals, service, server, waiting, state
    )
    select id, parent_id, to_timestamp(created_at / 1000), clock_timestamp(), to_timestamp(at / 1000), 'active', 0, 1, 0, 1, service,
           coalesce(server, (select p.server from perdure.instances p where p.id = wanted.parent_id)), '{}', state
    from wanted
    returning service, server
  ), posted as (
    insert into perdure.inbox (instance_id, position, at, kind, content)
    select id, 1, to_timestamp(at / 1000), 'start', content from wanted
  )
  insert into perdure.status_deltas (service, version, status, server, delta)
  select service, 0, 'active', server, count(*) from created group by service, server;
end
$$;
