import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { sqlIn } from '../../db/prisma.ts';
import { expiredEntries, type Purge, purgeInstances } from '../../duties/purge.ts';
import { idSchema, timeSchema, wordOf } from '../../persistence/filter.ts';
import { FINISHED } from '../../persistence/instance.ts';
import { publishedVersions } from '../../persistence/postgres/catalogue.ts';
import { countInstances } from '../../persistence/postgres/counts.ts';
import { deleteAnswersOf } from '../../persistence/postgres/expiry.ts';
import { waitUntilShipped } from '../../persistence/postgres/outbox.ts';
import { getInstances } from '../../persistence/postgres/store.ts';
import { kindOf, scopeOf } from '../../settings/scope.ts';
import { scopeSchema } from '../../settings/scope-schema.ts';
import { eventsOf } from '../../tracking/entry.ts';
import { deleteEntries, deleteHistory } from '../../tracking/expiry.ts';
import { AdminError, notFound } from '../errors.ts';
import { jsonLines } from '../export.ts';
import { commandInstance } from '../instances/command.ts';
import { maskedVariables } from '../instances/detail.ts';
import { audited } from '../instances/locate.ts';
import { isoTime, rowOf } from '../instances/row.ts';
import type { Session } from '../session.ts';
import { defineUseCase, flag, reason } from '../use-case.ts';
import { eventViewer, listEvents } from './events.ts';

/** Puts rows on disk before they are deleted. */
type Archive = (rows: readonly object[]) => Promise<void>;

export const purge = defineUseCase(
  {
    route: 'POST /purge',
    summary:
      'Remove old records or finished instances. dryRun counts them; archive first writes them to a file on the console',
    role: 'administrator',
    input: z.strictObject({
      scope: scopeSchema.default('farm'),
      what: wordOf(['records', 'instances']),
      before: timeSchema,
      archive: flag,
      dryRun: flag,
      reason,
    }),
  },
  async (
    session,
    { scope, what, before, archive, dryRun, reason },
  ): Promise<{ count: number; archive: string | null }> => {
    session.require('administrator', scope);
    if (kindOf(scope) === 'server')
      throw new AdminError('invalid-input', 'scope: A purge is for the farm, a site, an application or a service.');
    const order: Purge = {
      services: (await session.services(scope, 'administrator')).map(({ name }) => name),
      before: new Date(before),
    };
    if (dryRun) {
      const selection = { services: order.services, status: [...FINISHED], updatedTo: before };
      return {
        count: await (what === 'records' ? sweepRecords(session, order) : countInstances(session.sql, selection, null)),
        archive: null,
      };
    }

    const file = archive
      ? join(session.farm.home, 'archives', `${what}-${isoTime(Date.now()).replaceAll(':', '')}.jsonl`)
      : null;
    const keep: Archive = async (rows) => {
      if (!file || rows.length === 0) return;
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await appendFile(file, jsonLines(rows), { flush: true, mode: 0o600 });
    };
    const remove = (): Promise<number> =>
      what === 'records' ? sweepRecords(session, order, keep) : sweepInstances(session, order, keep);
    const count = await audited(session, { action: `purge.${what}`, scope, reason }, remove, (removed) => ({
      after: { before, count: removed, archive: file },
    }));
    return { count, archive: count > 0 ? file : null };
  },
);

export const eraseInstance = defineUseCase(
  {
    route: 'POST /instances/{id}/erase',
    summary: 'Remove a finished or deleted instance with all its records and kept replies',
    role: 'administrator',
    input: z.strictObject({ id: idSchema, reason }),
  },
  async (session, { id, reason }): Promise<{ records: number }> => {
    const [stored] = await getInstances(session.sql, [id]);
    const name = stored?.service ?? (await listEvents(session, { instance: id, limit: 1 })).items[0]?.service;
    if (name === undefined) throw notFound('instance');
    const scope = scopeOf(await session.service(name, 'administrator', 'instance'));

    await commandInstance(session, { id, command: 'delete', reason }).catch((error: unknown) => {
      if (!(error instanceof AdminError && error.code === 'not-found')) throw error;
    });
    // Records that were still on their way would come back after the erasure.
    if (!(await waitUntilShipped(session.sql, 15_000)))
      throw new AdminError(
        'refused',
        'The instance is deleted, but its records are still being shipped. Erase it again later.',
      );

    const records = await deleteHistory(session.farm.tracking, id);
    await session.change(async (transaction, audit) => {
      await deleteAnswersOf(sqlIn(transaction), id);
      await transaction.auditEntry.updateMany({
        where: { target: id, action: 'instance.edit' },
        data: { before: {}, after: {} },
      });
      await audit({ action: 'instance.erase', scope, target: id, reason, after: { records } });
    });
    return { records };
  },
);

/** Without an archive it only counts. */
async function sweepRecords(session: Session, order: Purge, archive?: Archive): Promise<number> {
  const view = await eventViewer(session);
  let count = 0;
  for (let after: string | undefined, more = true; more; ) {
    const batch = await expiredEntries(session.farm, order, after);
    const events = batch.entries.flatMap(eventsOf);
    await archive?.(events.map(view));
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
        const instances = await getInstances(sql, ids);
        await archive(
          instances.map((instance) => ({
            ...rowOf({ ...instance, storage: 'database' }, true),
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
