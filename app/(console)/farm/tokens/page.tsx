import { Plus } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { screen } from '@/app/_server/screen';
import { GrantFields } from '@/components/access/grant-fields';
import { Section, Workspace } from '@/components/frame/workspace';
import { ActionDialog } from '@/components/ui/action-dialog';
import { choicesAmong, ReasonField, SelectField, TextField } from '@/components/ui/field';
import { Notice } from '@/components/ui/states';
import { Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { DAYS_AFTER_SIGN_IN, type TokenView } from '@/lib/admin/access/tokens';
import { scopesOf } from '@/lib/admin/core/roles';
import { listKeys, listTokens, whoAmI } from '@/lib/admin/index';
import { applicationOf } from '@/lib/settings/scope';

export const metadata: Metadata = { title: 'Tokens and keys' };

export default screen(async ({ session, scope }) => {
  const [tokens, keys, services, account] = await Promise.all([
    listTokens(session, {}),
    listKeys(session, { scope }),
    session.services(scope, 'administrator'),
    whoAmI(session, {}),
  ]);
  const [administered = 'farm'] = scopesOf(session.actor, 'administrator');
  const open = new Set<string>(services.filter(({ isOpen }) => isOpen).map(applicationOf));
  const applications = choicesAmong([...new Set(services.map(applicationOf))]);

  return (
    <Workspace
      title="Tokens and keys"
      actions={
        <>
          <ActionDialog
            action="createToken"
            reveals="token"
            icon={<Plus />}
            trigger="Create an API token"
            title="Create an API token"
            submit="Create"
          >
            <TextField
              label="Name"
              name="name"
              required
              hint="The audit log knows it by this. A name that was used before gets an ending."
            />
            <GrantFields scope={administered} />
            <TextField label="Expires in (optional)" name="expiresIn" placeholder="90 days" />
            {!account.hasPassword && (
              <Notice>
                You use single sign-on, so the token works only while you have signed in within the last{' '}
                {DAYS_AFTER_SIGN_IN} days.
              </Notice>
            )}
            <ReasonField />
          </ActionDialog>
          <ActionDialog
            action="createKey"
            reveals="key"
            icon={<Plus />}
            trigger="Create an application key"
            title="Create an application key"
            submit="Create"
          >
            <TextField label="Name" name="name" required hint="Steps see it as the caller." />
            {applications ? (
              <SelectField
                label="Application"
                name="scope"
                options={applications.map((name) => [
                  name,
                  open.has(name) ? `${name}, which is open and takes calls with no key` : name,
                ])}
              />
            ) : (
              <TextField label="Application" name="scope" required placeholder="app:SITE/APP" />
            )}
            <TextField label="Only these operations (optional)" name="operations" placeholder="Submit, Payment.Pay" />
            <ReasonField />
          </ActionDialog>
        </>
      }
    >
      <Section title="API tokens, for scripts that operate the farm">
        <Table
          label="API tokens"
          rows={tokens.items}
          keyOf={({ id }) => id}
          empty="There are none."
          columns={{
            Name: nameAndState,
            Role: (token) => `${token.role} on ${token.scope}`,
            Created: creation,
            Expires: ({ expiresAt }) =>
              expiresAt ? (
                <>
                  {Date.parse(expiresAt) <= Date.now() && <b className="text-bad">Expired</b>} <Time at={expiresAt} />
                </>
              ) : (
                'Never'
              ),
            Actions: (token) => revoke('revokeToken', token),
          }}
        />
      </Section>
      <Section title="Application keys, for programs that call services">
        <Table
          label="Application keys"
          rows={keys.items}
          keyOf={({ id }) => id}
          empty="There are none here, so only open applications can be called."
          columns={{
            Name: ({ name }) => name,
            Application: (key) => key.scope,
            Operations: ({ operations }) => operations.join(', ') || 'All',
            Created: creation,
            Actions: (key) => revoke('revokeKey', key),
          }}
        />
      </Section>
    </Workspace>
  );
});

function nameAndState({ name, owner, signInDueAt, blockedBecause }: TokenView): ReactNode {
  return (
    <div className="py-1">
      {name}
      {blockedBecause && <div className="text-xs text-bad">Blocked. {blockedBecause}</div>}
      {!blockedBecause && signInDueAt && (
        <div className="text-xs text-muted">
          Stops <Time at={signInDueAt} />, unless {owner} signs in again.
        </div>
      )}
    </div>
  );
}

function creation({ createdAt, createdBy }: { createdAt: string; createdBy: string }): ReactNode {
  return (
    <>
      <Time at={createdAt} /> {createdBy && `by ${createdBy}`}
    </>
  );
}

function revoke(action: 'revokeToken' | 'revokeKey', { id, name }: { id: string; name: string }): ReactNode {
  return (
    <ActionDialog
      action={action}
      input={{ id }}
      trigger="Revoke"
      className="link py-1"
      title={`Revoke ${name}`}
      submit="Revoke"
      isDestructive
    >
      <ReasonField />
    </ActionDialog>
  );
}
