'use client';

import NextLink, { useLinkStatus } from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

/** Never prefetched: every page is live, and a table of links would ask the database for each. */
export function Link({ children, ...props }: ComponentProps<typeof NextLink>): ReactNode {
  return (
    <NextLink prefetch={false} {...props}>
      {children}
      <Pending />
    </NextLink>
  );
}

/**
 * The style sheet shows that a page is loading while this is there. A Suspense fallback would cost more than the wait:
 * once React has shown one, it holds the content back for 300 ms.
 */
function Pending(): ReactNode {
  return useLinkStatus().pending && <span hidden data-loading />;
}
