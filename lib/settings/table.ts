import type { Sql } from '../db/sql.ts';
import { type Assignment, Inheritance } from './inheritance.ts';
import { isSettingName } from './schema.ts';

const SELECT_IN_FORCE = `
  select scope, name, value, until from perdure.settings where until is null or until > now()`;

const RAISE_REVISION = 'update perdure.farm set revision = revision + 1';

const DELETE_ENDED = `
  with ended as (delete from perdure.settings where until <= now() returning 1)
  ${RAISE_REVISION} where exists (select from ended)`;

export async function readSettings(sql: Sql): Promise<Inheritance> {
  const assignments = await sql<Assignment>(SELECT_IN_FORCE);
  // During a rolling upgrade a newer console may have set what this process does not know.
  return new Inheritance(assignments.filter(({ name }) => isSettingName(name)));
}

/** Makes every host read the settings and the application keys again at its next heartbeat. */
export async function announceChange(sql: Sql): Promise<void> {
  await sql(RAISE_REVISION);
}

export async function endTemporarySettings(sql: Sql): Promise<void> {
  await sql(DELETE_ENDED);
}
