// What an operator has counted and confirmed is what a bulk command acts on, whatever has come to match since.

import { z } from 'zod';
import { sqlIn, type Transaction } from '../../db/prisma.ts';
import { storableJson } from '../../db/sql.ts';
import type { BulkJob } from '../../persistence/postgres/bulk-targets.ts';
import { type InstanceFilter, instanceFilterSchema } from '../../persistence/query/filter.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError } from '../core/errors.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, flag } from '../core/use-case.ts';
import { searchFor } from '../instances/selection.ts';
import { sourceOf } from '../sources/merged-source.ts';

const HELD_FOR = 3_600_000;

interface Preview {
  /** For the audit log. */
  readonly filter: Pick<InstanceFilter, 'scope'>;
  readonly selection: BulkJob['selection'];
  readonly matched: number;
}

export const previewBulk = defineUseCase(
  {
    route: 'POST /bulk/preview',
    summary:
      'Count exactly what a bulk command would match. With hold, the answer names a preview of just those, good for an hour',
    role: 'operator',
    input: z.strictObject({ filter: instanceFilterSchema, hold: flag }),
  },
  async (session, { filter, hold }): Promise<{ matched: number; preview?: string }> => {
    if (hold) return holdTargets(session, filter).then(({ id, matched }) => ({ matched, preview: id }));
    const { selection, storage } = await searchFor(session, filter, 'operator');
    return { matched: await (await sourceOf(session, selection.services, { storage })).count(selection) };
  },
);

/** Notes which instances match now, under the id that their bulk command will have. */
export async function holdTargets(session: Session, filter: InstanceFilter): Promise<{ id: string; matched: number }> {
  const search = await searchFor(session, filter, 'operator');
  const source = await sourceOf(session, search.selection.services, search);
  const [writeTargets, now] = await Promise.all([source.findTargets(search.selection), databaseTime(session.sql)]);
  const { comparisons: _comparisons, ...selection } = search.selection;
  const id = session.farm.ids.next(now);

  return session.change(async (transaction) => {
    const matched = await writeTargets(sqlIn(transaction), id);
    const shown = { ...filter, ids: filter.ids && `${filter.ids.length} chosen` };
    const data = {
      id,
      matched,
      selection,
      filter: shown,
      actor: session.actor.name,
      expiresAt: new Date(now + HELD_FOR),
    };
    return transaction.bulkPreview.create({ data: storableJson(data), select: { id: true, matched: true } });
  });
}

/** A preview serves one command, by whoever made it. */
export async function takePreview({ actor }: Session, transaction: Transaction, id: string): Promise<Preview> {
  const [preview] = await sqlIn(transaction)<Preview>(
    'delete from perdure.bulk_previews where id = $1::uuid and actor = $2 and expires_at > now() returning filter, selection, matched',
    [id, actor.name],
  );
  if (preview) return preview;
  throw new AdminError('not-found', 'The count has been used, or is over an hour old. Count again.');
}
