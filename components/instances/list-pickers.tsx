'use client';

import { Columns3, Group } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { STATUSES } from '@/lib/persistence/instance';
import { valuesOf } from '../ui/address';
import { Link } from '../ui/link';
import { Popover } from '../ui/popover';
import { StatusLabel } from '../ui/status';
import { useAddress } from '../ui/use-address';

const GROUPS = {
  service: 'Service',
  version: 'Version',
  status: 'Status',
  server: 'Server',
  cause: 'Suspended by',
  fault: 'Fault',
  activity: 'Stands at',
};

function toggled(values: readonly string[], value: string): string {
  return (values.includes(value) ? values.filter((other) => other !== value) : [...values, value]).join(',');
}

export function StatusChips(): ReactNode {
  const here = useAddress();
  const chosen = valuesOf(here.query.status);
  return (
    <nav aria-label="Status" className="flex flex-wrap gap-1">
      {STATUSES.map((status) => (
        <Link
          key={status}
          href={here.with({ status: toggled(chosen, status) })}
          aria-current={chosen.includes(status) ? 'true' : undefined}
          className="chip text-xs"
        >
          <StatusLabel status={status} />
        </Link>
      ))}
    </nav>
  );
}

export function ColumnPicker({
  columns,
  visible,
}: {
  columns: readonly { id: string; label: string }[];
  visible: readonly string[];
}): ReactNode {
  const [router, here] = [useRouter(), useAddress()];
  return (
    <Popover label="Columns" icon={<Columns3 />} trigger="Columns">
      {() => (
        <div>
          {columns.map(({ id, label }) => (
            <label key={id} className="action">
              <input
                type="checkbox"
                defaultChecked={visible.includes(id)}
                onChange={() => router.replace(here.with({ columns: toggled(visible, id), cursor: here.query.cursor }))}
              />
              {label}
            </label>
          ))}
        </div>
      )}
    </Popover>
  );
}

export function GroupPicker(): ReactNode {
  const here = useAddress();
  return (
    <Popover label="Group by" icon={<Group />} trigger="Group">
      {(close) => (
        <div>
          {Object.entries({ '': 'Nothing', ...GROUPS }).map(([group, label]) => (
            <Link
              key={group}
              href={here.with({ group })}
              onClick={close}
              aria-current={(here.query.group?.[0] ?? '') === group ? 'true' : undefined}
              className="action aria-[current]:bg-selected"
            >
              {label}
            </Link>
          ))}
        </div>
      )}
    </Popover>
  );
}
