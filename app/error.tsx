'use client';

import type { ReactNode } from 'react';
import { Doorway } from '@/components/frame/doorway';

export default function Failure({ error }: { error: Error & { digest?: string } }): ReactNode {
  return (
    <Doorway title="This page has failed">
      <p className="text-muted">
        {error.digest ? `The console's log has the cause, under ${error.digest}.` : 'The console may have stopped.'}
      </p>
      <button type="button" className="button self-start" onClick={() => location.reload()}>
        Try again
      </button>
    </Doorway>
  );
}
