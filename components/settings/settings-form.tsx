'use client';

import { type ReactNode, useState } from 'react';
import { perform } from '@/app/actions';
import { groupBy } from '@/lib/db/grouping';
import { Section } from '../frame/workspace';
import { CloseButton, Dialog } from '../ui/dialog';
import { ReasonField, TextField } from '../ui/field';
import { Form } from '../ui/form';
import { counted } from '../ui/format';
import { Failed, Notice } from '../ui/states';
import { Table } from '../ui/table';
import { useResult } from '../ui/use-result';
import { describeValue, type SettingField, SettingRow } from './setting-row';

type Drafts = Readonly<Record<string, unknown>>;

interface SettingsFormProps {
  readonly scope: string;
  readonly fields: readonly SettingField[];
}

export function SettingsForm({ scope, fields, mayChange }: SettingsFormProps & { mayChange: boolean }): ReactNode {
  const [drafts, setDrafts] = useState<Drafts>({});
  const count = Object.values(drafts).filter((value) => value !== undefined).length;

  return (
    <>
      {Array.from(
        groupBy(fields, ({ section }) => section),
        ([section, own]) => (
          <Section key={section} title={section}>
            <div className="card divide-y">
              {own.map((field) => (
                <SettingRow
                  key={field.name}
                  field={field}
                  scope={scope}
                  draft={drafts[field.name]}
                  onChange={mayChange ? (value) => setDrafts({ ...drafts, [field.name]: value }) : undefined}
                />
              ))}
            </div>
          </Section>
        ),
      )}
      <div
        hidden={count === 0}
        className="card sticky bottom-4 flex items-center gap-2 border-accent px-4 py-2.5 shadow-lg"
      >
        <span className="grow">{counted(count, 'unsaved change')}</span>
        <button type="button" className="button" onClick={() => setDrafts({})}>
          Discard
        </button>
        <Dialog trigger="Review and save" className="button button-primary" title={`Change the settings of ${scope}`}>
          {(close) => (
            <Review
              scope={scope}
              fields={fields}
              drafts={drafts}
              onSaved={() => {
                close();
                setDrafts({});
              }}
            />
          )}
        </Dialog>
      </div>
    </>
  );
}

/** Shows what will change where, before it does. */
function Review({
  scope,
  fields,
  drafts,
  onSaved,
}: SettingsFormProps & { drafts: Drafts; onSaved(): void }): ReactNode {
  const preview = useResult('previewSettings', { scope, values: drafts });
  const changes = (preview?.value?.changes ?? []).flatMap((change) =>
    fields.filter(({ name }) => name === change.name).map((field) => ({ ...change, field })),
  );
  const shown = (field: SettingField, value: unknown): string =>
    value === null ? `${describeValue(field, field.inherited)} (inherited)` : describeValue(field, value);

  const save = async (typed: Record<string, string>): Promise<string | undefined> => {
    const { problem } = await perform('changeSettings', { ...JSON.parse(JSON.stringify(drafts)), ...typed, scope });
    if (!problem) onSaved();
    return problem?.message;
  };

  return (
    <Form submit="Save" isDisabled={!preview?.value} onSubmit={save} beside={<CloseButton label="Back" />}>
      {preview?.problem ? (
        <Failed problem={preview.problem} />
      ) : (
        <Table
          label="Changes"
          rows={changes}
          keyOf={({ name }) => name}
          empty={preview ? 'These are the values that it has.' : 'Working out what will change…'}
          columns={{
            Setting: ({ field }) => field.label,
            Change: ({ field, before, after }) => (
              <>
                {shown(field, before)} → <b>{shown(field, after)}</b>
              </>
            ),
            Affects: ({ affects }) =>
              affects.length > 4 ? counted(affects.length, 'service') : affects.join(', ') || 'No service',
          }}
        />
      )}
      {changes.map(
        ({ field, after }) =>
          field.warning &&
          field.warning[0] === (after ?? field.inherited) && (
            <Notice key={field.name} tone="warning">
              {field.warning[1]}
            </Notice>
          ),
      )}
      {changes.some(
        ({ field, after }) => field.section === 'Retention' && (after ?? field.inherited) !== 'forever',
      ) && <Notice tone="warning">Whatever is older is removed within seconds, and for good.</Notice>}
      <TextField
        label="Only for (optional)"
        name="for"
        placeholder="30 min"
        hint="The values then revert by themselves."
      />
      <ReasonField />
    </Form>
  );
}
