'use client';

import { CircleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { OpenService } from '@/lib/designer/view/view';
import { Notice } from '../ui/states';
import { IconButton } from './controls';
import { useWorkbench } from './workbench';

const HOLDING = {
  move: 'Choose the gap that it is to move to.',
  copy: 'Choose the gap that its copy is to go to.',
  connect: 'Choose the state or the node that it is to lead to.',
  insert: undefined,
};

/** Refusals, hints and mistakes. They lie over the bottom of the canvas, so that nothing moves when they come and go. */
export function Notices({ open: { status } }: { open: OpenService }): ReactNode {
  const { document, notice, setNotice, held, picture, connection } = useWorkbench();
  const holding = held && HOLDING[held.kind];
  const mistakes = document?.problem ? [] : status.mistakes;
  return (
    <div className="pointer-events-none absolute inset-x-3 bottom-3 flex max-h-[45%] flex-col gap-2 *:pointer-events-auto *:rounded-lg *:bg-page *:shadow-md">
      {notice && (
        <div className="flex items-start">
          <div className="grow">
            <Notice tone="error">{notice}</Notice>
          </div>
          <IconButton label="Dismiss" Icon={X} onClick={() => setNotice(undefined)} />
        </div>
      )}
      {holding && (
        <p role="status" className="pointer-events-none! self-start border px-3 py-2">
          {holding} Escape lets go.
        </p>
      )}
      {document?.problem && (
        <div>
          <Notice tone="error">
            {document.problem} {picture && 'This is the last picture.'}
          </Notice>
        </div>
      )}
      {mistakes.length > 0 && (
        <ul aria-label="Mistakes" className="overflow-y-auto border border-bad/40 p-1">
          {mistakes.map(({ text, at, line }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: two activities of one name have the same mistake
            <li key={index}>
              <button
                type="button"
                className="action h-auto items-start py-1 whitespace-pre-wrap"
                onClick={() => connection.select(at ?? 'service')}
              >
                <CircleAlert className="mt-0.75 text-bad" />
                <span className="min-w-0 break-words">
                  {line !== undefined && <b>{(at && picture?.titles[at]) ?? `Line ${line}`}: </b>}
                  {text}
                </span>
              </button>
            </li>
          ))}
          {status.state === 'stranded' && (
            <li className="flex items-center gap-3 px-2 py-1.5">
              <button
                type="button"
                className="button button-danger"
                onClick={() => connection.ask({ terminateStranded: true })}
              >
                Terminate those instances, and go on
              </button>
              <span className="text-muted">Or undo the edit. Until then, the service runs as it was.</span>
            </li>
          )}
        </ul>
      )}
    </div>
  );
}
