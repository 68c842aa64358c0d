import type { NextAuthOptions } from 'next-auth';
import Credentials from 'next-auth/providers/credentials';
import type { OAuthConfig } from 'next-auth/providers/oauth';
import { type SignedIn, signInWithPassword, signInWithProvider } from '@/lib/admin/access/identity';
import { type Provider, providerFrom } from '@/lib/admin/access/provider';
import { explaining } from '@/lib/admin/use-case';
import { farm } from './farm';

declare module 'next-auth' {
  interface User {
    signedIn?: SignedIn;
  }
  interface Session {
    signedIn?: SignedIn;
  }
}

const SESSION_SECONDS = 12 * 3600;

export function authOptions(): NextAuthOptions {
  const provider = providerFrom(process.env);
  const passwords = Credentials({
    credentials: { name: {}, password: {} },
    async authorize(typed) {
      const signedIn = await explaining(farm(), () =>
        signInWithPassword(farm(), String(typed?.name), String(typed?.password)),
      );
      return signedIn ? { id: signedIn.id, signedIn: essentials(signedIn) } : null;
    },
  });

  return {
    providers: provider ? [passwords, openIdConnect(provider)] : [passwords],
    session: { strategy: 'jwt', maxAge: SESSION_SECONDS },
    pages: { signIn: '/sign-in', error: '/sign-in' },
    callbacks: {
      signIn: ({ user }) => user.signedIn !== undefined,
      jwt: ({ token, user }) => (user?.signedIn ? { signedIn: user.signedIn } : token),
      session: ({ session, token }) => ({ expires: session.expires, signedIn: token.signedIn as SignedIn }),
    },
  };
}

function openIdConnect(provider: Provider): OAuthConfig<Record<string, unknown>> {
  const { name, issuer, clientId, clientSecret, scopes } = provider;
  return {
    id: 'oidc',
    type: 'oauth',
    name,
    clientId,
    clientSecret,
    wellKnown: `${issuer}/.well-known/openid-configuration`,
    authorization: { params: { scope: scopes } },
    checks: ['pkce', 'state', 'nonce'],
    idToken: true,
    // Some providers put the groups in the ID token, and others only in the user info.
    userinfo: {
      async request({ client, tokens }) {
        const set = tokens as Parameters<typeof client.userinfo>[0] & { claims(): object };
        return { ...set.claims(), ...(client.issuer.userinfo_endpoint ? await client.userinfo(set) : {}) };
      },
    },
    async profile(claims) {
      const subject = `${issuer} ${claims.sub}`;
      const given = String(claims.preferred_username ?? claims.email ?? claims.sub);
      const signedIn = await signInWithProvider(farm(), { subject, name: given, grants: provider.grantsOf(claims) });
      return { id: subject, signedIn: signedIn && essentials(signedIn) };
    },
  };
}

function essentials({ id, name, generation }: SignedIn): SignedIn {
  return { id, name, generation };
}
