import { z } from 'zod';
import type { BulkCommand } from '../../db/generated/client.ts';
import { sqlIn } from '../../db/prisma.ts';
import { storableJson } from '../../db/sql.ts';
import { COMMANDS } from '../../persistence/contract/commands.ts';
import type { Status } from '../../persistence/contract/instance.ts';
import { bulksDoneTo, leftoversOf, skipRemaining } from '../../persistence/postgres/bulk-targets.ts';
import { publishedVersions } from '../../persistence/postgres/catalogue.ts';
import { idSchema, instanceFilterSchema, nameSchema, wordOf } from '../../persistence/query/filter.ts';
import { commonScope, contains, type Scope, scopeOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import { type Json, toMaskedJson } from '../../workflow/values/masking.ts';
import { listAudit } from '../access/audit.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError, notFound } from '../core/errors.ts';
import type { Role } from '../core/roles.ts';
import { type Session, tooLow } from '../core/session.ts';
import { defineUseCase, flag, reason, wholeNumber } from '../core/use-case.ts';
import { listInstances } from '../instances/list.ts';
import { assertExplained, variablesSchema } from '../instances/repair.ts';
import { isoTime } from '../instances/row.ts';
import { type Counts, countsOf } from '../services/services.ts';
import { holdTargets, takePreview } from './preview.ts';

const BULK_COMMANDS = [...COMMANDS, 'migrate', 'skip', 'move'] as const;

const LATEST = 500;

/** The field that each repair needs. */
const NEEDED: Readonly<Record<string, 'version' | 'activity' | 'to'>> = {
  migrate: 'version',
  skip: 'activity',
  move: 'to',
};

export interface BulkProgress
  extends Omit<BulkCommand, 'filter' | 'variables' | 'cursor' | 'dueAt' | 'createdAt' | 'finishedAt'> {
  /** Once it is true, `matched` is `done` + `skipped` + `failed`. */
  readonly finished: boolean;
  readonly createdAt: string;
}

export interface BulkDetail extends BulkProgress {
  /** As it was given, for operators. */
  readonly filter: object | null;
  /** How the first 10,000 that it was done to stand now. Those that are deleted are in no status. */
  readonly now: Counts;
  /** Why instances were skipped or have failed, each reason with some of them. */
  readonly leftovers: readonly { outcome: string; reason: string; count: number; examples: string[] }[];
}

export const startBulk = defineUseCase(
  {
    route: 'POST /bulk',
    summary: 'Command every instance that a filter matches now, or that a preview held, in the background',
    role: 'operator',
    input: z.strictObject({
      command: wordOf(BULK_COMMANDS),
      filter: instanceFilterSchema.optional(),
      preview: idSchema.optional(),
      reason,
      perSecond: z.coerce.number().int().min(1).max(1_000_000).optional(),
      version: wholeNumber.optional(),
      activity: nameSchema.optional(),
      variables: variablesSchema.optional(),
      to: nameSchema.optional(),
      dryRun: flag,
    }),
  },
  async (session, { command, filter, preview, reason, perSecond, dryRun, ...fields }): Promise<BulkProgress> => {
    const { version, activity = fields.to, variables } = fields;
    const needed = NEEDED[command];
    if (needed && fields[needed] === undefined)
      throw new AdminError('invalid-input', `${needed}: It is needed to ${command}.`);
    const stray = Object.keys(fields).find(
      (name) =>
        name !== needed && !(name === 'variables' && command === 'skip') && Reflect.get(fields, name) !== undefined,
    );
    if (stray)
      throw new AdminError(
        'invalid-input',
        `${stray}: It means nothing to ${command}. To narrow the instances, put it in the filter.`,
      );
    if (dryRun && !needed)
      throw new AdminError('invalid-input', 'dryRun: Only a repair is tried. To count, use POST /bulk/preview.');
    assertExplained(command, reason, dryRun);
    const createdAt = new Date(await databaseTime(session.sql));
    const id = filter && !preview ? (await holdTargets(session, filter)).id : !filter && preview;
    if (!id) throw new AdminError('invalid-input', 'Give either a filter or a preview.');
    const services = await session.services('farm', 'operator');

    return session.change(async (transaction, audit) => {
      const { filter: given, selection, matched } = await takePreview(session, transaction, id);
      const covered = services.filter(({ name }) => selection.services.includes(name));
      if (covered.length < selection.services.length) throw tooLow('operator');
      const scope = commonScope(covered.map(scopeOf)) ?? given.scope;

      const after = {
        filter: given,
        matched,
        version,
        activity,
        dryRun: dryRun || undefined,
        variables: variables && (await masked(session, variables, selection.services)),
      };
      await audit({ action: `bulk.${command}${dryRun ? '.dry-run' : ''}`, scope, target: id, reason, after });
      const data = {
        id,
        command,
        version,
        activity,
        variables,
        dryRun,
        reason,
        perSecond,
        scope,
        matched,
        filter: { ...selection },
        actor: session.actor.name,
      };
      return progressOf(await transaction.bulkCommand.create({ data: { ...storableJson(data), createdAt } }));
    });
  },
);

export const listBulk = defineUseCase(
  {
    route: 'GET /bulk',
    summary: 'List the latest bulk commands, or those of them that were done to an instance',
    role: 'observer',
    input: z.strictObject({ scope: scopeOrFarmSchema, instance: idSchema.optional() }),
  },
  async (session, { scope, instance }): Promise<{ items: BulkProgress[] }> => {
    const reaches = await reachOf(session, 'observer');
    const latest = await session.farm.prisma.bulkCommand.findMany({
      where: { id: instance === undefined ? undefined : { in: await bulksDoneTo(session.sql, instance, LATEST) } },
      orderBy: { id: 'desc' },
      take: LATEST,
    });
    return {
      items: latest
        .filter((bulk) => contains(scope, bulk.scope as Scope) && reaches(bulk))
        .slice(0, 50)
        .map(progressOf),
    };
  },
);

export const getBulk = defineUseCase(
  {
    route: 'GET /bulk/{id}',
    summary: "Show a bulk command's progress, and why it skipped what it did",
    role: 'observer',
    input: z.strictObject({ id: idSchema }),
  },
  async (session, { id }): Promise<BulkDetail> => {
    const bulk = await findBulk(session, id, 'observer');
    const leftovers = bulk.skipped + bulk.failed > 0 ? await leftoversOf(session.sql, id) : [];
    // Why a repair was refused may quote the author's own error.
    const isHidden = bulk.command in NEEDED && !(await reachOf(session, 'operator'))(bulk);
    const shown = leftovers.map((leftover, index) =>
      isHidden ? { ...leftover, reason: `Cause ${index + 1} is shown to operators.` } : leftover,
    );
    const [{ groups }, { items }] = await Promise.all([
      listInstances(session, { bulk: id, group: 'status', limit: 1 }),
      listAudit(session, { target: id, action: `bulk.${bulk.command}`, limit: 1 }),
    ]);
    return {
      ...progressOf(bulk),
      filter: (items[0]?.after as { filter?: object } | null)?.filter ?? null,
      now: countsOf(groups.map(({ value, count }) => ({ status: value as Status, count }))),
      leftovers: shown,
    };
  },
);

export const stopBulk = defineUseCase(
  {
    route: 'POST /bulk/{id}/stop',
    summary: 'Stop a bulk command. What it has not reached is skipped',
    role: 'operator',
    input: z.strictObject({ id: idSchema, reason }),
  },
  async (session, { id, reason }): Promise<BulkProgress> => {
    const { scope } = await findBulk(session, id, 'operator');
    return session.change(async (transaction, audit) => {
      // This waits for the chunk that is under way, and keeps the next from starting.
      const { count } = await transaction.bulkCommand.updateMany({
        where: { id, finishedAt: null },
        data: { stopped: true, finishedAt: new Date(), variables: {} },
      });
      if (count === 0) throw new AdminError('refused', 'The bulk command has already finished.');
      const skipped = await skipRemaining(sqlIn(transaction), id, `Stopped by ${session.actor.name}.`);
      await audit({ action: 'bulk.stop', scope: scope as Scope, target: id, reason });
      return progressOf(
        await transaction.bulkCommand.update({ where: { id }, data: { skipped: { increment: skipped } } }),
      );
    });
  },
);

/** A bulk command is within reach of whoever has the role on every service that it covers. */
async function reachOf(session: Session, role: Role): Promise<(bulk: BulkCommand) => boolean> {
  const held = new Set(
    (await session.catalogue()).filter((service) => session.may(role, scopeOf(service))).map(({ name }) => name),
  );
  return ({ scope, filter }) => {
    const { services } = filter as { services: string[] };
    return session.may(role, scope as Scope) || (services.length > 0 && services.every((name) => held.has(name)));
  };
}

async function findBulk(session: Session, id: string, role: Role): Promise<BulkCommand> {
  const bulk = await session.farm.prisma.bulkCommand.findUnique({ where: { id } });
  if (!bulk || !(await reachOf(session, 'observer'))(bulk)) throw notFound('bulk command');
  if (!(await reachOf(session, role))(bulk)) throw tooLow(role);
  return bulk;
}

function progressOf({
  filter: _filter,
  variables: _variables,
  cursor: _cursor,
  dueAt: _dueAt,
  createdAt,
  finishedAt,
  ...bulk
}: BulkCommand): BulkProgress {
  return { ...bulk, finished: finishedAt !== null, createdAt: isoTime(createdAt) };
}

async function masked(session: Session, variables: object, services: readonly string[]): Promise<Json> {
  const versions = await publishedVersions(session.sql, services);
  return toMaskedJson(variables, new Set(versions.flatMap(({ outline }) => outline.sensitive)));
}
