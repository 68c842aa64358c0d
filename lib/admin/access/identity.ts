import { z } from 'zod';
import { hashSecret, newSecret } from '../../db/ids.ts';
import { AdminError } from '../core/errors.ts';
import type { Farm } from '../core/farm.ts';
import { Session } from '../core/session.ts';
import { verifyPassword } from './passwords.ts';
import { beginSession } from './user-sessions.ts';

const MOST_ATTEMPTS = 10;
const ATTEMPT_WINDOW = 15 * 60_000;

/** It takes all that Entra allows in a user's name. A colon would let a person pass for a token in the audit log. */
export const userNameSchema: z.ZodString = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@+'’!#^~ -]{0,199}$/u,
    "A name begins with a letter or a digit, and holds those, spaces and . _ @ + - ' ! # ^ ~",
  );

/** Whoever can reach the database itself is an administrator. It is the way in when nobody can sign in. */
export function sessionOnDatabase(farm: Farm, name: string): Session {
  return new Session(farm, { name, grants: [{ role: 'administrator', scope: 'farm' }] });
}

/** Resolves to the id of the new session. */
export async function signInWithPassword(farm: Farm, typedName: string, password: string): Promise<string | undefined> {
  const name = userNameSchema.safeParse(typedName).data;
  if (name === undefined) return undefined;
  const user = await farm.prisma.user.findUnique({ where: { name } });
  const isRight = await attemptPassword(farm, name, password, user?.passwordHash);

  const signedIn = isRight && user && !user.disabled ? user : undefined;
  // What was typed for an unknown name is often a password.
  await auditSignIn(farm, user?.name ?? '(unknown user)', signedIn !== undefined, { by: 'password' });
  return signedIn && beginSession(farm, signedIn);
}

/** Each attempt is counted before it is checked, so that many at once get no more guesses. */
export async function attemptPassword(
  { prisma }: Farm,
  name: string,
  password: string,
  hash: string | null | undefined,
): Promise<boolean> {
  const attempts = prisma.signInAttempt;
  await attempts.deleteMany({ where: { at: { lt: new Date(Date.now() - ATTEMPT_WINDOW) } } });
  const { id } = await attempts.create({ data: { name: hashSecret(name) } });
  if ((await attempts.count({ where: { name: hashSecret(name), id: { lte: id } } })) > MOST_ATTEMPTS) {
    await attempts.deleteMany({ where: { id } });
    throw new AdminError(
      'throttled',
      'Too many wrong passwords. Try again in 15 minutes, or ask an administrator for a reset link.',
    );
  }

  const isRight = await verifyPassword(password.slice(0, 1000), hash);
  if (isRight) await attempts.deleteMany({ where: { name: hashSecret(name) } });
  return isRight;
}

/** The first console to ask makes it. All consoles then share it, also after a restart. */
export async function sessionSecret({ prisma }: Farm): Promise<string> {
  await prisma.farm.updateMany({ where: { authSecret: null }, data: { authSecret: newSecret() } });
  return String((await prisma.farm.findFirstOrThrow()).authSecret);
}

export function auditSignIn(farm: Farm, name: string, succeeded: boolean, details: object): Promise<void> {
  return new Session(farm, { name, grants: [] }).audit({
    action: succeeded ? 'sign-in' : 'sign-in.failed',
    scope: 'farm',
    after: details,
  });
}
