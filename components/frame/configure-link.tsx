import { Settings2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { address } from '@/components/ui/address';
import { Link } from '@/components/ui/link';

export function ConfigureLink({ scope }: { readonly scope: string }): ReactNode {
  return (
    <Link href={address('/settings', { scope })} className="action">
      <Settings2 /> Configure
    </Link>
  );
}
