-- Saves a batch of turns: all of them, or none. It returns those that were asked to suspend or cancel, or have unread
-- arrivals. Answers and saves come in id order, which is the order that they are locked in everywhere. So where the
-- batch's effects will change other instances, `locked` names those and its own.
--
-- Rows are found under a lock and then changed by their address. That is planned well at any size, whereas
-- a join that was planned on a nearly empty table reads all of it for as long as the plan is kept.
-- The address of a row that changed while we waited for its lock is too new for the statement to see.
-- The batch then fails as it does for a lost fence, but names no loser, and is sent again.
create or replace function perdure.commit_saves(owner uuid, server_name text, answers json, saves json, locked uuid[])
returns json
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  is_whole boolean;
  losers json;
  asked json;
  ended_unread uuid[];
begin
  if answers is not null then
    with fenced as materialized (
      select a.*, reserved.address
      from json_to_recordset(answers) as a (id uuid, token uuid, instance_id uuid, reply text)
      left join lateral (
        select ctid as address from perdure.answers where id = a.id and claim = a.token for update
      ) reserved on true
    ), answered as (
      update perdure.answers a set claim = null, claimed_by = null, instance_id = f.instance_id, reply = f.reply
      from fenced f where a.ctid = f.address
      returning 1
    )
    select count(*) = (select count(*) from answered), json_agg(token) filter (where address is null)
    into is_whole, losers from fenced;

    if not is_whole then
      raise exception 'A reservation has changed.' using errcode = 'PD002', detail = coalesce(losers, '[]');
    end if;
  end if;

  if locked is not null then
    perform from perdure.instances where id = any (locked) order by id for update;
  end if;

  with fenced as materialized (
    select s.*, was.address, was.status as was_status, was.version as was_version, was.server as was_server,
           flags.finished, flags.cancel_unseen, flags.unread, was.arrivals, hold.suspension as next_suspension,
           case when s.keeps_claim then s.token end as next_claim,
           case when s.keeps_claim then owner end as next_owner,
           least(to_timestamp(s.wake_at / 1000), case when flags.cancel_unseen or flags.unread and not flags.finished then now() end) as next_wake_at,
           case when flags.finished then s.status
                when hold.suspension is not null and s.keeps_claim is not true then 'suspended'
                when flags.cancel_unseen or flags.unread then 'active'
                else s.status end as next_status
    from json_to_recordset(saves) as s (
      id uuid, token uuid, revision int, service text, version int, status perdure.status, keeps_claim boolean,
      cancelling boolean, created_at float, wake_at float, waiting text[], read_to int, crashes smallint,
      title text, promoted jsonb, suspension jsonb, reason text, state text
    )
    left join lateral (
      select i.ctid as address, i.status, i.version, i.server, i.suspension, i.cancel_requested, i.arrivals
      from perdure.instances i
      where s.revision > 0 and i.id = s.id and i.claim = s.token and i.revision = s.revision
      for update
    ) was on true
    cross join lateral (
      select s.status not in ('active', 'idle') as finished,
             s.status in ('active', 'idle') and s.cancelling is not true and was.cancel_requested is true as cancel_unseen,
             coalesce(was.arrivals, 0) > coalesce(s.read_to, 0) as unread
    ) flags
    cross join lateral (
      -- A turn that finishes the instance wins over a suspend, and a cancel wins over a fault, as in save-rules.ts.
      select case when flags.finished then null
                  when flags.cancel_unseen then was.suspension
                  else coalesce(was.suspension, s.suspension) end as suspension
    ) hold
  ), created as (
    insert into perdure.instances (
      id, claim, claimed_by, created_at, updated_at, wake_at, status, version, revision, held,
      service, server, waiting, title, promoted, suspension, reason, state
    )
    select id, next_claim, next_owner, to_timestamp(created_at / 1000), clock_timestamp(), next_wake_at, next_status, version, 1, 0,
           service, server_name, waiting, title, promoted, next_suspension, reason, state
    from fenced where revision = 0
  ), changed as (
    update perdure.instances i
    set claim = f.next_claim, claimed_by = f.next_owner, updated_at = clock_timestamp(), wake_at = f.next_wake_at,
        status = f.next_status, version = f.version, revision = f.revision + 1,
        crashes = coalesce(f.crashes, 0), cancel_requested = f.cancel_unseen, server = server_name, waiting = f.waiting,
        title = coalesce(f.title, i.title), promoted = f.promoted, suspension = f.next_suspension, state = coalesce(f.state, i.state),
        reason = case when f.next_status <> 'completed' then coalesce(f.reason, i.reason) end
    from fenced f where f.revision > 0 and i.ctid = f.address
    returning 1
  ), counted as (
    insert into perdure.status_deltas (service, version, status, server, delta)
    select f.service, d.version, d.status, d.server, sum(d.delta)
    from fenced f, lateral (
      values (f.was_version, f.was_status, f.was_server, -1), (f.version, f.next_status, server_name, 1)
    ) as d (version, status, server, delta)
    where d.status is not null group by 1, 2, 3, 4 having sum(d.delta) <> 0
  )
  select count(*) filter (where revision > 0) = (select count(*) from changed),
         json_agg(token) filter (where revision > 0 and address is null),
         json_agg(json_build_array(token, next_suspension is not null, cancel_unseen, case when unread then arrivals end))
           filter (where next_suspension is not null or cancel_unseen or unread),
         array_agg(id) filter (where finished and unread)
  into is_whole, losers, asked, ended_unread from fenced;

  if not is_whole then
    raise exception 'A claim has changed.' using errcode = 'PD002', detail = coalesce(losers, '[]');
  end if;

  if ended_unread is not null then
    perform perdure.tidy_inbox(id) from unnest(ended_unread) as id;
  end if;
  return asked;
end
$$;
