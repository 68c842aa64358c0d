import { VALUE_TYPES } from '../../../db/comparison.ts';
import type { Sql } from '../../../db/sql.ts';
import { WRITE_SEARCH_TEXTS } from './search-texts.ts';
import { COUNTED_FIELDS, prefixOf, TERM_TYPES, termOf } from './term.ts';

const INSTANCES_PER_CHUNK = 2000;

const VARIABLE_TERMS = TERM_TYPES.map(
  (type) => `
    select '${prefixOf(type)}' || key, ${termOf(type, 'typed')}
    from (select key, ${VALUE_TYPES[type].read('value')} as typed from jsonb_each(i.promoted) offset 0) v where typed is not null`,
);

const COLUMNS = 'instance_id, status, version, service, field, number, text';

/** Ends a statement, in which `changes` are the terms that have come or gone, each with its `delta`. */
const COUNT_CHANGES = `
  insert into perdure.term_counts as c (field, service, version, status, text, count)
  select field, service, version, status, text, sum(delta) from changes where field = any ('{${COUNTED_FIELDS}}') group by 1, 2, 3, 4, 5
  on conflict (field, service, version, status, text) do update set count = c.count + excluded.count`;

// Where an instance's terms are still right, they are not touched.
const REWRITE = `
  with chunk as materialized (
    select id, service, version, status, server, wake_at, waiting, suspension, promoted from perdure.instances
    where updated_at >= $1 and updated_at < $2
  ), fresh (${COLUMNS}) as materialized (
    select i.id, i.status, i.version, i.service, t.* from chunk i, lateral (
      select 'server' collate "C", ${termOf('text', 'i.server')}
      union all select 'short-id', 0, right(i.id::text, 12)
      union all select 'due', ${termOf('time', 'i.wake_at')} where i.wake_at is not null
      union all select 'cause', 0, i.suspension ->> 'cause' where i.suspension ->> 'cause' is not null
      union all select distinct 'activity', ${termOf('text', 'name')} from unnest(i.waiting) as name
      union all ${VARIABLE_TERMS.join(' union all ')}
    ) t
  ), changes as materialized (
    select *, case when address is null then 1 else -1 end as delta
    from (select *, true as is_fresh from fresh) f full join (
      select t.* from chunk, lateral (select ctid as address, * from perdure.terms where instance_id = chunk.id offset 0) t
    ) stored using (${COLUMNS})
    where address is null or is_fresh is null
  ), gone as (
    delete from perdure.terms where ctid = any (array(select address from changes where delta < 0))
  ), added as (
    insert into perdure.terms (${COLUMNS}) select ${COLUMNS} from changes where delta > 0
  ) ${COUNT_CHANGES}`;

const DELETE = `
  with changes as (
    delete from perdure.terms where instance_id = any ($1::uuid[]) returning *, -1 as delta
  ), texts as (
    delete from perdure.search_texts where instance_id = any ($1::uuid[])
  ) ${COUNT_CHANGES}`;

const END_OF_CHUNK = `
  select least($2::timestamptz, (
    select updated_at + interval '1 ms' from perdure.instances where updated_at >= $1 order by updated_at offset ${INSTANCES_PER_CHUNK} limit 1
  )) as until`;

/**
 * Brings the terms of the next few instances up to date, in the order of their updates, and resolves to whether there are
 * more. No update with a time before `settled` may still be uncommitted. To be called inside a transaction.
 */
export async function writeTerms(sql: Sql, settled: Date): Promise<boolean> {
  const [{ from } = { from: settled }] = await sql<{ from: Date }>(
    `select coalesce(terms_until, 'epoch') as "from" from perdure.term_progress for update`,
  );
  if (from >= settled) return false;

  const [{ until } = { until: from }] = await sql<{ until: Date }>(END_OF_CHUNK, [from, settled]);
  await sql(REWRITE, [from, until]);
  await sql(WRITE_SEARCH_TEXTS, [from, until]);
  await sql('delete from perdure.term_counts where count = 0');
  await sql('update perdure.term_progress set terms_until = $1', [until]);
  return until < settled;
}

/** For instances that this transaction has deleted. The lock keeps a writer that still sees them from putting any back. */
export async function deleteTerms(sql: Sql, instances: readonly { id: string }[]): Promise<void> {
  await sql('select from perdure.term_progress for update');
  await sql(DELETE, [instances.map(({ id }) => id)]);
}

export async function hasTerms(sql: Sql): Promise<boolean> {
  return (await sql('select from perdure.term_progress where terms_until is not null')).length > 0;
}
