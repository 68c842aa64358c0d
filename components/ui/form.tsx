'use client';

import { clsx } from 'clsx';
import { type FormEvent, type ReactNode, useState } from 'react';
import { fieldsOf } from './field';
import { Notice } from './states';

export interface FormProps {
  readonly submit: string;
  readonly isDestructive?: boolean;
  readonly isDisabled?: boolean;
  /** Resolves to what went wrong, if anything. */
  readonly onSubmit: (fields: Record<string, string>) => Promise<string | undefined>;
  readonly beside?: ReactNode;
  readonly children?: ReactNode;
}

/** Keeps what was typed when it is refused, and says why. */
export function Form({ submit, isDestructive, isDisabled, onSubmit, beside, children }: FormProps): ReactNode {
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  const send = async (event: FormEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    event.stopPropagation();
    setBusy(true);
    setProblem(
      await onSubmit(fieldsOf(event.currentTarget)).catch(
        () => 'The console did not answer. Look at what has happened before you try again.',
      ),
    );
    setBusy(false);
  };

  return (
    <form method="post" onSubmit={send} className="flex flex-col gap-3">
      {children}
      {problem && <Notice tone="error">{problem}</Notice>}
      <div className="flex justify-end gap-2 pt-1">
        {beside}
        <button
          type="submit"
          disabled={isBusy || isDisabled}
          className={clsx('button', isDestructive ? 'button-danger' : 'button-primary')}
        >
          {submit}
        </button>
      </div>
    </form>
  );
}
