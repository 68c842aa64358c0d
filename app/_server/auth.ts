import type { NextAuthOptions } from 'next-auth';
import Credentials from 'next-auth/providers/credentials';
import { signInWithPassword } from '@/lib/admin/access/identity';
import { providerFrom } from '@/lib/admin/access/provider';
import { endSession, SESSION_SECONDS } from '@/lib/admin/access/user-sessions';
import { withAdminErrors } from '@/lib/admin/core/use-case';
import { farm } from './farm';
import { openIdConnect } from './openid-connect';

declare module 'next-auth' {
  interface User {
    sessionId?: string;
  }
  interface Session {
    sessionId?: string;
  }
}

export function authOptions(): NextAuthOptions {
  const provider = providerFrom(process.env);
  const passwords = Credentials({
    credentials: { name: {}, password: {} },
    async authorize(typed) {
      const sessionId = await withAdminErrors(farm(), () =>
        signInWithPassword(farm(), String(typed?.name), String(typed?.password)),
      );
      return sessionId ? { id: sessionId, sessionId } : null;
    },
  });

  return {
    providers: provider ? [passwords, openIdConnect(provider)] : [passwords],
    session: { strategy: 'jwt', maxAge: SESSION_SECONDS },
    pages: { signIn: '/sign-in', error: '/sign-in' },
    callbacks: {
      signIn: ({ user }) => user.sessionId !== undefined,
      jwt: ({ token, user }) => (user?.sessionId ? { sessionId: user.sessionId } : token),
      session: ({ session, token }) => ({ expires: session.expires, sessionId: token.sessionId as string }),
    },
    events: {
      signOut: ({ token }) => (typeof token?.sessionId === 'string' ? endSession(farm(), token.sessionId) : undefined),
    },
  };
}
