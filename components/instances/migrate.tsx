'use client';

import { GitBranch } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { perform } from '@/app/actions';
import { CloseButton, Dialog } from '../ui/dialog';
import { ReasonField, SelectField } from '../ui/field';
import { Form } from '../ui/form';
import { Failed, Notice } from '../ui/states';
import { useResult } from '../ui/use-result';

export function Migrate({ id, versions }: { id: string; versions: readonly number[] }): ReactNode {
  return (
    <Dialog icon={<GitBranch />} trigger="Migrate" title="Migrate this instance" disabled={versions.length === 0}>
      {(close) => <MigrateForm id={id} versions={versions} onDone={close} />}
    </Dialog>
  );
}

function MigrateForm({ id, versions, onDone }: { id: string; versions: readonly number[]; onDone(): void }): ReactNode {
  const [version, setVersion] = useState(String(versions[0]));
  const dryRun = useResult('migrateInstance', { id, version, dryRun: true });
  const obstacles = dryRun?.value?.obstacles;

  const migrate = async ({ reason }: Record<string, string>): Promise<string | undefined> => {
    const { problem } = await perform('migrateInstance', { id, version, reason });
    if (!problem) onDone();
    return problem?.message;
  };

  return (
    <Form
      submit={`Migrate to version ${version}`}
      isDisabled={obstacles?.length !== 0}
      onSubmit={migrate}
      beside={<CloseButton />}
    >
      <SelectField
        label="To version"
        options={versions.map(String)}
        value={version}
        onChange={(event) => setVersion(event.target.value)}
      />
      {dryRun?.problem ? (
        <Failed problem={dryRun.problem} />
      ) : (
        <Notice tone={obstacles?.length ? 'warning' : 'info'}>
          {obstacles
            ? obstacles.join(' ') || 'Its waits and its variables fit that version.'
            : 'Trying it in a dry run…'}
        </Notice>
      )}
      <ReasonField />
    </Form>
  );
}
