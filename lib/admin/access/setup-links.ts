import { z } from 'zod';
import type { User } from '../../db/generated/client.ts';
import { hashSecret, newSecret } from '../../db/ids.ts';
import { sqlIn, type Transaction } from '../../db/prisma.ts';
import { SETTINGS } from '../../settings/schema.ts';
import { AdminError, checked } from '../core/errors.ts';
import type { Farm } from '../core/farm.ts';
import { type Actor, type Grant, hasRole } from '../core/roles.ts';
import { Session } from '../core/session.ts';
import { withAdminErrors } from '../core/use-case.ts';
import { type DatabaseState, databaseStates } from '../monitoring/databases.ts';
import { changeSettings } from '../settings/settings.ts';
import { sessionOnDatabase, userNameSchema } from './identity.ts';
import { hashPassword, passwordSchema } from './passwords.ts';

const LINK_LIFE = 24 * 3_600_000;

const formSchema = z.object({
  token: z.string(),
  name: userNameSchema,
  password: passwordSchema,
  keepCompleted: SETTINGS.keepCompleted.schema.default('forever'),
  keepTracking: SETTINGS.keepTracking.schema.default('forever'),
});

export type SetupForm = z.input<typeof formSchema>;

export type SetupPurpose =
  | { readonly kind: 'first-run'; readonly databases: DatabaseState[] }
  | { readonly kind: 'password'; readonly name: string };

/** The path of a link that works once, for a day. It ends sooner if the user's password changes, or its issuer loses their role. */
export async function issueLink(transaction: Transaction, user?: User, issuer?: Actor): Promise<string> {
  const token = newSecret();
  if (user) await transaction.setupLink.deleteMany({ where: { userId: user.id } });
  await transaction.setupLink.create({
    data: {
      hash: hashSecret(token),
      userId: user?.id,
      generation: user?.generation,
      issuerId: issuer?.ownerId,
      tokenId: issuer?.tokenId,
      expiresAt: new Date(Date.now() + LINK_LIFE),
    },
  });
  return `/setup?token=${token}`;
}

/** A link that creates the first administrator, while nobody has a role. */
export async function firstRunLink({ prisma }: Farm): Promise<string | undefined> {
  return (await prisma.grant.count()) === 0 ? issueLink(prisma) : undefined;
}

export function purposeOfLink(farm: Farm, token: string): Promise<SetupPurpose> {
  return withAdminErrors(farm, async () => {
    const user = await userOfLink(farm.prisma, token);
    return user ? { kind: 'password', name: user.name } : { kind: 'first-run', databases: await databaseStates(farm) };
  });
}

/** Resolves to the name to sign in with. */
export function followLink(farm: Farm, form: unknown): Promise<{ name: string }> {
  return withAdminErrors(farm, async () => {
    await userOfLink(farm.prisma, z.object({ token: z.string() }).safeParse(form).data?.token ?? '');
    const { token, password, name: chosen, ...retention } = checked(formSchema, form);
    const passwordHash = await hashPassword(password);

    const { name, isFirst } = await farm.prisma.$transaction(async (transaction) => {
      await lockUsers(transaction);
      const known = await userOfLink(transaction, token);
      if (!known && (await transaction.user.findUnique({ where: { name: chosen } })))
        throw new AdminError('refused', `There is already a user ${chosen}. Choose another name.`);
      const user = known
        ? await transaction.user.update({
            where: { id: known.id },
            data: { passwordHash, generation: { increment: 1 } },
          })
        : await transaction.user.create({
            data: { name: chosen, passwordHash, grants: { create: { role: 'administrator', scope: 'farm' } } },
          });
      await transaction.setupLink.deleteMany({ where: { userId: known?.id ?? null } });
      await transaction.signInAttempt.deleteMany({ where: { name: hashSecret(user.name) } });

      const note = { action: known ? 'user.password' : 'user.create', scope: 'farm', target: user.name } as const;
      await new Session(farm, { name: user.name, grants: [] }).audit(note, transaction);
      return { name: user.name, isFirst: !known };
    });

    const limited = Object.entries(retention).filter(([, value]) => value !== 'forever');
    if (isFirst && limited.length > 0)
      await changeSettings(sessionOnDatabase(farm, name), {
        ...Object.fromEntries(limited),
        reason: 'Chosen at the first run',
      });
    return { name };
  });
}

/** Changes to users go one at a time, so that two cannot each leave the other as the last administrator. */
export async function lockUsers(transaction: Transaction): Promise<void> {
  await sqlIn(transaction)("select 1 from pg_advisory_xact_lock(hashtext('perdure users'))");
}

async function userOfLink(transaction: Transaction, token: string): Promise<{ id: string; name: string } | null> {
  const link = await transaction.setupLink.findUnique({
    where: { hash: hashSecret(token), expiresAt: { gt: new Date() } },
    include: { user: true, issuer: { include: { grants: true } } },
  });
  const issuer = link?.issuer;
  const isWithdrawn =
    issuer && (issuer.disabled || !hasRole({ grants: issuer.grants as Grant[] }, 'administrator', 'farm'));
  if (link && !isWithdrawn) {
    const { user, generation } = link;
    if (user ? user.generation === generation && !user.disabled : (await transaction.grant.count()) === 0) return user;
  }
  throw new AdminError(
    'not-allowed',
    'This link has been used, has expired or was withdrawn. An administrator can make another, and so can "perdure users recover".',
  );
}
