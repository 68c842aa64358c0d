import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Batch } from '../../db/batch.ts';
import type { Sql } from '../../db/sql.ts';
import { decodeValue, encodeValue } from '../../workflow/values/storable.ts';
import type { HostAnswer, HostRequest, HostRequestName, HostRequests } from '../contract/host-requests.ts';
import { HostRefused, HostSilent } from '../contract/host-requests.ts';
import type { Keyring } from '../encryption/keyring.ts';

const POLL = 25;

/** It gives up before its time if `isAwaited` says no. */
export type Ask = <Name extends HostRequestName>(
  name: Name,
  input: Parameters<HostRequests[Name]>[0],
  isAwaited?: () => Promise<boolean>,
) => Promise<Awaited<ReturnType<HostRequests[Name]>>>;

interface Question {
  readonly id: string;
  readonly process_ids: readonly string[];
  readonly request: string;
  readonly timeout_ms: number;
}

const INSERT = `
  insert into perdure.host_requests (id, process_ids, request, deadline)
  select id, process_ids, request, now() + timeout_ms * interval '1 ms'
  from json_to_recordset($1) as q (id uuid, process_ids uuid[], request text, timeout_ms int)`;

const TAKE_ANSWERS =
  'delete from perdure.host_requests where id = any ($1::uuid[]) and answer is not null returning id, answer';

/**
 * Leaves requests for these host processes. Each request goes to the one whose heartbeat comes first, and so never to
 * one that has died and whose lease has not ended yet. Requests that are open together share their statements.
 */
export function asking(
  sql: Sql,
  keyring: Keyring,
  processes: readonly { id: string; server: string }[],
  timeoutMs = 5000,
): Ask {
  const processIds = processes.map(({ id }) => id);
  const questions = new Batch((batch: Question[]) => sql(INSERT, [JSON.stringify(batch)]), {
    weigh: ({ request }) => request.length,
  });
  const polls = new Batch(async (ids: string[]) => {
    await sleep(POLL);
    const answers = new Map(
      (await sql<{ id: string; answer: string }>(TAKE_ANSWERS, [ids])).map((row) => [row.id, row.answer]),
    );
    return ids.map((id) => answers.get(id));
  });

  return async (name, input, isAwaited) => {
    const id = randomUUID();
    const deadline = performance.now() + timeoutMs;
    const request = keyring.seal(encodeValue({ name, input }), id);
    await questions.add({ id, process_ids: processIds, request, timeout_ms: timeoutMs });

    while (performance.now() < deadline && (await isAwaited?.()) !== false) {
      const text = await polls.add(id);
      if (text === undefined) continue;
      const answer = decodeValue(keyring.open(text, id)) as HostAnswer;
      if ('refusal' in answer) throw new HostRefused(answer.refusal);
      return answer.result as never;
    }
    throw new HostSilent(
      processes.map(({ server }) => server).join(', '),
      `A host did not answer in ${timeoutMs / 1000} seconds. What it was asked to do may have been done.`,
    );
  };
}

export function readRequest(keyring: Keyring, id: string, text: string): HostRequest {
  return decodeValue(keyring.open(text, id)) as HostRequest;
}

export async function answerRequests(
  sql: Sql,
  keyring: Keyring,
  answers: readonly { id: string; answer: HostAnswer }[],
): Promise<undefined[]> {
  await sql(
    'update perdure.host_requests r set answer = a.answer from json_to_recordset($1) as a (id uuid, answer text) where r.id = a.id',
    [JSON.stringify(answers.map(({ id, answer }) => ({ id, answer: keyring.seal(encodeValue(answer), id) })))],
  );
  return [];
}

export async function deleteOverdueRequests(sql: Sql): Promise<void> {
  await sql("delete from perdure.host_requests where deadline < now() - interval '5 seconds'");
}
