import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Prisma, Token } from '../../db/generated/client.ts';
import { hashSecret, newSecret } from '../../db/ids.ts';
import type { Transaction } from '../../db/prisma.ts';
import { idSchema, nameSchema } from '../../persistence/query/filter.ts';
import { duration } from '../../settings/schema.ts';
import type { Scope } from '../../settings/scope.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import { AdminError, notFound } from '../core/errors.ts';
import type { Farm } from '../core/farm.ts';
import { type Actor, type Grant, hasRole } from '../core/roles.ts';
import { defineUseCase, reason } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';
import { lockUsers } from './setup-links.ts';
import { grantScopeSchema, roleSchema } from './users.ts';

/**
 * Perdure hears from a sign-in provider only when someone signs in, so it never learns that a person has been removed
 * there. Their tokens therefore stop this long after their last sign-in.
 */
export const DAYS_AFTER_SIGN_IN = 30;

export interface TokenView extends Pick<Token, 'id' | 'name' | 'role' | 'scope' | 'createdBy'> {
  /** The person who made it, also by way of other tokens. Null if it was made on the database itself. */
  readonly owner: string | null;
  /** For an owner with single sign-on, when it stops working unless they sign in again. */
  readonly signInDueAt: string | null;
  /** Its owner is disabled, no longer has its role, or has not signed in for too long. */
  readonly isBlocked: boolean;
  /** Which of those it is, and what to do about it. */
  readonly blockedBecause: string | null;
  readonly createdAt: string;
  readonly expiresAt: string | null;
}

const WITH_OWNER = { owner: { include: { grants: true } } } as const;

type OwnedToken = Prisma.TokenGetPayload<{ include: typeof WITH_OWNER }>;

/** Throws unless the token works now. */
export async function actorOfToken({ prisma }: Farm, secret: string): Promise<Actor> {
  const token = await prisma.token.findUnique({ where: { hash: hashSecret(secret) }, include: WITH_OWNER });
  if (!token || (token.expiresAt && token.expiresAt <= new Date()))
    throw new AdminError('sign-in-required', 'The token is unknown, revoked or expired.');
  const cause = whyBlocked(token);
  if (cause) throw new AdminError('sign-in-required', `The token is blocked. ${cause}`);

  const { id: tokenId, name, role, scope, ownerId } = token;
  return { name: `token:${name}`, grants: [{ role, scope: scope as Scope }], tokenId, ownerId: ownerId ?? undefined };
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
      include: WITH_OWNER,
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
      reason,
    }),
  },
  async (session, { name: wanted, role, scope, expiresIn, reason }): Promise<TokenView & { token: string }> => {
    await session.requireKnown('administrator', scope);
    const { name: createdBy, ownerId } = session.actor;
    const secret = newSecret('perdure_');
    const expiresAt = expiresIn === undefined ? null : new Date(Date.now() + parseDuration(expiresIn));
    return session.change(async (transaction, audit) => {
      const id = randomUUID();
      const name = (await isTaken(transaction, wanted)) ? `${wanted}-${id.slice(0, 8)}` : wanted;
      const data = { id, name, role, scope, expiresAt, createdBy, ownerId, hash: hashSecret(secret) };
      const view = viewOf(await transaction.token.create({ data, include: WITH_OWNER }));
      await audit({ action: 'token.create', scope, target: name, reason, after: view });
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
      const token = await transaction.token.findFirst({
        where: { id, ...session.within('farm', 'administrator') },
        include: WITH_OWNER,
      });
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

/** The audit log knows a token by its name, so no name is given twice, not even after its token is revoked. */
async function isTaken(transaction: Transaction, name: string): Promise<boolean> {
  await lockUsers(transaction);
  return (await transaction.auditEntry.count({ where: { action: 'token.create', target: name } })) > 0;
}

function whyBlocked(token: OwnedToken): string | null {
  const { owner, role, scope } = token;
  if (!owner) return null;
  if (owner.disabled) return `Its maker, ${owner.name}, is disabled.`;
  if (!hasRole({ grants: owner.grants as Grant[] }, role, scope as Scope))
    return `Its maker, ${owner.name}, no longer has the role ${role} on ${scope}.`;
  if (Date.now() < (signInDeadline(token) ?? Number.POSITIVE_INFINITY)) return null;
  return `Its maker, ${owner.name}, uses single sign-on and has not signed in for ${DAYS_AFTER_SIGN_IN} days. It works again once they sign in to the console.`;
}

function signInDeadline({ owner }: OwnedToken): number | null {
  if (!owner?.subject) return null;
  return (owner.signedInAt ?? owner.createdAt).getTime() + parseDuration(`${DAYS_AFTER_SIGN_IN} days`);
}

function viewOf(token: OwnedToken): TokenView {
  const { id, name, role, scope, createdBy, owner, createdAt, expiresAt } = token;
  const [deadline, blockedBecause] = [signInDeadline(token), whyBlocked(token)];
  return {
    ...{ id, name, role, scope, createdBy },
    owner: owner?.name ?? null,
    signInDueAt: deadline === null ? null : isoTime(deadline),
    isBlocked: blockedBecause !== null,
    blockedBecause,
    createdAt: isoTime(createdAt),
    expiresAt: expiresAt && isoTime(expiresAt),
  };
}
