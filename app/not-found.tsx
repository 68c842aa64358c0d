import type { ReactNode } from 'react';
import { Doorway } from '@/components/frame/doorway';
import { Link } from '@/components/ui/link';

export default function NotFound(): ReactNode {
  return (
    <Doorway title="There is no such page">
      <Link href="/" className="link">
        Go to the dashboard
      </Link>
    </Doorway>
  );
}
