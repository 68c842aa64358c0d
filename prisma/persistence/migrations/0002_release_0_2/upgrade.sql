-- The audit log knows who made each token and key.
update perdure.tokens t set created_by = a.actor
from perdure.audit a where a.action = 'token.create' and a.after ->> 'id' = t.id::text;

update perdure.application_keys k set created_by = a.actor
from perdure.audit a where a.action = 'key.create' and a.after ->> 'id' = k.id::text;

-- A token that a token made belongs to whoever stands at the start of that chain. Only a person's name has no colon.
-- If that person has been deleted, the token ends now.
with recursive made as (
  select a.id as entry, a.at, a.actor, a.target as name, a.after ->> 'id' as token from perdure.audit a where a.action = 'token.create'
), chain as (
  select token, entry, at, actor from made
  union all
  select c.token, parent.entry, parent.at, parent.actor from chain c, lateral (
    select * from made m where 'token:' || m.name = c.actor and m.entry < c.entry order by m.entry desc limit 1
  ) parent
), owners as (
  select c.token, u.id as owner_id from chain c left join perdure.users u on u.name = c.actor and u.created_at <= c.at
  where c.actor not like '%:%'
)
update perdure.tokens t
set owner_id = o.owner_id, expires_at = case when o.owner_id is null then least(t.expires_at, now()) else t.expires_at end
from owners o where o.token = t.id::text;

-- Each token has a name of its own. The oldest keeps the one that it shared.
update perdure.tokens t set name = t.name || '-' || left(t.id::text, 8)
where exists (select from perdure.tokens older where older.name = t.name and (older.created_at, older.id) < (t.created_at, t.id));

-- In 0.1.0 a provider's user got roles only from their groups. Unmarked, those would stay after the user had left the group.
update perdure.grants g set from_groups = true from perdure.users u where u.id = g.user_id and u.subject is not null;

-- The audit log knows when each of them last signed in, which their tokens now depend on.
update perdure.users u set signed_in_at = latest.at
from (select actor, max(at) as at from perdure.audit where action = 'sign-in' group by actor) latest
where latest.actor = u.name and u.subject is not null;

-- A password link stays good unless its user's password has changed since, or they were disabled.
update perdure.setup_links l set generation = u.generation from perdure.users u
where u.id = l.user_id and not exists (
  select from perdure.audit a
  where a.target = u.name and a.action in ('user.password', 'user.disable') and a.at > l.expires_at - interval '1 day'
);

-- Durations get the spellings that they are now stored in: a month is 43,830 minutes, and a retention says "min".
with lengths as (
  select scope, name, temporary, part[1]::numeric * case part[2] when 'h' then 60 else 1 end as minutes, part[2] as unit
  from perdure.settings, regexp_match(value #>> '{}', '^([0-9]+)([mh])$') as part where part is not null
), spelled as (
  select scope, name, temporary, case
    when minutes = 525960 then '1 year'
    when minutes % 525960 = 0 then div(minutes, 525960) || ' years'
    when minutes = 43830 then '1 month'
    when minutes % 43830 = 0 then div(minutes, 43830) || ' months'
    when unit = 'm' and name in ('keepCompleted', 'keepTracking') then minutes || ' min'
  end as text from lengths
)
update perdure.settings s set value = to_jsonb(n.text)
from spelled n where (s.scope, s.name, s.temporary) = (n.scope, n.name, n.temporary) and n.text is not null;

-- Without these a host of 0.1.0 can change no instance. What it still has claimed is free at once, and counts no crash.
drop function perdure.reserve, perdure.claim, perdure.commit, perdure.release;
update perdure.processes set lease_until = now(), stopped = true where lease_until > now();

-- The states of 0.1.0 do not name their shape. It is the one that was last published.
insert into perdure.shapes (service, version, id, content)
select service, version, '0.1.0', json_build_object('outline', outline)::text from perdure.service_versions;

-- Those who are disabled already have left, should a task name them.
insert into perdure.known_assignees select 'user:' || name from perdure.users where disabled;

-- Until its next save gives it a title, an instance goes by a key.
update perdure.instances i
set title = (select left(k.value, 200) from perdure.keys k where k.instance_id = i.id order by k.name limit 1)
where i.status in ('active', 'idle', 'suspended');

insert into perdure.term_progress default values;

alter table perdure.terms
  alter field type text collate "C",
  alter text type text collate "C",
  alter service type text collate "C";

alter table perdure.term_counts
  alter field type text collate "C",
  alter text type text collate "C",
  alter service type text collate "C";

create index search_texts_by_trigram on perdure.search_texts using gin (perdure.trigrams(text));
