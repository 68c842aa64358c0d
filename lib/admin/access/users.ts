import { z } from 'zod';
import type { User } from '../../db/generated/client.ts';
import type { Transaction } from '../../db/prisma.ts';
import { wordOf } from '../../persistence/query/filter.ts';
import { kindOf, type Scope } from '../../settings/scope.ts';
import { scopeSchema } from '../../settings/scope-schema.ts';
import { AdminError } from '../core/errors.ts';
import { type Grant, ROLES } from '../core/roles.ts';
import type { AuditNote, Session } from '../core/session.ts';
import { defineUseCase, reason } from '../core/use-case.ts';
import { giveBackLostTasks } from '../tasks/assignment.ts';
import { assigneeNames, rememberAssignees } from './groups.ts';
import { userNameSchema } from './identity.ts';
import { issueLink, lockUsers } from './setup-links.ts';

export const roleSchema: z.ZodType<Grant['role']> = wordOf(ROLES);

export const grantScopeSchema: z.ZodDefault<z.ZodType<Scope, string>> = scopeSchema
  .refine((scope) => kindOf(scope) !== 'server', 'A role is granted on the farm, a site, an application or a service')
  .default('farm');

export interface UserView {
  readonly name: string;
  readonly signsInWith: 'password' | 'provider' | 'nothing yet';
  readonly disabled: boolean;
  /** The provider's issuer and its id for the user, which say who holds the name. */
  readonly subject: string | null;
  /** One that is `fromGroups` can be taken away only at the provider. */
  readonly grants: readonly (Grant & { readonly fromGroups: boolean })[];
  /** Empty unless the reader is an administrator of the farm. */
  readonly groups: readonly string[];
  /** Why the provider gave no groups at the last sign-in. */
  readonly groupsProblem: string | null;
}

export const listUsers = defineUseCase(
  {
    route: 'GET /users',
    summary: 'List the users who have a role in your scope or, for an administrator of the farm, all',
    role: 'administrator',
    input: z.strictObject({}),
  },
  async (session): Promise<{ items: UserView[] }> => {
    const mine = session.within('farm', 'administrator');
    const hasFarm = session.may('administrator', 'farm');
    const where = hasFarm ? {} : { grants: { some: mine } };
    const users = await session.farm.prisma.user.findMany({
      where,
      include: { grants: { where: mine, orderBy: [{ scope: 'asc' }, { fromGroups: 'asc' }] } },
      orderBy: { name: 'asc' },
    });
    return {
      items: users.map(({ name, subject, passwordHash, disabled, grants, groups, groupsProblem }) => ({
        name,
        subject,
        groupsProblem,
        disabled,
        groups: hasFarm ? groups : [],
        signsInWith: subject ? 'provider' : passwordHash ? 'password' : 'nothing yet',
        grants: grants.map(({ role, scope, fromGroups }) => ({ role, scope: scope as Scope, fromGroups })),
      })),
    };
  },
);

export const createUser = defineUseCase(
  {
    route: 'POST /users',
    summary:
      'Create a user, with or without a role. The answer has the path of the one-time link that sets their password',
    role: 'administrator',
    input: z.strictObject({
      name: userNameSchema,
      role: roleSchema.nullish(),
      scope: grantScopeSchema,
      groups: assigneeNames.optional(),
      reason,
    }),
  },
  async (session, { name, role, scope, groups, reason }): Promise<{ name: string; link: string }> => {
    // Whoever holds the link is the user, with every role that others grant that name later.
    requireFarmAdministrator(session);
    await session.services(scope);
    return session.change(async (transaction, audit) => {
      await lockUsers(transaction);
      if (await transaction.user.findUnique({ where: { name } }))
        throw new AdminError('refused', `There is already a user ${name}.`);
      const user = await transaction.user.create({
        data: { name, groups, grants: { create: role ? { role, scope } : [] } },
      });
      await audit({ action: 'user.create', scope, target: name, reason, after: { role, groups } });
      return { name, link: await issueLink(transaction, user, session.actor) };
    });
  },
);

/** The user must exist. A role for a name that nobody has yet would go to whoever first signs in with that name. */
export const grantRole = defineUseCase(
  {
    route: 'PUT /users/{name}/role',
    summary: 'Give a user a role on a scope, or with null take it away',
    role: 'administrator',
    input: z.strictObject({ name: userNameSchema, role: roleSchema.nullable(), scope: grantScopeSchema, reason }),
  },
  async (session, { name, role, scope, reason }) => {
    session.require('administrator', scope);
    if (role) await session.services(scope);
    return changeUser(session, name, async (transaction, { id: userId, subject }) => {
      const held = await transaction.grant.findMany({ where: { userId, scope } });
      const before = held.find(({ fromGroups }) => !fromGroups);
      if (!role && !before && held.length > 0)
        throw new AdminError('refused', `${name} has that role from their groups. Take it away at the provider.`);

      await transaction.grant.deleteMany({ where: { userId, scope, fromGroups: false } });
      if (role) await transaction.grant.create({ data: { userId, scope, role } });
      const after = { role, subject: subject ?? undefined };
      return { action: 'user.role', scope, reason, before: { role: before?.role ?? null }, after };
    });
  },
);

export const setGroups = defineUseCase(
  {
    route: 'PUT /users/{name}/groups',
    summary: "Set a user's groups, which decide the tasks that they get",
    role: 'administrator',
    input: z.strictObject({ name: userNameSchema, groups: assigneeNames.default([]), reason }),
  },
  (session, { name, groups, reason }) => {
    requireFarmAdministrator(session);
    return changeUser(session, name, async (transaction, user) => {
      if (user.subject) throw new AdminError('refused', `${name} gets their groups from the provider.`);
      await transaction.user.update({ where: { id: user.id }, data: { groups } });
      return { action: 'user.groups', scope: 'farm', reason, before: { groups: user.groups }, after: { groups } };
    });
  },
);

export const disableUser = defineUseCase(
  {
    route: 'PATCH /users/{name}',
    summary: 'Disable a user, which stops their sessions and tokens at once, or enable them again',
    role: 'administrator',
    input: z.strictObject({ name: userNameSchema, disabled: z.boolean(), reason }),
  },
  (session, { name, disabled, reason }) => {
    requireFarmAdministrator(session);
    return changeUser(session, name, async (transaction, user) => {
      await transaction.user.update({
        where: { id: user.id },
        data: { disabled, generation: { increment: disabled ? 1 : 0 } },
      });
      return {
        action: disabled ? 'user.disable' : 'user.enable',
        scope: 'farm',
        reason,
        before: { disabled: user.disabled },
        after: { disabled },
      };
    });
  },
);

export const deleteUser = defineUseCase(
  {
    route: 'DELETE /users/{name}',
    summary: 'Delete a user, with the tokens that they made',
    role: 'administrator',
    input: z.strictObject({ name: userNameSchema, reason }),
  },
  (session, { name, reason }) => {
    requireFarmAdministrator(session);
    return changeUser(session, name, async (transaction, { id }) => {
      const { grants, tokens } = await transaction.user.delete({
        where: { id },
        include: { grants: { select: { role: true, scope: true } }, tokens: { select: { name: true } } },
      });
      return {
        action: 'user.delete',
        scope: 'farm',
        reason,
        before: { grants, tokens: tokens.map((token) => token.name) },
      };
    });
  },
);

export const resetPassword = defineUseCase(
  {
    route: 'POST /users/{name}/reset',
    summary: 'Make a one-time link that sets a new password, and answer with its path',
    role: 'administrator',
    input: z.strictObject({ name: userNameSchema, reason }),
  },
  async (session, { name, reason }): Promise<{ name: string; link: string }> => {
    requireFarmAdministrator(session);
    let link = '';
    await changeUser(session, name, async (transaction, user) => {
      if (user.subject) throw new AdminError('refused', `${name} signs in at the provider, and has no password here.`);
      if (user.disabled) throw new AdminError('refused', `${name} is disabled. Enable them first.`);
      link = await issueLink(transaction, user, session.actor);
      return { action: 'user.reset', scope: 'farm', reason };
    });
    return { name, link };
  },
);

/** The way back in: makes the user an enabled administrator of the farm, and returns a link that sets their password. */
export async function recoverUser(session: Session, name: string): Promise<string> {
  const exists = await session.farm.prisma.user.findUnique({ where: { name: userNameSchema.parse(name) } });
  if (!exists) return (await createUser(session, { name, role: 'administrator' })).link;
  // Anyone at the provider may have come with this name, and must not become an administrator by it.
  if (exists.subject)
    throw new AdminError(
      'refused',
      `${exists.name} signs in at the provider. Recover with another name, or a new one.`,
    );
  await grantRole(session, { name, role: 'administrator' });
  await disableUser(session, { name, disabled: false });
  return (await resetPassword(session, { name })).link;
}

function requireFarmAdministrator(session: Session): void {
  if (!session.may('administrator', 'farm'))
    throw new AdminError('not-allowed', 'This needs the role administrator on the whole farm.');
}

async function changeUser(
  session: Session,
  name: string,
  change: (transaction: Transaction, user: User) => Promise<AuditNote>,
): Promise<{ name: string }> {
  await session.change(async (transaction, audit) => {
    const administrators = (): Promise<number> =>
      transaction.user.count({
        where: { disabled: false, grants: { some: { role: 'administrator', scope: 'farm' } } },
      });
    await lockUsers(transaction);
    const user = await transaction.user.findUnique({ where: { name } });
    if (!user)
      throw new AdminError(
        'not-found',
        'There is no such user. With single sign-on, a user exists once they have signed in.',
      );

    const hadOne = (await administrators()) > 0;
    await rememberAssignees(transaction, user);
    await audit({ ...(await change(transaction, user)), target: name });
    if (hadOne && (await administrators()) === 0)
      throw new AdminError('refused', `${name} is the last administrator of the farm. Make someone else one first.`);
  });
  await giveBackLostTasks(session, name);
  return { name };
}
