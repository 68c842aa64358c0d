import NextLink from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

/** Never prefetched: every page is live, and a table of links would ask the database for each. */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}
