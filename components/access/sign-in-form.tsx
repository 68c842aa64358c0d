'use client';

import { signIn } from 'next-auth/react';
import type { ReactNode } from 'react';
import { TextField } from '../ui/field';
import { Form } from '../ui/form';

/** Resolves to what went wrong, or leaves for `next`. */
export async function signInAndGo(
  name: string | undefined,
  password: string | undefined,
  next: string,
): Promise<string | undefined> {
  const result = await signIn('credentials', { name, password, redirect: false });
  if (result?.error) return result.error === 'CredentialsSignin' ? 'The name or the password is wrong.' : result.error;
  location.assign(next);
  return undefined;
}

export function SignInForm({ next }: { next: string }): ReactNode {
  return (
    <Form submit="Sign in" onSubmit={({ name, password }) => signInAndGo(name, password, next)}>
      <TextField label="Name" name="name" required autoComplete="username" autoCapitalize="none" />
      <TextField label="Password" name="password" type="password" required autoComplete="current-password" />
    </Form>
  );
}
