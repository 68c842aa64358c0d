import { KeyRound } from 'lucide-react';
import type { Metadata } from 'next';
import { screen } from '@/app/_server/screen';
import { NewPasswordField } from '@/components/access/setup-form';
import { Workspace } from '@/components/frame/workspace';
import { ActionDialog } from '@/components/ui/action-dialog';
import { TextField } from '@/components/ui/field';
import { Table } from '@/components/ui/table';
import { whoAmI } from '@/lib/admin/index';

export const metadata: Metadata = { title: 'Your account' };

export default screen(async ({ session }) => {
  const { name, grants } = await whoAmI(session, {});
  return (
    <Workspace
      title={name}
      actions={
        <ActionDialog
          action="changePassword"
          icon={<KeyRound />}
          trigger="Change your password"
          title="Change your password"
          submit="Change and sign out"
        >
          <TextField label="Current password" name="current" type="password" required autoComplete="current-password" />
          <NewPasswordField />
        </ActionDialog>
      }
    >
      <Table
        label="Your roles"
        rows={grants}
        keyOf={({ scope }) => scope}
        empty=""
        columns={{ Role: ({ role }) => role, Scope: ({ scope }) => scope }}
      />
    </Workspace>
  );
});
