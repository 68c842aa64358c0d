'use client';

import type { ReactNode } from 'react';
import { completeSetup } from '@/app/actions';
import { SelectField, TextField } from '../ui/field';
import { Form } from '../ui/form';
import { signInAndGo } from './sign-in-form';

const RETENTION = ['forever', '1 year', '90 days', '30 days', '7 days'];

export function NewPasswordField(): ReactNode {
  return (
    <TextField
      label="New password"
      name="password"
      type="password"
      required
      minLength={10}
      autoComplete="new-password"
      hint="At least 10 characters."
    />
  );
}

/** With a name it sets that user's password. Without one it creates the first administrator. */
export function SetupForm({ token, name }: { token: string; name?: string }): ReactNode {
  const complete = async (fields: Record<string, string>): Promise<string | undefined> => {
    const { value, problem } = await completeSetup({ name: '', password: '', ...fields, token });
    return problem ? problem.message : signInAndGo(value.name, fields.password, '/');
  };

  return (
    <Form submit={name ? 'Set the password' : 'Create the administrator'} onSubmit={complete}>
      <TextField
        label="Name"
        name="name"
        required
        defaultValue={name}
        readOnly={name !== undefined}
        autoComplete="username"
        autoCapitalize="none"
      />
      <NewPasswordField />
      {!name && (
        <>
          <SelectField label="Keep finished instances for" name="keepCompleted" options={RETENTION} />
          <SelectField
            label="Keep tracking records for"
            name="keepTracking"
            options={RETENTION}
            hint="You can change both later, under Settings."
          />
        </>
      )}
    </Form>
  );
}
