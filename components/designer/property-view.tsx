'use client';

import { clsx } from 'clsx';
import { ArrowUp, Plus, X } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import type { EntriesProperty, GroupProperty, Property } from '@/lib/designer/view/view';
import { Chooser, CodeInput, IconButton, Problem, TextInput } from './controls';
import { FieldRow } from './field-row';
import { useTyped } from './use-typed';
import { ValueView } from './value-view';
import { useWorkbench } from './workbench';

export function Properties({ properties }: { properties: readonly Property[] }): ReactNode {
  return properties.map((property) => {
    if (property.is === 'value') return <ValueView key={property.at} property={property} />;
    return property.is === 'group' ? (
      <GroupView key={property.at} {...property} />
    ) : (
      <EntriesView key={property.at} entries={property} />
    );
  });
}

/** It begins closed if nothing in it is written. */
function GroupView({ label, properties }: GroupProperty): ReactNode {
  const isOpen = useRef(properties.some((own) => own.is !== 'value' || own.code !== ''));
  return (
    <details open={isOpen.current}>
      <summary className="cursor-pointer py-1 font-medium">{label}</summary>
      <div className="mt-1 flex flex-col gap-3 border-l pl-3">
        <Properties properties={properties} />
      </div>
    </details>
  );
}

function EntriesView({ entries: property }: { entries: EntriesProperty }): ReactNode {
  const { connection, epoch, setNotice } = useWorkbench();
  const { at, label, hint, noun, canAdd, keys, entries } = property;
  const list = useRef<HTMLFieldSetElement>(null);

  const awaited = useRef<number>(undefined);
  const add = (code?: string): void => {
    awaited.current = entries.length + 1;
    void connection.act({ kind: 'add', at, key: keys?.suggested, code }, epoch).then(setNotice);
  };

  // The name of a new entry is what one wants to type next.
  useLayoutEffect(() => {
    if (entries.length !== awaited.current) return;
    awaited.current = undefined;
    [...(list.current?.querySelectorAll<HTMLInputElement>(':scope > div > div > [data-name]') ?? [])].at(-1)?.select();
  }, [entries.length]);

  return (
    <fieldset ref={list} className="flex min-w-0 flex-col gap-1.5">
      {label && <legend className="mb-1 font-medium">{label}</legend>}
      {entries.map((entry, index) => (
        <EntryView key={entry.at} {...{ entry, index }} within={property} />
      ))}
      {canAdd && keys && (
        <Chooser
          label={`Add a key to ${label}`}
          none="Add a key, read from…"
          value=""
          choices={keys.readers}
          onChoose={add}
          className="text-muted"
        />
      )}
      {canAdd && !keys && (
        <button
          type="button"
          aria-label={`Add a ${noun} to ${label}`}
          className="link flex h-6 items-center gap-1 self-start"
          onClick={() => add()}
        >
          <Plus /> Add a {noun}
        </button>
      )}
      {hint && <span className="text-xs text-muted">{hint}</span>}
    </fieldset>
  );
}

interface EntryProps {
  readonly entry: EntriesProperty['entries'][number];
  readonly index: number;
  readonly within: EntriesProperty;
}

function EntryView({ entry: { at, key, properties }, index, within }: EntryProps): ReactNode {
  const { act, connection, epoch, setNotice } = useWorkbench();
  const { is, label, noun, keyLabel, keys } = within;
  const typed = useTyped(`name ${at}`, key ?? '', (own) => ({ kind: 'rename', at, key: own }));
  const [value] = properties.filter((own) => own.is === 'value' && own.at === at) as (Property & { is: 'value' })[];
  const name = `${key ?? `${noun} ${index + 1}`}${label && ` in ${label}`}`;

  const heading =
    keyLabel && key !== undefined ? (
      <TextInput
        label={`${keyLabel} ${label ? `${index + 1} in ${label}` : 'name'}`}
        typed={typed}
        suggestions={keys?.names}
        data-name
      />
    ) : (
      <span className="grow truncate text-muted first-letter:uppercase">{key ?? `${noun} ${index + 1}`}</span>
    );
  const buttons = (
    <>
      {is === 'list' && index > 0 && (
        <IconButton label={`Move ${name} up`} Icon={ArrowUp} onClick={() => act({ kind: 'shift', at, by: -1 })} />
      )}
      <IconButton label={`Remove ${name}`} Icon={X} onClick={() => act({ kind: 'remove', at })} />
    </>
  );
  const choose = (code: string): void => void connection.act({ kind: 'code', at, code }, epoch).then(setNotice);
  const isCard = !value && properties.length > 0 && label !== '';

  return (
    <div className={clsx('flex flex-col', isCard ? 'card gap-2.5 p-2' : label ? 'gap-1' : 'gap-3')}>
      {value?.type === 'field' ? (
        <FieldRow property={value} {...{ name }} hasDefault={label === 'Variables'} before={heading} after={buttons} />
      ) : (
        <div className="flex items-center gap-1">
          {heading}
          {keys && value && (
            <Chooser
              label={`Field of ${name}`}
              none="Other, as code"
              value={value.code}
              choices={keys.readers}
              onChoose={choose}
            />
          )}
          {buttons}
        </div>
      )}
      <Problem of={typed} />
      {keys && value && <CodeInput property={value} label={`Reader of ${name}`} />}
      {!keys && value?.type !== 'field' && <Properties properties={properties} />}
    </div>
  );
}
