-- A process of 0.1.0 knows nothing of inboxes, children and tasks, and would write wrongly. If one is still running,
-- these names stop it.

-- A host's heartbeat fails, and then its /healthz.
alter table perdure.farm rename nudges to wake_ups;

-- Whatever a console changes commits with an audit entry.
alter table perdure.audit rename scope to target_scope;

-- Bulk commands, retention and shipping each lock their row first.
alter table perdure.duties rename name to duty;
