insert into perdure.farm default values;

-- Names and keys are compared as bytes, which is faster and the same under every locale.
alter table perdure.instances alter service type text collate "C";
alter table perdure.keys
  alter value type text collate "C",
  alter service type text collate "C",
  alter name type text collate "C";

-- Instances that start together are often called together. With room on their page for the row version
-- that each claim writes, a claim touches no index.
alter table perdure.instances set (fillfactor = 50);

-- An outbox row lives for a moment, so compressing it, or moving it out of its page, would be wasted work.
alter table perdure.outbox set (toast_tuple_target = 8160);
alter table perdure.outbox alter entries set storage external;

-- Promise 7: a backlog of tracking records raises an alert.
insert into perdure.alert_rules (id, scope, kind, threshold) values (gen_random_uuid(), 'farm', 'tracking-backlog', 60);
