import type { ReactNode } from 'react';
import { shortId } from '../ui/format';
import { Link } from '../ui/link';

export function InstanceLink({ id }: { id: string }): ReactNode {
  return (
    <Link href={`/instances/${id}`} className="link py-1 font-mono text-xs" title={id}>
      {shortId(id)}
    </Link>
  );
}
