import { clsx } from 'clsx';
import { CircleAlert, CircleCheck, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Status } from '@/lib/designer/view/view';
import { counted } from '../ui/format';

export function StatusLine({ status: { state, mistakes, typeCheck } }: { status: Status }): ReactNode {
  const isBusy = state === 'loading' || (typeCheck === 'running' && mistakes.length === 0);
  const isWell = state === 'loaded' && mistakes.length === 0;
  const Icon = isBusy ? LoaderCircle : isWell ? CircleCheck : CircleAlert;
  const types = {
    running: '. Checking its types',
    absent: '. Install TypeScript to see type errors',
    done: mistakes.length > 0 ? `, with ${counted(mistakes.length, 'type error')}` : '',
  };
  const text = {
    loading: 'Saved, and loading',
    loaded: `Saved, and running${types[typeCheck]}`,
    failed: 'Saved, but it does not load',
    stranded: 'Saved, but it would strand instances',
    unlisted: 'Saved, but the config does not list it',
  };
  return (
    <p role="status" className="flex min-w-0 items-center gap-1.5 text-muted">
      <Icon className={clsx(!isBusy && (isWell ? 'text-good' : 'text-bad'))} />{' '}
      <span className="truncate">{text[state]}</span>
    </p>
  );
}
