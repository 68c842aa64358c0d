import { z } from 'zod';
import { sqlIn } from '../../db/prisma.ts';
import type { Command } from '../../persistence/contract/commands.ts';
import { waitUntilShipped } from '../../persistence/postgres/outbox.ts';
import { idSchema } from '../../persistence/query/filter.ts';
import { scopeOf } from '../../settings/scope.ts';
import { deleteHistory } from '../../tracking/expiry.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError, notFound } from '../core/errors.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, reason } from '../core/use-case.ts';
import { listEvents } from '../monitoring/events.ts';
import { DatabaseSource } from '../sources/database-source.ts';
import { sourceOf } from '../sources/merged-source.ts';
import { commandInstance } from './command.ts';
import { listInstances } from './list.ts';

/** Each waits for its records to be shipped, and those of one batch wait together. */
const CHILDREN_AT_ONCE = 16;

export interface Erased {
  readonly instances: number;
  readonly records: number;
}

export const eraseInstance = defineUseCase(
  {
    route: 'POST /instances/{id}/erase',
    summary: 'Remove a finished or deleted instance and its children, with all their records and kept replies',
    role: 'administrator',
    input: z.strictObject({ id: idSchema, reason }),
  },
  async (session, { id, reason }): Promise<Erased> => {
    const stored = (await new DatabaseSource(session).get(id))?.instance;
    const name = stored?.service ?? (await listEvents(session, { instance: id, limit: 1 })).items[0]?.service;
    if (name === undefined) throw notFound('instance');
    const scope = scopeOf(await session.service(name, 'administrator', 'instance'));

    await commandInstance(session, { id, command: 'delete', reason }).catch((error: unknown) => {
      if (!(error instanceof AdminError && error.code === 'not-found')) throw error;
    });
    const children = await eraseChildren(session, id, reason);
    // Records that were still on their way would come back after the erasure.
    if (!(await waitUntilShipped(session.sql, 15_000)))
      throw new AdminError(
        'refused',
        'The instance is deleted, but its records are still being shipped. Erase it again later.',
      );

    const erasure: Command = {
      name: 'delete',
      erasesReplies: true,
      reason,
      by: session.actor.name,
      at: await databaseTime(session.sql),
    };
    await (await sourceOf(session, [name], { storage: 'host' })).command([id], erasure);

    const records = await deleteHistory(session.farm.tracking, id);
    await session.change(async (transaction, audit) => {
      await new DatabaseSource(session, sqlIn(transaction)).erase(id, erasure);
      await transaction.auditEntry.updateMany({
        where: {
          target: id,
          OR: ['instance.edit', 'instance.skip'].map((action) => ({ action: { startsWith: action } })),
        },
        data: { before: {}, after: {} },
      });
      await audit({ action: 'instance.erase', scope, target: id, reason, after: { records } });
    });
    return { instances: 1 + children.instances, records: records + children.records };
  },
);

/** They go first, so that an erasure which is cut short can be asked for again by the parent's id. */
async function eraseChildren(session: Session, parent: string, reason: string): Promise<Erased> {
  const total = { instances: 0, records: 0 };
  for (;;) {
    const { items } = await listInstances(session, { parent, limit: CHILDREN_AT_ONCE });
    if (items.length === 0) return total;
    for (const { instances, records } of await Promise.all(
      items.map(({ id }) => eraseInstance(session, { id, reason })),
    )) {
      total.instances += instances;
      total.records += records;
    }
  }
}
