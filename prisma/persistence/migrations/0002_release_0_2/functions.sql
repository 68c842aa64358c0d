-- Gives instances their keys. A key passes on from a finished instance, and from no other.
create or replace function perdure.add_keys(new_keys json) returns void
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  refused_key json;
begin
  with wanted as materialized (
    select * from json_to_recordset(new_keys) as k (instance_id uuid, value text, service text, name text)
  ), keyed as (
    insert into perdure.keys as k (instance_id, value, service, name)
    select * from wanted order by value collate "C", service collate "C", name collate "C"
    on conflict (value, service, name) do update set instance_id = excluded.instance_id
    where k.instance_id = excluded.instance_id or (
      select i.status not in ('active', 'idle', 'suspended') from perdure.instances i where i.id = k.instance_id
    )
    returning k.instance_id, k.value, k.service, k.name
  )
  select case when count(*) < (select count(*) from wanted) then (
    select to_json(refused) from (select * from wanted except select * from keyed limit 1) refused
  ) end
  into refused_key from keyed;

  if refused_key is not null then
    raise exception 'An unfinished instance has this key.' using errcode = 'PD001', detail = refused_key;
  end if;
end
$$;

-- Puts a batch's tracking entries in the outbox, as one row.
create or replace function perdure.add_records(lines text) returns void
language plpgsql
as $$
begin
  insert into perdure.outbox (entries) values (lines);
end
$$;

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

-- Finds each instance by its key or id, and claims it unless it is finished or a live host has it.
-- Only a live host takes over from a dead one, or hosts whose leases ran out together would rob each other.
-- A state that is larger than its claim allows is withheld, and only its size is returned. So is one that interim
-- saves have added to since its last full one, as this statement may have begun too early to see the last of them.
create or replace function perdure.claim_instances(owner uuid, batch json)
returns table (
  n int, id uuid, status perdure.status, claimed boolean, version int, revision int, wake_at float,
  suspended boolean, cancel_requested boolean, crashes smallint, state text, withheld_bytes int,
  parent_id uuid, parent_service text, arrivals int, first_waiting int
)
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
#variable_conflict use_column
begin
  -- A claim that a crash forgets merely fences its own commit, so it needs no flush.
  perform set_config('synchronous_commit', 'off', true);

  return query
  with wanted as materialized (
    select r.n, r.token, r.cached_id, r.cached_revision, r.largest,
           coalesce(r.id, (
             select k.instance_id from perdure.keys k
             where k.value = r.value and k.service = r.service and k.name = r.name
           )) as id
    from json_to_recordset(batch)
      as r (n int, token uuid, id uuid, service text, name text, value text, cached_id uuid, cached_revision int, largest int)
  ), taken as (
    update perdure.instances i
    set claim = w.token, claimed_by = owner,
        revision = case when i.claim is null then i.revision else perdure.catch_up(i.id, i.revision) end,
        crashes = i.crashes + case when i.claim is not null and perdure.has_crashed(i.claimed_by) then 1 else 0 end
    from wanted w, lateral (
      select free.ctid as address, free.revision from perdure.instances free
      where free.id = w.id and free.status in ('active', 'idle', 'suspended')
        and (free.claim is null or (not perdure.is_alive(free.claimed_by) and perdure.is_alive(owner)))
      for update skip locked
    ) locked
    where i.ctid = locked.address
    returning w.n, i.id, i.status, i.version, i.revision, i.wake_at, i.suspension is not null as suspended,
              i.cancel_requested, i.crashes, i.parent_id, i.arrivals, i.held,
              case when (i.id, i.revision) is distinct from (w.cached_id, w.cached_revision) then i.state end as whole,
              case when i.revision = locked.revision then w.largest else 0 end as largest
  )
  select t.n, t.id, t.status, true, t.version, t.revision, round(date_part('epoch', t.wake_at) * 1000),
         t.suspended, t.cancel_requested, t.crashes, s.state, s.withheld_bytes,
         t.parent_id, case when t.parent_id is not null then (select p.service from perdure.instances p where p.id = t.parent_id) end,
         t.arrivals, case when t.arrivals > 0 or t.held > 0 then (
           select min(e.position) from perdure.inbox e where e.instance_id = t.id and not e.is_set_aside
         ) end
  from taken t left join lateral (select * from perdure.state_of(t.id, t.whole, t.largest) where t.whole is not null offset 0) s on true
  union all
  select w.n, i.id, i.status, false, i.version, null, null, null, null, null, null, null, null, null, null, null
  from wanted w, lateral (select i.id, i.status, i.version from perdure.instances i where i.id = w.id limit 1) i
  where w.n not in (select taken.n from taken);
end
$$;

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

-- Puts messages in inboxes, and says for each whether it went in. Like a commit, it locks answers before instances.
create or replace function perdure.post(batch json, most_messages int) returns table (n int, result text)
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  posting record;
  recipient record;
begin
  perform from perdure.answers
  where id = any (array(select answer_id from json_to_recordset(batch) as p (answer_id uuid))) order by id for update;

  for posting in
    select * from json_to_recordset(batch)
      as p (n int, id uuid, at float, content text, most_bytes bigint, answer_id uuid, token uuid, records text)
    order by p.id, p.n
  loop
    select held + set_aside as messages into recipient from perdure.instances
    where id = posting.id and status in ('active', 'idle', 'suspended') for update;

    n := posting.n;
    result := case
      when not found then 'finished'
      when posting.answer_id is not null
        and not exists (select from perdure.answers where id = posting.answer_id and claim = posting.token) then 'lost'
      when recipient.messages >= most_messages or posting.most_bytes < octet_length(posting.content) + (
        select sum(octet_length(content)) from perdure.inbox where instance_id = posting.id and kind = 'message'
      ) then 'full'
      else 'posted' end;
    return next;
    continue when result <> 'posted';

    update perdure.answers set claim = null, claimed_by = null, instance_id = posting.id where id = posting.answer_id;
    perform perdure.add_to_inbox(
      json_build_array(json_build_object('id', posting.id, 'kind', 'message', 'at', posting.at, 'content', posting.content))
    );
    if posting.records is not null then
      perform perdure.add_records(posting.records);
    end if;
  end loop;
end
$$;

-- The entries that each query asks for. Those beyond its `most_bytes` come without their content.
create or replace function perdure.read_inboxes(batch json)
returns table (n int, "position" int, kind text, at float, "isEarly" boolean, bytes int, content text)
language plpgsql stable
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
#variable_conflict use_column
begin
  return query
  select q.n, e.*
  from json_to_recordset(batch) as q (n int, id uuid, after int, is_set_aside boolean, most int, most_bytes float),
  lateral (
    select position, kind, round(date_part('epoch', at) * 1000), is_early, octet_length(content),
           case when sum(octet_length(content)) over (order by position) <= q.most_bytes then content end
    from perdure.inbox
    where instance_id = q.id and position > q.after and is_set_aside = q.is_set_aside order by position limit q.most
  ) e;
end
$$;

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

-- Gives up the reservations and claims that these tokens still have. A suspension that was waiting
-- for the turn takes effect. Like a commit, it locks answers before instances, each in id order.
create or replace function perdure.release_claims(batch json) returns void
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  wanted record;
  held record;
begin
  for wanted in
    select * from json_to_recordset(batch) as r (token uuid, reservation uuid, "keepsStartId" boolean)
    where reservation is not null order by reservation
  loop
    -- A reservation with no owner is free to take, like one whose host has died.
    update perdure.answers set claim = gen_random_uuid(), claimed_by = null
    where wanted."keepsStartId" and id = wanted.reservation and claim = wanted.token;
    delete from perdure.answers where id = wanted.reservation and claim = wanted.token;
  end loop;

  for wanted in
    select r.token, r.suspension, coalesce(r.id, (
      select k.instance_id from perdure.keys k where k.value = r.value and k.service = r.service and k.name = r.name
    )) as id
    from json_to_recordset(batch) as r (token uuid, id uuid, service text, name text, value text, suspension jsonb)
    where r.id is not null or r.value is not null order by 3
  loop
    select service, version, status, server, coalesce(suspension, wanted.suspension) as suspension into held
    from perdure.instances where id = wanted.id and claim = wanted.token for update;
    continue when not found;

    update perdure.instances
    set claim = null, claimed_by = null, suspension = held.suspension, revision = perdure.catch_up(id, revision),
        status = case when held.suspension is null then status else 'suspended' end,
        updated_at = case when held.suspension is null or status = 'suspended' then updated_at else clock_timestamp() end,
        crashes = case when held.suspension is null then crashes else 0 end
    where id = wanted.id;

    if held.suspension is not null and held.status <> 'suspended' then
      insert into perdure.status_deltas (service, version, status, server, delta)
      values (held.service, held.version, held.status, held.server, -1),
             (held.service, held.version, 'suspended', held.server, 1);
      update perdure.limit_waits set is_suspended = true where instance_id = wanted.id;
    end if;
  end loop;
end
$$;

-- Reserves each Idempotency-Key, or returns what holds it. Until it is answered, `instance_id` is the id of the
-- instance that its first try was to start.
create or replace function perdure.reserve_keys(owner uuid, batch json)
returns table (id uuid, request_hash uuid, claim uuid, instance_id uuid, reply text)
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
#variable_conflict use_column
declare
  replays boolean := false;
begin
  for id, request_hash, claim, instance_id, reply in
    insert into perdure.answers as a (id, request_hash, claim, claimed_by, instance_id)
    select distinct on (r.id) r.id, r.request_hash, r.token, owner, r.start_id
    from json_to_recordset(batch) as r (id uuid, request_hash uuid, token uuid, start_id uuid)
    order by r.id
    on conflict (id) do update set (request_hash, claim, claimed_by, created_at, instance_id) = (
      select case when abandoned then excluded.request_hash else a.request_hash end,
             case when abandoned then excluded.claim else a.claim end,
             case when abandoned then owner else a.claimed_by end,
             case when abandoned then now() else a.created_at end,
             coalesce(a.instance_id, case when abandoned then excluded.instance_id end)
      from (select a.claim is not null and not perdure.is_alive(a.claimed_by) and perdure.is_alive(owner) as abandoned) reservation
    )
    returning a.id, a.request_hash, a.claim, a.instance_id, a.reply
  loop
    replays := replays or claim is null;
    return next;
  end loop;

  -- A restarted primary shows commits that its standby lacks. So an answer is replayed only
  -- behind a flushed write, which the update above is.
  if not replays then
    perform set_config('synchronous_commit', 'off', true);
  end if;
end
$$;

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

-- Closes and opens tasks. Whoever changes several tasks locks them in id order.
create or replace function perdure.save_tasks(batch json) returns void
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
  closing record;
  former text[];
begin
  for closing in
    select * from json_to_recordset(batch -> 'closed') as c (id uuid, at float, "answeredBy" text, answer text) order by id
  loop
    update perdure.tasks set closed_at = to_timestamp(closing.at / 1000), answered_by = closing."answeredBy", answer = closing.answer
    where id = closing.id returning assignees into former;
    delete from perdure.task_assignees where assignee = any (former) and id = closing.id;
  end loop;

  with opened as (
    insert into perdure.tasks (id, instance_id, due_at, service, activity, title, assignees, shows)
    select id, "instanceId", coalesce(to_timestamp("dueAt" / 1000), 'infinity'),
           (select service from perdure.instances i where i.id = "instanceId"), activity, title, assignees, shows
    from json_to_recordset(batch -> 'opened')
      as o (id uuid, "instanceId" uuid, "dueAt" float, activity text, title text, assignees text[], shows text)
    returning id, due_at, assignees
  )
  insert into perdure.task_assignees (id, due_at, assignee) select distinct id, due_at, unnest(assignees) from opened;
end
$$;

-- Replaces the limit waits of instances that have just been saved.
create or replace function perdure.set_limit_waits(batch json) returns void
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
begin
  delete from perdure.limit_waits where instance_id = any (array(select id from json_to_recordset(batch) as s (id uuid)));

  insert into perdure.limit_waits (instance_id, limit_name, since, count, service, version, is_suspended)
  select s.id, w."limit", to_timestamp(w.since / 1000), w.count, i.service, i.version, i.status = 'suspended'
  from json_to_recordset(batch) as s (id uuid, waits json),
       json_to_recordset(s.waits) as w ("limit" text, since float, count int),
       lateral (select service, version, status from perdure.instances where id = s.id limit 1) i;
end
$$;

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

-- An instance's state with its changes. If that has more than `largest` bytes it is withheld, and only its size is returned.
-- PostgreSQL makes it a part of the statement that calls it, so both read at the same moment.
create or replace function perdure.state_of(own_id uuid, whole text, largest int)
returns table (state text, withheld_bytes int)
language sql stable
as $$
  select case when bytes > largest then null
              when count = 0 then whole
              else whole || (select string_agg(e'\n' || content, '' order by position) from perdure.state_changes where instance_id = own_id)
         end,
         case when bytes > largest then bytes end
  from (
    select count(*), (octet_length(whole) + coalesce(sum(octet_length(content) + 1), 0))::int as bytes
    from perdure.state_changes where instance_id = own_id
  ) measured
$$;

-- Counts an instance's messages again. If it has ended, they are all set aside first, and all else in its inbox goes.
-- The caller has locked the instance.
create or replace function perdure.tidy_inbox(instance uuid) returns void
language plpgsql
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
begin
  if exists (select from perdure.instances where id = instance and status not in ('active', 'idle', 'suspended')) then
    delete from perdure.inbox where instance_id = instance and kind <> 'message';
    update perdure.inbox set is_set_aside = true where instance_id = instance and not is_set_aside;
  end if;

  update perdure.instances i set held = counted.held, set_aside = counted.set_aside
  from (
    select count(*) filter (where not is_set_aside) as held, count(*) filter (where is_set_aside) as set_aside
    from perdure.inbox where instance_id = instance and kind = 'message'
  ) counted
  where i.id = instance and (i.held, i.set_aside) <> (counted.held, counted.set_aside);
end
$$;

-- Each run of three characters in a text, as a number. An index is built on this, so its results must never change.
create or replace function perdure.trigrams(whole text) returns int[]
language plpgsql immutable parallel safe
as $$
declare
  runs int[] := '{}';
  run bigint := 0;
  count int := 0;
  letter text;
begin
  foreach letter in array string_to_array(whole, null) loop
    run := (run * 1024 + ascii(letter) % 1024) % 1073741824;
    count := count + 1;
    if count >= 3 then
      runs[count - 2] := run;
    end if;
  end loop;
  return runs;
end
$$;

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
