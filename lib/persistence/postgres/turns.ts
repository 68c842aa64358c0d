import { FREQUENT, type Sql, storableJson } from '../../db/sql.ts';
import { isFinished, type Status } from '../contract/instance.ts';
import type {
  ClaimRequest,
  ClaimResult,
  LastSave,
  ReadRequest,
  Release,
  Reservation,
  ReserveResult,
  Target,
} from '../contract/store.ts';

/** The process that claims are made for. Its id changes when it has lost its lease. */
export interface Owner {
  readonly id: string;
  readonly server: string;
}

interface ClaimRow {
  readonly n: number;
  readonly id: string;
  readonly status: Status;
  readonly claimed: boolean;
  readonly version: number;
  readonly revision: number;
  readonly wake_at: number | null;
  readonly suspended: boolean;
  readonly cancel_requested: boolean;
  readonly crashes: number;
  readonly state: string | null;
  readonly withheld_bytes: number | null;
  readonly parent_id: string | null;
  readonly parent_service: string | null;
  readonly arrivals: number;
  readonly first_waiting: number | null;
}

export async function claimAll(sql: Sql, owner: Owner, requests: ClaimRequest[]): Promise<ClaimResult[]> {
  const batch = requests.map(({ target, token, cached, largest }, n) => ({
    n,
    token,
    largest,
    cached_id: cached?.id,
    cached_revision: cached?.revision,
    ...columnsOf(target),
  }));
  const rows = await sql<ClaimRow>(
    'select * from perdure.claim_instances($1, $2)',
    [owner.id, JSON.stringify(batch)],
    FREQUENT,
  );

  const results = requests.map((): ClaimResult => ({ kind: 'missing' }));
  for (const row of rows) {
    const { id, version, revision, suspended, crashes, arrivals } = row;
    results[row.n] = row.claimed
      ? {
          kind: 'claimed',
          id,
          version,
          revision,
          suspended,
          crashes,
          state: row.state ?? undefined,
          withheldBytes: row.withheld_bytes ?? undefined,
          wakeAt: row.wake_at ?? undefined,
          cancelRequested: row.cancel_requested,
          parent: row.parent_id ? { id: row.parent_id, service: row.parent_service ?? '' } : undefined,
          arrivals,
          inboxBeginsAfter: (row.first_waiting ?? arrivals + 1) - 1,
        }
      : { kind: isFinished(row.status) ? 'finished' : 'busy', id, version };
  }
  return results;
}

export async function readAll(sql: Sql, requests: ReadRequest[]): Promise<(LastSave | undefined)[]> {
  const batch = requests.map(({ service, key: { name, value }, cached, largest }, n) => ({
    ...{ n, service, name, value, largest },
    cached_id: cached?.id,
    cached_revision: cached?.revision,
  }));
  const results = requests.map((): LastSave | undefined => undefined);
  for (const row of await sql<ClaimRow>('select * from perdure.read_saves($1)', [JSON.stringify(batch)], FREQUENT)) {
    const { id, version, status } = row;
    results[row.n] = {
      id,
      version,
      status,
      state: row.state ?? undefined,
      withheldBytes: row.withheld_bytes ?? undefined,
    };
  }
  return results;
}

export async function reserveAll(sql: Sql, owner: Owner, reservations: Reservation[]): Promise<ReserveResult[]> {
  const batch = reservations.map(({ id, requestHash, token, startId }) => ({
    id,
    request_hash: requestHash,
    token,
    start_id: startId,
  }));
  const rows = await sql<{
    id: string;
    request_hash: string;
    claim: string | null;
    instance_id: string;
    reply: string | null;
  }>('select * from perdure.reserve_keys($1, $2)', [owner.id, JSON.stringify(batch)], FREQUENT);
  const holders = new Map(rows.map((row) => [row.id, row]));

  return reservations.map(({ id, requestHash, token }) => {
    const holder = holders.get(id);
    if (holder?.request_hash !== requestHash) return { kind: 'mismatch' };
    if (holder.claim === null)
      return { kind: 'answered', instanceId: holder.instance_id, reply: holder.reply ?? undefined };
    return holder.claim === token ? { kind: 'reserved', startId: holder.instance_id ?? undefined } : { kind: 'busy' };
  });
}

export async function releaseAll(sql: Sql, releases: Release[]): Promise<undefined[]> {
  const batch = releases.map((release) =>
    'target' in release
      ? { token: release.token, suspension: storableJson(release.suspension), ...columnsOf(release.target) }
      : release,
  );
  await sql('select perdure.release_claims($1)', [JSON.stringify(batch)], FREQUENT);
  return releases.map(() => undefined);
}

function columnsOf(target: Target): object {
  return 'id' in target
    ? { id: target.id }
    : { service: target.service, name: target.key.name, value: target.key.value };
}

/** Removes a batch of answers, and resolves to whether there are more. */
export async function deleteAnswersOlderThan(sql: Sql, milliseconds: number): Promise<boolean> {
  const deleted = await sql(
    `delete from perdure.answers where id = any (array(
       select id from perdure.answers where created_at < now() - $1 * interval '1 ms' order by created_at limit 1000
     )) returning 1`,
    [milliseconds],
  );
  return deleted.length === 1000;
}
