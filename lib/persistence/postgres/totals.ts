import type { Sql } from '../../db/sql.ts';
import type { StatusCount } from '../store.ts';

const SUM = `
  select service, version, status, sum(delta)::int as count from perdure.status_deltas
  group by 1, 2, 3 having sum(delta) <> 0`;

const FOLD = `
  with folded as (
    delete from perdure.status_deltas
    where (service, version, status) in (
      select service, version, status from perdure.status_deltas group by 1, 2, 3 having count(*) > 1
    )
    returning *
  )
  insert into perdure.status_deltas (service, version, status, delta)
  select service, version, status, sum(delta) from folded group by 1, 2, 3 having sum(delta) <> 0`;

/** How many instances there are in each status, at a cost that does not grow with them. */
export function statusTotals(sql: Sql): Promise<StatusCount[]> {
  return sql<StatusCount>(SUM);
}

export async function foldStatusDeltas(sql: Sql): Promise<void> {
  await sql(FOLD);
}
