import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { expiredEntries, type Purge, purgeInstances } from '../../duties/purge.ts';
import { FINISHED } from '../../persistence/contract/instance.ts';
import { publishedVersions } from '../../persistence/postgres/catalogue.ts';
import { timeSchema, wordOf } from '../../persistence/query/filter.ts';
import { kindOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import { eventsOf } from '../../tracking/entry.ts';
import { deleteEntries } from '../../tracking/expiry.ts';
import { auditedRequest } from '../core/audited-request.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError } from '../core/errors.ts';
import { jsonLines } from '../core/export.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, flag, reason } from '../core/use-case.ts';
import { maskedVariables } from '../instances/detail.ts';
import { isoTime, rowOf } from '../instances/row.ts';
import { DatabaseSource } from '../sources/database-source.ts';

/** Puts rows on disk before they are deleted. */
type Archive = (rows: readonly object[]) => Promise<void>;

export const purge = defineUseCase(
  {
    route: 'POST /purge',
    summary:
      'Remove old records or finished instances. dryRun counts them; archive first writes them to a file on the console',
    role: 'administrator',
    input: z.strictObject({
      scope: scopeOrFarmSchema,
      what: wordOf(['records', 'instances']),
      before: timeSchema,
      archive: flag,
      dryRun: flag,
      /** From a dry run. Nothing is removed that has become removable since. */
      countedAt: timeSchema.optional(),
      reason,
    }),
  },
  async (
    session,
    { scope, what, archive, dryRun, reason, ...times },
  ): Promise<{ count: number; archive: string | null; countedAt: string }> => {
    session.require('administrator', scope);
    if (kindOf(scope) === 'server')
      throw new AdminError('invalid-input', 'scope: A purge is for the farm, a site, an application or a service.');
    const countedAt = times.countedAt ?? isoTime(await databaseTime(session.sql));
    const before = isoTime(Math.min(Date.parse(times.before), Date.parse(countedAt)));
    const order: Purge = {
      services: await session.serviceNames(scope, 'administrator'),
      before: new Date(before),
      countedAt: new Date(countedAt),
    };
    if (dryRun) {
      const selection = { services: order.services, status: [...FINISHED], updatedTo: before };
      return {
        count: await (what === 'records' ? sweepRecords(session, order) : new DatabaseSource(session).count(selection)),
        archive: null,
        countedAt,
      };
    }

    const file = archive
      ? join(session.farm.home, 'archives', `${what}-${isoTime(Date.now()).replaceAll(':', '')}.jsonl`)
      : null;
    const keep: Archive = async (rows) => {
      if (!file || rows.length === 0) return;
      try {
        await mkdir(dirname(file), { recursive: true, mode: 0o700 });
        await appendFile(file, jsonLines(rows), { flush: true, mode: 0o600 });
      } catch (error) {
        const { code } = error as NodeJS.ErrnoException;
        throw new AdminError(
          'failed',
          `The archive ${file} cannot be written (${code}). Nothing was removed that it lacks.`,
        );
      }
    };
    const remove = (): Promise<number> =>
      what === 'records' ? sweepRecords(session, order, keep) : sweepInstances(session, order, keep);
    const count = await auditedRequest(session, { action: `purge.${what}`, scope, reason }, remove, (removed) => ({
      after: { before, count: removed, archive: file },
    }));
    return { count, archive: count > 0 ? file : null, countedAt };
  },
);

/** Without an archive it only counts. */
async function sweepRecords(session: Session, order: Purge, archive?: Archive): Promise<number> {
  let count = 0;
  for (let after: string | undefined, more = true; more; ) {
    const batch = await expiredEntries(session.farm, order, after);
    const events = batch.entries.flatMap(eventsOf);
    await archive?.(events.map((event) => ({ ...event, at: isoTime(event.at) })));
    count += archive ? await deleteEntries(session.farm.tracking, batch.entries) : events.length;
    [after, more] = [batch.last, batch.more];
  }
  return count;
}

async function sweepInstances(session: Session, order: Purge, archive: Archive): Promise<number> {
  const versions = await publishedVersions(session.sql, order.services);
  let count = 0;
  for (let more = true; more; ) {
    const batch = await session.farm.persistence.transaction((sql) =>
      purgeInstances(sql, order, async (ids) => {
        const instances = await new DatabaseSource(session, sql).getAll(ids);
        await archive(
          instances.map((instance) => ({
            ...rowOf({ ...instance, storage: 'database' }, { seesData: true, seesServers: true }),
            keys: instance.keys,
            variables: maskedVariables(instance, versions),
          })),
        );
      }),
    );
    [count, more] = [count + batch.count, batch.more];
  }
  return count;
}
