import { firstIdAt } from '../../db/ids.ts';
import type { Sql } from '../../db/sql.ts';
import type { Status } from '../instance.ts';

// What ended before a time also began before it, which the index can tell.
const SELECT_FINISHED = `
  select id from perdure.instances
  where service = any ($1::text[]) and status in ('completed', 'cancelled', 'terminated') and id < $2::uuid and updated_at < $3
  order by service, status, id limit $4 for update skip locked`;

/** Locks them until the transaction ends. */
export async function finishedBefore(
  sql: Sql,
  services: readonly string[],
  before: Date,
  limit: number,
): Promise<string[]> {
  const rows = await sql<{ id: string }>(SELECT_FINISHED, [services, firstIdAt(before), before, limit]);
  return rows.map(({ id }) => id);
}

export async function statusesOf(sql: Sql, ids: readonly string[]): Promise<Map<string, Status>> {
  const rows = await sql<{ id: string; status: Status }>(
    'select id, status from perdure.instances where id = any ($1::uuid[])',
    [ids],
  );
  return new Map(rows.map(({ id, status }) => [id, status]));
}

/** The replies that were kept for retries of an instance's calls hold its data too. */
export async function deleteAnswersOf(sql: Sql, instanceId: string): Promise<void> {
  await sql('delete from perdure.answers where instance_id = $1::uuid', [instanceId]);
}
