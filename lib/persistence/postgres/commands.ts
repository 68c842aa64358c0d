import { type Sql, storableJson } from '../../db/sql.ts';
import { type Command, type CommandResult, commandOfParent, ruleOn } from '../contract/commands.ts';
import { reportArrival } from '../contract/inbox.ts';
import { isFinished } from '../contract/instance.ts';
import { lockFamilies } from './families.ts';
import { addToInboxes, tidyInboxes } from './inbox.ts';
import { SUMMARY_COLUMNS, type SummaryRow, summaryOf, timestamp } from './rows.ts';
import { withdrawTasks } from './tasks.ts';
import { deleteTerms } from './terms/writing.ts';

const LOCK = `
  select ${SUMMARY_COLUMNS}, i.claim is not null and perdure.is_alive(i.claimed_by) as is_claimed
  from perdure.instances i where i.id = any ($1::uuid[]) order by i.id for update`;

const CHANGE = `
  with changed as (
    update perdure.instances i
    set status = c.status, suspension = c.suspension, cancel_requested = c.cancel_requested, wake_at = c.wake_at,
        reason = c.reason, updated_at = clock_timestamp(),
        claim = case when not c.revokes_claim then i.claim end,
        claimed_by = case when not c.revokes_claim then i.claimed_by end,
        revision = greatest(
          i.revision + c.ends::int,
          case when c.revokes_claim and i.claim is not null then perdure.catch_up(i.id, i.revision) end
        ),
        waiting = case when c.ends then '{}' else i.waiting end
    from json_to_recordset($1::json) as c (
      id uuid, was perdure.status, status perdure.status, suspension jsonb, cancel_requested boolean, wake_at timestamptz,
      reason text, revokes_claim boolean, ends boolean
    )
    where i.id = c.id and i.id = any ($2::uuid[])
    returning i.id, i.service, i.version, i.status, i.server, c.was, c.ends
  ), unqueued as (
    delete from perdure.limit_waits where instance_id = any (array(select id from changed where ends))
  ), held_back as (
    update perdure.limit_waits w set is_suspended = c.status = 'suspended'
    from changed c where w.instance_id = c.id and w.instance_id = any ($2::uuid[]) and not c.ends
  ), woken as (
    update perdure.farm set wake_ups = (wake_ups + 1) % 1000000000 where exists (select from changed where status = 'active')
  )
  insert into perdure.status_deltas (service, version, status, server, delta)
  select service, version, d.status, server, sum(d.delta)
  from changed c, lateral (values (c.was, -1), (c.status, 1)) as d (status, delta)
  group by 1, 2, 3, 4 having sum(d.delta) <> 0`;

const DELETE_FINISHED = `
  with deleted as (
    delete from perdure.instances where id = any ($1::uuid[]) and status not in ('active', 'idle', 'suspended')
    returning id, service, version, status
  ), unkeyed as (
    delete from perdure.keys where instance_id = any (array(select id from deleted))
  ), unchanged as (
    delete from perdure.state_changes where instance_id = any (array(select id from deleted))
  ), emptied as (
    delete from perdure.inbox where instance_id = any (array(select id from deleted))
  ), untasked as (
    delete from perdure.tasks where instance_id = any (array(select id from deleted))
  ), noted as (
    update perdure.schedule_runs r set outcome = d.status
    from deleted d where r.instance_id = d.id and r.instance_id = any ($1::uuid[]) and r.outcome = 'started'
  ), counted as (
    insert into perdure.status_deltas (service, version, status, delta)
    select service, version, status, -count(*) from deleted group by 1, 2, 3
  )
  select id from deleted`;

// The keys stay, or a caller's retry would act again.
const ERASE_REPLIES = `
  update perdure.answers a set reply = null
  where instance_id = any ($1::uuid[]) and not exists (select from perdure.instances where id = a.instance_id)`;

/** To be called inside a transaction, which holds the instances' locks until it ends. */
export async function commandInstances(sql: Sql, ids: readonly string[], command: Command): Promise<CommandResult[]> {
  if (command.name !== 'terminate') return applyCommand(sql, ids, command);

  const descendants = await lockFamilies(sql, ids);
  const named = await applyCommand(sql, ids, command);
  const below =
    descendants.length > 0 ? await applyCommand(sql, descendants, commandOfParent('terminate', command.at)) : [];
  const results = [...named, ...below.map((result): CommandResult => ({ ...result, isDescendant: true }))];

  const ended = results.flatMap(({ instance, ruling }) => (ruling.outcome === 'changed' ? instance : []));
  await withdrawTasks(
    sql,
    ended.map(({ id }) => id),
    command.at,
  );
  await tidyInboxes(
    sql,
    ended.flatMap(({ id, arrivals, held }) => (arrivals + held > 0 ? id : [])),
  );
  await addToInboxes(
    sql,
    ended.flatMap(({ id: childId, parentId: id }) =>
      id ? { id, ...reportArrival({ childId, ending: 'terminated' }, command.at) } : [],
    ),
  );
  return results;
}

async function applyCommand(sql: Sql, ids: readonly string[], command: Command): Promise<CommandResult[]> {
  const rows = await sql<SummaryRow & { is_claimed: boolean }>(LOCK, [ids]);
  const results = rows.map((row): CommandResult => {
    const instance = summaryOf(row);
    return { instance, ruling: ruleOn(command, instance, row.is_claimed) };
  });

  const changes = results.flatMap(({ instance, ruling }) => {
    if (ruling.outcome !== 'changed') return [];
    const { status, suspension, cancelRequested, wakeAt, reason } = ruling.control;
    return {
      ...{ id: instance.id, was: instance.status, status, suspension, reason },
      cancel_requested: cancelRequested,
      wake_at: timestamp(wakeAt),
      revokes_claim: ruling.revokesClaim,
      ends: isFinished(status),
    };
  });
  if (changes.length > 0) await sql(CHANGE, [JSON.stringify(storableJson(changes)), ids]);

  const deleted = results.filter(({ ruling }) => ruling.outcome === 'deleted').map(({ instance }) => instance.id);
  if (deleted.length > 0) await deleteFinished(sql, deleted);
  if (command.erasesReplies) await sql(ERASE_REPLIES, [ids]);
  return results;
}

/** To be called inside a transaction. */
export async function deleteFinished(sql: Sql, ids: readonly string[]): Promise<void> {
  await deleteTerms(sql, await sql<{ id: string }>(DELETE_FINISHED, [ids]));
}
