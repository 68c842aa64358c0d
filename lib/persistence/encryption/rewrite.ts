// Brings every stored text to the current key, while the farm runs, so that the other keys can go.
import { FLUSH_AT_COMMIT } from '../../db/session-settings.ts';
import type { Sql } from '../../db/sql.ts';
import { adoptKeys, runningServers } from './farm-keys.ts';
import { isSealed, type Keyring, prefixOf } from './keyring.ts';

const MOST_ROWS = 500;
const MOST_BYTES = 8 * 1024 * 1024;

/** Where texts are kept. `position` tells apart the rows of one owner. */
const COLUMNS = [
  { table: 'instances', owner: 'id', position: '0', text: 'state' },
  { table: 'state_changes', owner: 'instance_id', position: 'position', text: 'content' },
  { table: 'inbox', owner: 'instance_id', position: 'position', text: 'content' },
  { table: 'answers', owner: 'id', position: '0', text: 'reply' },
] as const;

type Column = (typeof COLUMNS)[number];

interface Row {
  readonly owner: string;
  readonly position: number;
  readonly text: string;
  readonly hash: string;
}

export interface Rewritten {
  /** One that was locked, and so had to be tried again, counts twice. */
  rewritten: number;
  /** The owners of the texts that have been tampered with. Those are left as they are. */
  readonly damaged: Set<string>;
}

/** By the id of the key, or `null` for those in clear. */
export function countByKey(sql: Sql): Promise<{ id: string | null; count: number }[]> {
  const ids = COLUMNS.map(
    ({ table, text }) =>
      `select substring(left(${text}, 20) from '^${prefixOf(undefined)}(\\w+)') as id from perdure.${table} where ${text} is not null`,
  );
  return sql(`select id, count(*)::int from (${ids.join(' union all ')}) texts group by id order by id`);
}

/** With no current key it decrypts them. */
export async function rewriteAll(sql: Sql, keyring: Keyring): Promise<Rewritten> {
  await adoptKeys(sql, keyring);
  const assertAllWriteAlike = async (): Promise<void> => {
    const others = await runningServers(sql, ({ report }) => report.keys?.current !== keyring.currentId);
    if (others)
      throw new Error(`The host on ${others} has another PERDURE_ENCRYPTION_KEY. Restart it with this one first.`);
  };

  const result: Rewritten = { rewritten: 0, damaged: new Set() };
  // An operator may move a message to a place that a pass has left behind, so it ends with a pass that finds nothing.
  for (let before = -1; before !== result.rewritten; ) {
    await assertAllWriteAlike();
    before = result.rewritten;
    for (const column of COLUMNS) await rewriteColumn(sql, keyring, column, result);
  }
  await assertAllWriteAlike();
  const left = [
    keyring.currentId ?? [],
    result.damaged.size > 0 ? (await countByKey(sql)).flatMap(({ id }) => id ?? []) : [],
  ].flat();
  await sql(`update perdure.farm set encryption_keys = $1 returning ${FLUSH_AT_COMMIT}`, [[...new Set(left)]]);
  return result;
}

async function rewriteColumn(
  sql: Sql,
  keyring: Keyring,
  { table, owner, position, text }: Column,
  result: Rewritten,
): Promise<void> {
  const isStale = `${keyring.currentId === undefined ? '' : 'not'} starts_with(left(${text}, 20), $1)`;
  const select = `
    select owner, position, text, md5(text) as hash from (
      select *, sum(octet_length(text)) over (order by owner, position) - octet_length(text) as ahead from (
        select ${owner} as owner, ${position} as position, ${text} as text from perdure.${table}
        where ${owner} >= $2 and (${owner}, ${position}) > ($2, $3) and ${isStale} order by 1, 2 limit ${MOST_ROWS}
      ) page
    ) weighed where ahead < ${MOST_BYTES} order by owner, position`;
  // A row that a host has saved since is the host's. One that is locked waits for the next pass.
  const update = `
    with free as (
      select t.ctid, n.fresh from perdure.${table} t
      join json_to_recordset($1) as n (own uuid, place int, hash text, fresh text) on ${owner} = own and ${position} = place
      where ${owner} = any ($2::uuid[]) and md5(${text}) = hash for update of t skip locked
    )
    update perdure.${table} t set ${text} = fresh from free where t.ctid = free.ctid and ${owner} = any ($2::uuid[])`;

  for (let last = { owner: '00000000-0000-0000-0000-000000000000', position: -(2 ** 31) }; ; ) {
    const rows = await sql<Row>(select, [prefixOf(keyring.currentId), last.owner, last.position]);
    if (rows.length === 0) return;
    const fresh = rows.flatMap((row) => {
      const clear = keyring.open(row.text, row.owner);
      if (!isSealed(clear))
        return { own: row.owner, place: row.position, hash: row.hash, fresh: keyring.seal(clear, row.owner) };
      result.damaged.add(row.owner);
      return [];
    });
    await sql(update, [JSON.stringify(fresh), fresh.map(({ own }) => own)]);
    result.rewritten += fresh.length;
    last = rows.at(-1) ?? last;
  }
}
