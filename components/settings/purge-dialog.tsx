'use client';

import { Eraser } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { perform, type ResultOf } from '@/app/actions';
import { CloseButton, Dialog } from '../ui/dialog';
import { CheckField, ReasonField, SelectField, TextField } from '../ui/field';
import { Form } from '../ui/form';
import { counted } from '../ui/format';
import { Failed, Notice } from '../ui/states';
import { instantOf, useClock, wallTime } from '../ui/time';
import { useResult } from '../ui/use-result';

const MONTH = 30 * 86_400_000;

export function PurgeDialog({ scope }: { scope: string }): ReactNode {
  return (
    <Dialog icon={<Eraser />} trigger="Purge old data" title={`Purge in ${scope}`}>
      {() => <PurgeForm scope={scope} />}
    </Dialog>
  );
}

function PurgeForm({ scope }: { scope: string }): ReactNode {
  const { zone, now } = useClock();
  const [what, setWhat] = useState('records');
  const [before, setBefore] = useState(wallTime(now - MONTH, zone).slice(0, 16));
  const [result, setResult] = useState<ResultOf<'purge'>>();
  const order = before ? { scope, what, before: instantOf(before, zone) } : undefined;
  const preview = useResult('purge', order && { ...order, dryRun: true }, 300);
  const noun = what === 'records' ? 'record' : 'finished instance';

  const purge = async (fields: Record<string, string>): Promise<string | undefined> => {
    if (!order) return 'Choose the time before which to purge.';
    const { value, problem } = await perform('purge', { ...order, ...fields, countedAt: preview?.value?.countedAt });
    setResult(value);
    return problem?.message;
  };

  if (result) {
    return (
      <>
        <Notice>
          Removed {counted(result.count, noun)}.{' '}
          {result.archive && (
            <>
              The archive is <code className="text-xs">{result.archive}</code> on the console's machine.
            </>
          )}
        </Notice>
        <CloseButton label="Done" />
      </>
    );
  }
  return (
    <Form
      submit={
        preview?.value ? `Remove ${counted(preview.value.count, noun)}` : order && !preview ? 'Counting…' : 'Remove'
      }
      isDestructive
      isDisabled={!preview?.value?.count}
      onSubmit={purge}
      beside={<CloseButton />}
    >
      <p className="text-muted">Unfinished instances and their history are never touched.</p>
      <SelectField
        label="What"
        options={[
          ['records', 'Tracking records'],
          ['instances', 'Finished instances'],
        ]}
        value={what}
        onChange={(event) => setWhat(event.target.value)}
      />
      <TextField
        label="From before"
        type="datetime-local"
        required
        value={before}
        onChange={(event) => setBefore(event.target.value)}
        hint={`In ${zone}`}
      />
      <CheckField label="First archive it to a file on the console's machine" name="archive" defaultChecked />
      {preview?.problem && <Failed problem={preview.problem} />}
      <ReasonField required />
    </Form>
  );
}
