import { randomBytes } from 'node:crypto';
import type { Transaction } from '../../db/prisma.ts';
import type { Farm } from '../core/farm.ts';
import { Session } from '../core/session.ts';
import { giveBackLostTasks } from '../tasks/assignment.ts';
import { groupsOf, rememberAssignees } from './groups.ts';
import { auditSignIn, userNameSchema } from './identity.ts';
import type { ProviderIdentity } from './provider-claims.ts';
import { lockUsers } from './setup-links.ts';
import { beginSession } from './user-sessions.ts';

/**
 * Replaces the user's groups and the roles that those gave. Roles from an administrator stay.
 * A task that they took through a group that they have left goes back. A disabled user gets no session.
 */
export async function signInWithProvider(
  farm: Farm,
  { subject, names, grants, groups, groupsProblem }: ProviderIdentity,
): Promise<{ name: string; sessionId: string | undefined }> {
  const { user, hasLeftGroup } = await farm.prisma.$transaction(async (transaction) => {
    await lockUsers(transaction);
    const known = await transaction.user.findUnique({ where: { subject }, include: { grants: true } });
    const keptGrants = known?.grants.filter(({ fromGroups }) => !fromGroups) ?? [];
    const groupsNow = groupsOf({ groups, grants: [...keptGrants, ...grants] });
    const hasLeftGroup = known !== null && groupsOf(known).some((group) => !groupsNow.includes(group));
    if (hasLeftGroup) await rememberAssignees(transaction, known);

    const data = { groups: [...groups], groupsProblem, signedInAt: new Date() };
    const user = known
      ? await transaction.user.update({ where: { subject }, data })
      : await transaction.user.create({ data: { ...data, subject, name: await freeName(transaction, names) } });
    await transaction.grant.deleteMany({ where: { userId: user.id, fromGroups: true } });
    await transaction.grant.createMany({
      data: grants.map((grant) => ({ ...grant, userId: user.id, fromGroups: true })),
    });
    return { user, hasLeftGroup };
  });
  if (hasLeftGroup) await giveBackLostTasks(new Session(farm, { name: user.name, grants: [] }), user.name);

  const details = { by: 'provider', grants, groupsProblem: groupsProblem ?? undefined };
  await auditSignIn(farm, user.name, !user.disabled, details);
  return { name: user.name, sessionId: user.disabled ? undefined : await beginSession(farm, user) };
}

/**
 * A name at the provider gives no claim to a user of that name here. So one that is taken gets a random ending.
 * So does one that had to be respelled, since the new spelling may be someone else's.
 */
async function freeName(transaction: Transaction, names: readonly string[]): Promise<string> {
  const [wanted] = names.flatMap((name) => userNameSchema.safeParse(name).data ?? []);
  if (wanted && (await transaction.user.count({ where: { name: wanted } })) === 0) return wanted;

  const words = names[0]?.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}._@]*/gu) ?? ['user'];
  const stem = Array.from(wanted ?? words.join('-').toLowerCase()).slice(0, 180);
  return `${stem.join('')}+${randomBytes(4).toString('hex')}`;
}
