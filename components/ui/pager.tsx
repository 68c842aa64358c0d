'use client';

import { ChevronRight, ChevronsLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from './link';
import { useAddress } from './use-address';

export function Pager({ nextCursor }: { nextCursor: string | null }): ReactNode {
  const here = useAddress();
  if (!nextCursor && !here.query.cursor) return null;
  return (
    <nav aria-label="Pages" className="flex justify-end gap-2">
      {here.query.cursor && (
        <Link href={here.with({})} className="button">
          <ChevronsLeft /> First page
        </Link>
      )}
      {nextCursor && (
        <Link href={here.with({ cursor: nextCursor })} className="button">
          Next page <ChevronRight />
        </Link>
      )}
    </nav>
  );
}
