'use client';

import { Bookmark, Columns3, Group, X } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { perform } from '@/app/actions';
import { STATUSES } from '@/lib/persistence/instance';
import { address, valuesOf } from '../ui/address';
import { TextField } from '../ui/field';
import { Form } from '../ui/form';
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

export interface View {
  readonly id: string;
  readonly scope: string;
  readonly name: string;
  readonly query: string;
}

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
    <Popover
      label="Columns"
      trigger={
        <>
          <Columns3 /> Columns
        </>
      }
    >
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
    <Popover
      label="Group by"
      trigger={
        <>
          <Group /> Group
        </>
      }
    >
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

export function SavedViews({ views, maySave }: { views: readonly View[]; maySave: boolean }): ReactNode {
  const [router, here] = [useRouter(), useAddress()];
  const save = async ({ name }: Record<string, string>): Promise<string | undefined> => {
    const query = address('', { ...here.query, scope: undefined, cursor: undefined }).slice(1);
    const { problem } = await perform('saveView', { scope: here.scope, name, query });
    router.refresh();
    return problem?.message;
  };

  return (
    <Popover
      label="Saved views"
      trigger={
        <>
          <Bookmark /> Views
        </>
      }
    >
      {(close) => (
        <>
          {views.length === 0 && <p className="text-muted">No view is saved in this scope.</p>}
          <div className="empty:hidden">
            {views.map(({ id, scope, name, query }) => (
              <div key={id} className="flex">
                <Link href={`/instances?scope=${scope}&${query}`} onClick={close} className="action min-w-0 truncate">
                  {name}
                </Link>
                {maySave && (
                  <button
                    type="button"
                    aria-label={`Delete the view ${name}`}
                    className="action w-auto text-muted"
                    onClick={() => perform('deleteView', { id }).then(() => router.refresh())}
                  >
                    <X />
                  </button>
                )}
              </div>
            ))}
          </div>
          {maySave && (
            <Form submit="Save" onSubmit={save}>
              <TextField
                label="Save this view as"
                name="name"
                required
                maxLength={80}
                hint="Everyone in this scope sees it."
              />
            </Form>
          )}
        </>
      )}
    </Popover>
  );
}
