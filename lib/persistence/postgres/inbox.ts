import { FLUSH_AT_COMMIT } from '../../db/session-settings.ts';
import { FREQUENT, type Sql } from '../../db/sql.ts';
import {
  type Arrival,
  type InboxEntry,
  type InboxQuery,
  type MessageCommand,
  MOST_MESSAGES,
  type Posting,
  type PostResult,
  refusalOf,
} from '../contract/inbox.ts';
import type { Status } from '../contract/instance.ts';
import type { Keyring } from '../encryption/keyring.ts';

export interface InboxRead extends InboxQuery {
  readonly id: string;
}

export async function postAll(sql: Sql, postings: readonly Posting[]): Promise<PostResult[]> {
  const batch = postings.map(({ id, at, content, mostBytes, answer, records }, n) => ({
    ...{ n, id, at, content, records },
    most_bytes: Math.floor(mostBytes),
    answer_id: answer?.id,
    token: answer?.token,
  }));
  const rows = await sql<{ result: PostResult }>(
    `select result, ${FLUSH_AT_COMMIT} from perdure.post($1, $2) order by n`,
    [JSON.stringify(batch), MOST_MESSAGES],
    FREQUENT,
  );
  return rows.map(({ result }) => result);
}

export async function addToInboxes(sql: Sql, arrivals: readonly (Arrival & { id: string })[]): Promise<void> {
  if (arrivals.length > 0) await sql('select from perdure.add_to_inbox($1)', [JSON.stringify(arrivals)]);
}

/** Counts their messages again, and sets aside those of the instances that have ended. */
export async function tidyInboxes(sql: Sql, ids: readonly string[]): Promise<void> {
  if (ids.length > 0) await sql('select from unnest($1::uuid[]) as id, perdure.tidy_inbox(id)', [ids]);
}

export async function readInbox(sql: Sql, keyring: Keyring, id: string, query: InboxQuery): Promise<InboxEntry[]> {
  const [entries = []] = await readInboxes(sql, keyring, [{ ...query, id }]);
  return entries;
}

export async function readInboxes(sql: Sql, keyring: Keyring, reads: readonly InboxRead[]): Promise<InboxEntry[][]> {
  const batch = reads.map(({ id, after = -(2 ** 31), isSetAside = false, limit, mostBytes }, n) => ({
    ...{ n, id, after },
    is_set_aside: isSetAside,
    most: limit,
    most_bytes: mostBytes,
  }));
  const rows = await sql<InboxEntry & { n: number }>(
    'select * from perdure.read_inboxes($1)',
    [JSON.stringify(batch)],
    FREQUENT,
  );
  const results = reads.map((): InboxEntry[] => []);
  for (const { n, content, ...entry } of rows)
    results[n]?.push({ ...entry, content: content ? keyring.open(content, reads[n]?.id ?? '') : undefined });
  return results;
}

/** To be called inside a transaction. Resolves to the cause if it is refused. */
export async function commandMessage(sql: Sql, id: string, command: MessageCommand): Promise<string | undefined> {
  const place = [id, command.position];
  const [instance] = await sql<{ status: Status }>('select status from perdure.instances where id = $1 for update', [
    id,
  ]);
  const [message] = await sql<{ isSetAside: boolean; content: string }>(
    `select is_set_aside as "isSetAside", content from perdure.inbox where instance_id = $1 and position = $2 and kind = 'message'`,
    place,
  );
  const refusal = refusalOf(command, instance?.status, message);
  if (refusal !== undefined || !message) return refusal;

  await sql('delete from perdure.inbox where instance_id = $1 and position = $2', place);
  if (command.name === 'deliver')
    await addToInboxes(sql, [{ id, kind: 'message', at: command.at, content: message.content, isEarly: true }]);
  await tidyInboxes(sql, [id]);
  return undefined;
}
