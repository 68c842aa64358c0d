import { getServerSession } from 'next-auth';
import { cache } from 'react';
import { actorOfUser } from '@/lib/admin/access/identity';
import { Session } from '@/lib/admin/session';
import { explaining } from '@/lib/admin/use-case';
import { authOptions } from './auth';
import { farm } from './farm';

/** The cookie says only who it is. Their roles, and whether they still have any, are read for each request. */
export const browserSession: () => Promise<Session | undefined> = cache(async () => {
  const signedIn = (await getServerSession(authOptions()))?.signedIn;
  const actor = signedIn && (await explaining(farm(), () => actorOfUser(farm(), signedIn)));
  return actor && new Session(farm(), actor);
});
