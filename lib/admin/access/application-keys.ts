import { z } from 'zod';
import type { ApplicationKey } from '../../db/generated/client.ts';
import { hashSecret, newSecret } from '../../db/ids.ts';
import { sqlIn } from '../../db/prisma.ts';
import { publishedVersions } from '../../persistence/postgres/catalogue.ts';
import { idSchema, nameSchema, several } from '../../persistence/query/filter.ts';
import { kindOf, lineageOf, type Scope } from '../../settings/scope.ts';
import { scopeOrFarmSchema, scopeSchema } from '../../settings/scope-schema.ts';
import { announceChange } from '../../settings/table.ts';
import { AdminError, notFound } from '../core/errors.ts';
import { defineUseCase, reason } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';

export interface KeyView extends Pick<ApplicationKey, 'id' | 'name' | 'scope' | 'operations' | 'createdBy'> {
  readonly createdAt: string;
}

export const listKeys = defineUseCase(
  {
    route: 'GET /keys',
    summary: "List the applications' keys",
    role: 'administrator',
    input: z.strictObject({ scope: scopeOrFarmSchema }),
  },
  async (session, { scope }): Promise<{ items: KeyView[] }> => {
    const keys = await session.farm.prisma.applicationKey.findMany({
      where: session.within(keysScopeOf(scope), 'administrator'),
      orderBy: { createdAt: 'desc' },
    });
    return { items: keys.map(viewOf) };
  },
);

export const createKey = defineUseCase(
  {
    route: 'POST /keys',
    summary: 'Create a key that lets a program call an application, or only some of its operations',
    role: 'administrator',
    input: z.strictObject({
      name: nameSchema.max(100),
      scope: scopeSchema.refine(
        (scope) => kindOf(scope) === 'app',
        'A key belongs to an application, such as app:acme/finance',
      ),
      operations: several(nameSchema).default([]),
      reason,
    }),
  },
  async (session, { reason, ...key }): Promise<KeyView & { key: string }> => {
    session.require('administrator', key.scope);
    const versions = await publishedVersions(session.sql, await session.serviceNames(key.scope));
    const known = versions.flatMap(({ service, outline }) =>
      Object.keys(outline.operations).flatMap((operation) => [operation, `${service}.${operation}`]),
    );
    const unknown = key.operations.find((operation) => !known.includes(operation));
    if (unknown)
      throw new AdminError(
        'invalid-input',
        `operations: The application has no "${unknown}". It has ${[...new Set(known.filter((name) => name.includes('.')))].join(', ')}.`,
      );

    const secret = newSecret('perdure_key_');
    return session.change(async (transaction, audit) => {
      const view = viewOf(
        await transaction.applicationKey.create({
          data: { ...key, createdBy: session.actor.name, hash: hashSecret(secret) },
        }),
      );
      await audit({ action: 'key.create', scope: key.scope, target: key.name, reason, after: view });
      await announceChange(sqlIn(transaction));
      return { ...view, key: secret };
    });
  },
);

export const revokeKey = defineUseCase(
  {
    route: 'DELETE /keys/{id}',
    summary: "Revoke an application's key",
    role: 'administrator',
    input: z.strictObject({ id: idSchema, reason }),
  },
  (session, { id, reason }): Promise<{ id: string }> =>
    session.change(async (transaction, audit) => {
      const key = await transaction.applicationKey.findFirst({
        where: { id, ...session.within('farm', 'administrator') },
      });
      if (!key) throw notFound('key');
      await audit({ action: 'key.revoke', scope: key.scope as Scope, target: key.name, reason, before: viewOf(key) });
      await announceChange(sqlIn(transaction));
      return transaction.applicationKey.delete({ where: { id }, select: { id: true } });
    }),
);

function viewOf({ id, name, scope, operations, createdBy, createdAt }: ApplicationKey): KeyView {
  return { id, name, scope, operations, createdBy, createdAt: isoTime(createdAt) };
}

/** Keys belong to applications. So a service's scope lists its application's keys, and a server's lists all. */
function keysScopeOf(scope: Scope): Scope {
  return kindOf(scope) === 'server' ? 'farm' : (lineageOf(scope).slice(0, 3).at(-1) ?? scope);
}
