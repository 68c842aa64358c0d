import { headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { getServerSession } from 'next-auth';
import { cache } from 'react';
import { address } from '@/components/ui/address';
import { findSession, type SignedIn } from '@/lib/admin/access/user-sessions';
import { hasAnyRole } from '@/lib/admin/core/roles';
import { Session } from '@/lib/admin/core/session';
import { withAdminErrors } from '@/lib/admin/core/use-case';
import { authOptions } from './auth';
import { farm } from './farm';

/** The cookie only names the session. Whether that has ended, and its user's roles, are read for each request. */
export async function signedIn(): Promise<SignedIn | undefined> {
  const id = (await getServerSession(authOptions()))?.sessionId;
  return id === undefined ? undefined : withAdminErrors(farm(), () => findSession(farm(), id));
}

export const browserSession: () => Promise<Session | undefined> = cache(async () => {
  const actor = (await signedIn())?.actor;
  return actor && new Session(farm(), actor);
});

/** Sends anyone else to sign in, and from there back to the address that they asked for. */
export async function requireSession(): Promise<Session> {
  const next = (await headers()).get('x-perdure-address');
  return (await browserSession()) ?? redirect(address('/sign-in', { next: next === '/' ? undefined : next }));
}

/** Someone with no role has only their tasks. */
export async function requireRole(): Promise<Session> {
  const session = await requireSession();
  return hasAnyRole(session.actor) ? session : redirect('/tasks');
}
