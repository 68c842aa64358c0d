'use client';

import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { groupBy } from '@/lib/db/grouping';
import type { ToolView } from '@/lib/designer/gestures/tools';
import { OWN_SHELF, SHELVES } from '@/lib/workflow/description';
import { iconOf } from '../diagram/icons';
import { CloseButton, Dialog } from '../ui/dialog';
import { TextField } from '../ui/field';
import { Form } from '../ui/form';
import { dragSource } from './dragging';
import { drop, gapFor, type Selectable } from './selection';
import { focusOn } from './use-keys';
import { useWorkbench } from './workbench';

export function Toolbox({ tools, all }: { tools: readonly ToolView[]; all: readonly Selectable[] }): ReactNode {
  const bench = useWorkbench();
  const [search, setSearch] = useState('');
  const gap = gapFor(all, bench.selected)?.item;
  const isLocked = bench.document?.problem !== undefined;
  const found = matching(tools, search);
  const shelves = groupBy(found, ({ shelf }) => (search ? '' : shelf));

  const insert = (tool: ToolView | undefined): void => {
    if (!tool) return;
    drop(bench, { kind: 'insert', tool }, gap, all);
    setSearch('');
    focusOn('figure [tabindex]');
  };

  return (
    <nav aria-label="Toolbox" className="flex w-52 shrink-0 flex-col border-r bg-pane">
      <div className="p-2">
        <input
          id="toolbox-search"
          aria-label="Find an activity"
          placeholder="Find an activity"
          className="input"
          autoComplete="off"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || !search) return;
            event.preventDefault();
            insert(found[0]);
          }}
        />
        <p className="mt-1.5 line-clamp-2 h-8 px-1 text-xs text-muted">
          Drag one to a gap, or click to {gap?.label.replace(/^A/, 'a') ?? 'add it'}.
        </p>
      </div>
      <div className="overflow-y-auto px-2 pb-2">
        {(search ? [''] : SHELVES).map((shelf) => (
          <div key={shelf}>
            {shelf && <h2 className="caption px-2 pt-2.5 pb-0.5">{shelf}</h2>}
            {shelves.get(shelf)?.map((tool) => {
              const Icon = iconOf(tool.kind);
              return (
                <button
                  key={tool.id}
                  type="button"
                  title={tool.purpose}
                  disabled={isLocked}
                  className="action h-6.5 cursor-grab"
                  onClick={() => insert(tool)}
                  {...dragSource(bench, { kind: 'insert', tool })}
                >
                  <Icon className="text-muted" /> <span className="truncate">{tool.title}</span>
                </button>
              );
            })}
            {shelf === OWN_SHELF && gap && (
              <Dialog
                icon={<Plus className="text-muted" />}
                trigger="New activity"
                title="New activity"
                disabled={isLocked}
              >
                {(close) => (
                  <Form
                    submit="Create"
                    beside={<CloseButton />}
                    onSubmit={async ({ name = '' }) =>
                      (await bench.connection.act({ kind: 'define', name, to: gap.place }, bench.epoch)) ?? void close()
                    }
                  >
                    <p className="text-muted">
                      A step with an input and a result, which any service can use. It goes into this file and onto the
                      canvas.
                    </p>
                    <TextField label="Name" name="name" placeholder="Create report" required />
                  </Form>
                )}
              </Dialog>
            )}
          </div>
        ))}
        {found.length === 0 && <p className="px-2 text-muted">No activity is called that.</p>}
      </div>
    </nav>
  );
}

/** The best match first: by its whole title, by how that begins, by any part of it, and by its purpose. */
function matching(tools: readonly ToolView[], search: string): ToolView[] {
  const wanted = search.trim().toLowerCase();
  const rankOf = ({ title, purpose }: ToolView): number => {
    const own = title.toLowerCase();
    return [
      own === wanted,
      own.startsWith(wanted),
      own.includes(wanted),
      purpose.toLowerCase().includes(wanted),
    ].indexOf(true);
  };
  return tools.filter((tool) => rankOf(tool) >= 0).sort((a, b) => rankOf(a) - rankOf(b));
}
