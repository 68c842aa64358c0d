import type { Sql } from '../../db/sql.ts';

/** In milliseconds since 1970. The farm goes by this clock, and not by a console's own. */
export async function databaseTime(sql: Sql): Promise<number> {
  const [row] = await sql<{ now: number }>('select floor(extract(epoch from clock_timestamp()) * 1000)::float as now');
  return Number(row?.now);
}
