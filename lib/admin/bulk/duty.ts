import { DatabaseUnavailable } from '../../db/database.ts';
import { groupBy } from '../../db/grouping.ts';
import type { Sql } from '../../db/sql.ts';
import type { Duty } from '../../duties/duty.ts';
import type { Command, CommandName, CommandResult } from '../../persistence/contract/commands.ts';
import type { Repair } from '../../persistence/contract/host-requests.ts';
import { NO_VERSION } from '../../persistence/contract/instance.ts';
import {
  type BulkJob,
  type Leftover,
  nextTargets,
  recordChunk,
  takeJob,
} from '../../persistence/postgres/bulk-targets.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError } from '../core/errors.ts';
import type { Farm } from '../core/farm.ts';
import { Session } from '../core/session.ts';
import { typedComparisons } from '../instances/comparisons.ts';
import { DatabaseSource } from '../sources/database-source.ts';
import { HostSource } from '../sources/host-source.ts';
import { type Located, OLDEST_FIRST, type SingleSource } from '../sources/instance-source.ts';

const CHUNK = 1000;
const HOST_TIMEOUT_MS = 20_000;

/** Carries bulk commands out, a chunk in each transaction, so that a restart goes on where it stopped. */
export function bulkDuty(farm: Farm): Duty {
  return {
    name: 'Bulk commands',
    every: 200,
    async run({ sql }) {
      const job = await takeJob(sql);
      if (!job) return false;

      // Its author's right to every target was checked when they were matched.
      const session = new Session(farm, { name: job.actor, grants: [] });
      const targets = await nextTargets(
        sql,
        job,
        Math.min(CHUNK, Math.ceil((job.perSecond ?? Number.POSITIVE_INFINITY) / 2)),
      );
      const leftovers: Leftover[] = [];
      for (const processId of new Set(targets.map((target) => target.processId))) {
        const ids = targets.filter((target) => target.processId === processId).map(({ id }) => id);
        leftovers.push(...(await carryOut(session, sql, job, processId, ids)));
      }
      await recordChunk(sql, job, targets, leftovers);
      return true;
    },
  };
}

/** `processId` names the host that keeps these targets. It is null for those in the database. */
async function carryOut(
  session: Session,
  sql: Sql,
  job: BulkJob,
  processId: string | null,
  ids: readonly string[],
): Promise<Leftover[]> {
  try {
    const source = processId ? await hostSource(session, processId) : new DatabaseSource(session, sql);
    const chunk = new Chunk(sql, job, source);
    const repair = repairOf(job);
    return await (repair ? chunk.repair(ids, repair) : chunk.command(ids));
  } catch (error) {
    // An outage or a deadlock rolls the chunk back, to be tried again. Any other error would only come again.
    if (error instanceof DatabaseUnavailable || (error as { code?: string }).code === '40P01') throw error;
    return ids.map((id) => ({ id, outcome: 'failed', reason: (error as Error).message }));
  }
}

function repairOf({ command: name, version, activity, variables }: BulkJob): Repair | undefined {
  if (name === 'migrate') return { name, version: version ?? 0 };
  if (name === 'skip') return { name, activity: activity ?? '', variables: variables ?? {} };
  return name === 'move' ? { name, to: activity ?? '' } : undefined;
}

async function hostSource(session: Session, processId: string): Promise<HostSource> {
  // A host that replaces its lease gets a new id, and keeps the time that it started.
  const original = (await session.processes()).find(({ id }) => id === processId);
  const process = (await session.hosts()).find(
    ({ server, startedAt }) => server === original?.server && startedAt.getTime() === original.startedAt.getTime(),
  );
  if (!process) throw new AdminError('host-unavailable', 'The host that kept it has stopped.');
  return new HostSource(session, process, { readMs: HOST_TIMEOUT_MS, commandMs: HOST_TIMEOUT_MS });
}

/** Those targets of a bulk command that are kept in one place: the database, or one host. */
class Chunk {
  private readonly sql: Sql;
  private readonly job: BulkJob;
  private readonly source: SingleSource;

  constructor(sql: Sql, job: BulkJob, source: SingleSource) {
    this.sql = sql;
    this.job = job;
    this.source = source;
  }

  async command(ids: readonly string[]): Promise<Leftover[]> {
    const { command: name, selection, reason, actor: by } = this.job;
    const includesOperatorSuspensions =
      selection.cause === 'operator' || (selection.ids !== undefined && !selection.hasDerivedIds);
    const command: Command = {
      name: name as CommandName,
      reason,
      by,
      at: await databaseTime(this.sql),
      onlyFaults: !includesOperatorSuspensions,
      keepsSuspensions: true,
    };

    // An instance that someone has repaired since it was matched must not be ended for what it was.
    const ends = name === 'cancel' || name === 'terminate';
    const wanted = ends ? (await this.search({ ...selection, ids: [...ids] })).map(({ id }) => id) : ids;
    const results = await this.source.command(wanted, command);

    const rulings = new Map(
      results.map(({ instance, ruling }): [string, CommandResult['ruling']] => [instance.id, ruling]),
    );
    return ids.flatMap((id): Leftover[] => {
      const ruling = rulings.get(id) ?? { why: ends ? 'It no longer matches the filter.' : 'It no longer exists.' };
      return 'why' in ruling ? [{ id, outcome: 'skipped', reason: ruling.why }] : [];
    });
  }

  async repair(ids: readonly string[], repair: Repair): Promise<Leftover[]> {
    const { selection, createdAt, dryRun, actor: by, reason } = this.job;
    const instances = await this.search({ services: selection.services, ids: [...ids] });
    const leftovers = new Map(
      ids.map((id): [string, Leftover] => [id, { id, outcome: 'skipped', reason: 'It no longer exists.' }]),
    );

    // A skip or a move must not happen twice, not even when a chunk is done again after a crash.
    const isFenced = repair.name !== 'migrate';
    const hasChanged = ({ updatedAt }: Located): boolean => isFenced && updatedAt > createdAt.getTime();
    for (const { id } of instances.filter(hasChanged))
      leftovers.set(id, { id, outcome: 'skipped', reason: 'It has changed since the command was given.' });

    const wanted = instances.filter((instance) => !hasChanged(instance));
    for (const group of groupBy(wanted, ({ service, version }) => `${service} ${version}`).values()) {
      const { service = '', version = NO_VERSION } = group[0] ?? {};
      const versions = [version, ...(repair.name === 'migrate' ? [repair.version] : [])].filter(
        (own) => own !== NO_VERSION,
      );
      const targets = group.map(({ id, revision }) => ({ id, revision: isFenced ? revision : undefined }));
      try {
        const ask = await this.source.hostFor(service, versions, HOST_TIMEOUT_MS);
        for (const { id, obstacles } of await ask('repair', { service, targets, repair, dryRun, by, reason })) {
          if (obstacles.length === 0) leftovers.delete(id);
          else leftovers.set(id, { id, outcome: 'skipped', reason: obstacles.join(' ') });
        }
      } catch (error) {
        if (error instanceof DatabaseUnavailable) throw error;
        for (const { id } of group) leftovers.set(id, { id, outcome: 'failed', reason: (error as Error).message });
      }
    }
    return [...leftovers.values()];
  }

  private async search(written: BulkJob['selection']): Promise<readonly Located[]> {
    const selection = {
      ...written,
      comparisons: await typedComparisons(this.sql, written.services, 'promoted', written.where),
    };
    return this.source.search({ selection, order: OLDEST_FIRST, limit: CHUNK });
  }
}
