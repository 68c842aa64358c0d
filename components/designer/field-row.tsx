'use client';

import { type ReactNode, useState } from 'react';
import { FIELD_TYPES, type Field, type FieldType } from '@/lib/designer/model/field-types';
import type { ValueProperty } from '@/lib/designer/view/view';
import { CheckField } from '../ui/field';
import { Chooser, CodeInput, Problem, TextInput } from './controls';
import { useTyped } from './use-typed';
import { useWorkbench } from './workbench';

const AS_CODE = 'code';
const TYPES = [
  ...Object.entries(FIELD_TYPES).map(([value, [label]]) => ({ value, label })),
  { value: AS_CODE, label: 'Other, as code' },
];

interface FieldRowProps {
  readonly property: ValueProperty;
  /** Such as `amount in Request`. */
  readonly name: string;
  readonly hasDefault: boolean;
  readonly before: ReactNode;
  readonly after: ReactNode;
}

/** One field of a schema, between its name and the button that removes it. */
export function FieldRow({ property, name, hasDefault, before, after }: FieldRowProps): ReactNode {
  const { at } = property;
  const { unsaved, setNotice } = useWorkbench();
  const [wantsCode, setWantsCode] = useState(false);
  // The row is saved as a whole, so that a change to one cell cannot take back that to another.
  const row = useTyped(`field ${at}`, JSON.stringify(property.field ?? null), (text) => ({
    kind: 'field',
    at,
    field: JSON.parse(text),
  }));
  const field: Field | null = wantsCode ? null : JSON.parse(row.text);
  const changed = (changes: Partial<Field>): string =>
    JSON.stringify({
      isOptional: false,
      choices: '',
      fallback: '',
      ...JSON.parse(unsaved.get(`field ${at}`) ?? row.text),
      ...changes,
    });

  const choose = (type: string): void => {
    setWantsCode(type === AS_CODE);
    if (type !== AS_CODE && field?.fallback)
      setNotice(`The default ${field.fallback} of ${name} has gone with its type.`);
    if (type !== AS_CODE)
      void row.save(
        changed({ type: type as FieldType, fallback: '', choices: type === 'choice' ? 'first, second' : '' }),
      );
  };
  const cell = (part: 'choices' | 'fallback', label: string, placeholder: string): ReactNode => (
    <TextInput
      {...{ label: `${label} of ${name}`, placeholder }}
      typed={{
        text: field?.[part] ?? '',
        problem: row.problem,
        type: (text) => row.type(changed({ [part]: text })),
        save: () => row.save(),
      }}
    />
  );

  return (
    <>
      <div className="flex items-center gap-1">
        {before}
        <Chooser
          label={`Type of ${name}`}
          choices={TYPES}
          value={field?.type ?? AS_CODE}
          onChoose={choose}
          className="w-32 shrink-0 px-1"
        />
        {field && (
          <span className="px-0.5 text-xs text-muted">
            <CheckField
              label="optional"
              aria-label={`${name} is optional`}
              checked={field.isOptional}
              disabled={field.fallback !== ''}
              onChange={({ target }) => row.save(changed({ isOptional: target.checked }))}
            />
          </span>
        )}
        {after}
      </div>
      {!field && <CodeInput property={property} label={`Schema of ${name}`} />}
      {field && (field.type === 'choice' || hasDefault || field.fallback !== '') && (
        <div className="flex flex-col gap-1 pr-7.5 pl-4">
          {field.type === 'choice' && cell('choices', 'Values', 'approved, denied')}
          {(hasDefault || field.fallback !== '') && cell('fallback', 'Default', 'No default')}
        </div>
      )}
      <Problem of={row} />
    </>
  );
}
