import type { ReactNode } from 'react';
import { SelectField, TextField } from '../ui/field';

const ROLES = [
  ['observer', 'Observer: reads, but sees no variables or messages'],
  ['operator', 'Operator: also sees those, and commands instances'],
  ['administrator', 'Administrator: also changes settings and access'],
] as const;

export function GrantFields({ scope }: { scope: string }): ReactNode {
  return (
    <>
      <SelectField label="Role" name="role" options={ROLES} />
      <TextField
        label="Scope"
        name="scope"
        required
        defaultValue={scope}
        hint="farm, site:SITE, app:SITE/APP or service:SITE/APP/SERVICE"
      />
    </>
  );
}
