import type { ReactNode } from 'react';

export default function Loading(): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="flex animate-pulse flex-col gap-4 p-5">
      <div className="h-7 w-48 rounded-md bg-hover" />
      <div className="h-24 rounded-lg bg-pane" />
      <div className="h-64 rounded-lg bg-pane" />
    </div>
  );
}
