import { useEffect, useRef, useState } from 'react';
import type { Gesture } from '@/lib/designer/gestures/gesture';
import { useWorkbench } from './workbench';

export interface Typed {
  readonly text: string;
  readonly problem: string | undefined;
  type(text: string): void;
  /** Writes it to the file, if it differs. What is refused stays in the field. */
  save(text?: string): Promise<void>;
}

/** The state of one field. `id` is unique among the fields, and `written` is the value that the file has. */
export function useTyped(id: string, written: string, gestureOf: (text: string) => Gesture): Typed {
  const { connection, epoch, unsaved, setNotice } = useWorkbench();
  const [, setTyped] = useState<string>();
  const [problem, setProblem] = useState(
    unsaved.has(id) ? 'This is not in the file yet. Go into the field and leave it, to save it.' : undefined,
  );
  const field = useRef<{ isShown: boolean; sending?: string | undefined; refusal?: string | undefined }>({
    isShown: true,
  }).current;
  // A field is often left by selecting another activity, which must not hide why it was refused.
  useEffect(
    () => () => {
      field.isShown = false;
      if (field.refusal && connection.state.unsaved.has(id)) setNotice(field.refusal);
    },
    [field, connection, id, setNotice],
  );

  const type = (text: string | undefined): void => {
    if (text === undefined) unsaved.delete(id);
    else unsaved.set(id, text);
    setTyped(text);
  };
  const save = async (text = unsaved.get(id)): Promise<void> => {
    if (text === undefined || text === field.sending) return;
    type(text);
    field.sending = text;
    const refusal = text === written ? undefined : await connection.act(gestureOf(text), epoch);
    field.sending = undefined;
    if (!refusal && unsaved.get(id) === text) type(undefined);
    field.refusal = refusal;
    if (field.isShown) setProblem(refusal);
    else setNotice(refusal);
  };
  return { text: unsaved.get(id) ?? written, problem, type, save };
}
