import { z } from 'zod';
import type { Token } from '../../db/generated/client.ts';
import { hashSecret, newSecret } from '../../db/ids.ts';
import { idSchema, nameSchema } from '../../persistence/filter.ts';
import { duration } from '../../settings/schema.ts';
import type { Scope } from '../../settings/scope.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import { notFound } from '../errors.ts';
import { isoTime } from '../instances/row.ts';
import { defineUseCase, reason } from '../use-case.ts';
import { grantScopeSchema, roleSchema } from './users.ts';

export interface TokenView extends Pick<Token, 'id' | 'name' | 'role' | 'scope'> {
  readonly createdAt: string;
  readonly expiresAt: string | null;
}

export const listTokens = defineUseCase(
  {
    route: 'GET /tokens',
    summary: 'List the API tokens in your scope',
    role: 'administrator',
    input: z.strictObject({}),
  },
  async (session): Promise<{ items: TokenView[] }> => {
    const tokens = await session.farm.prisma.token.findMany({
      where: session.within('farm', 'administrator'),
      orderBy: { createdAt: 'desc' },
    });
    return { items: tokens.map(viewOf) };
  },
);

export const createToken = defineUseCase(
  {
    route: 'POST /tokens',
    summary: 'Create an API token. Only its hash is kept, so the answer is the one place where it shows',
    role: 'administrator',
    input: z.strictObject({
      name: nameSchema.max(100),
      role: roleSchema,
      scope: grantScopeSchema,
      expiresIn: duration({ least: '1s' }).optional(),
    }),
  },
  (session, { expiresIn, ...token }): Promise<TokenView & { token: string }> => {
    session.require('administrator', token.scope);
    const secret = newSecret('perdure_');
    const expiresAt = expiresIn === undefined ? null : new Date(Date.now() + parseDuration(expiresIn));
    return session.change(async (transaction, audit) => {
      const view = viewOf(await transaction.token.create({ data: { ...token, expiresAt, hash: hashSecret(secret) } }));
      await audit({ action: 'token.create', scope: token.scope, target: token.name, after: view });
      return { ...view, token: secret };
    });
  },
);

export const revokeToken = defineUseCase(
  {
    route: 'DELETE /tokens/{id}',
    summary: 'Revoke an API token',
    role: 'administrator',
    input: z.strictObject({ id: idSchema, reason }),
  },
  (session, { id, reason }): Promise<{ id: string }> =>
    session.change(async (transaction, audit) => {
      const token = await transaction.token.findFirst({ where: { id, ...session.within('farm', 'administrator') } });
      if (!token) throw notFound('token');
      await audit({
        action: 'token.revoke',
        scope: token.scope as Scope,
        target: token.name,
        reason,
        before: viewOf(token),
      });
      return transaction.token.delete({ where: { id }, select: { id: true } });
    }),
);

function viewOf({ id, name, role, scope, createdAt, expiresAt }: Token): TokenView {
  return { id, name, role, scope, createdAt: isoTime(createdAt), expiresAt: expiresAt && isoTime(expiresAt) };
}
