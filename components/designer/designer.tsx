'use client';

import { type ReactNode, useEffect, useMemo, useState } from 'react';
import type { OpenService } from '@/lib/designer/view/view';
import type { Drawing } from '../diagram/drawing';
import { drawingOf } from '../diagram/layout';
import { type Mark, marksOfInstance } from '../diagram/marks';
import { address } from '../ui/address';
import { Empty } from '../ui/states';
import { useAddress } from '../ui/use-address';
import { Board } from './board';
import { Notices } from './notices';
import { PropertiesPane } from './properties-pane';
import { selectablesOf } from './selection';
import { SourcePane } from './source-pane';
import { Toolbox } from './toolbox';
import { TopBar } from './top-bar';
import { TryPane } from './try-pane';
import { useKeys } from './use-keys';
import { type Trial, useTrial } from './use-trial';
import { useNewWorkbench, useWorkbench, WorkbenchContext } from './workbench';

const PANES = { properties: 'Properties', service: 'Service and variables', trial: 'Try it' } as const;

const NOT_THERE =
  'That service is not in its file now. It shows again when it is back, or you can choose another above.';
const NONE_YET = 'This project has no service yet. Begin with New service, above.';

export function Designer(): ReactNode {
  const bench = useNewWorkbench(useAddress().query.service?.[0]);
  const { view } = bench;
  return (
    <WorkbenchContext value={bench}>
      <div className="isolate flex h-dvh flex-col">
        <TopBar />
        {view?.open ? (
          <Panes key={view.open.id} open={view.open} />
        ) : (
          <main>{view && <Empty>{view.services.length > 0 ? NOT_THERE : NONE_YET}</Empty>}</main>
        )}
      </div>
    </WorkbenchContext>
  );
}

function Panes({ open }: { open: OpenService }): ReactNode {
  const bench = useWorkbench();
  const { picture, document, selected, connection } = bench;
  const { query } = useAddress();
  const [followed, follow] = useState(query.service?.[0] === open.id ? query.instance?.[0] : undefined);
  const [isTrying, setTrying] = useState(followed !== undefined);
  const trial = useTrial(isTrying ? followed : undefined);

  const drawing = useMemo(() => picture && withRoomBelow(drawingOf(picture)), [picture]);
  const all = useMemo(() => selectablesOf(drawing?.boxes ?? [], picture?.items ?? {}), [drawing, picture]);
  const item = all.find(({ key }) => key === selected)?.item;
  const isOfService = !item || item.is === 'gap';
  const pane = isTrying ? 'trial' : isOfService ? 'service' : 'properties';
  useKeys(bench, all);

  // A reload, or Back from a task, comes to the same place.
  const here = address('/designer', { service: open.id, instance: isTrying ? followed : undefined });
  useEffect(() => history.replaceState(null, '', here), [here]);
  useEffect(() => void (selected !== 'service' && setTrying(false)), [selected]);

  const show = (wanted: keyof typeof PANES): void => {
    setTrying(wanted === 'trial');
    if (wanted !== 'properties') connection.select('service');
    else if (isOfService) connection.select(all.find((own) => own.item.is === 'activity')?.key ?? 'service');
  };

  return (
    <div className="flex min-h-0 grow">
      <Toolbox tools={open.tools} all={all} />
      <main className="flex min-w-0 grow flex-col">
        <div className="relative flex min-h-0 grow flex-col bg-pane">
          {drawing && <Board {...{ drawing, all }} marks={trial ? marksOf(drawing, trial, open) : {}} />}
          <Notices open={open} />
        </div>
        {document && (
          <SourcePane
            file={open.file}
            document={document}
            span={isOfService || document.problem ? undefined : item.span}
          />
        )}
      </main>
      <aside aria-label="Details" className="flex w-[26rem] shrink-0 flex-col border-l">
        <div className="flex shrink-0 gap-1 border-b px-2">
          {Object.entries(PANES).map(([own, label]) => (
            <button
              key={own}
              type="button"
              aria-current={own === pane || undefined}
              className="tab"
              onClick={() => show(own as keyof typeof PANES)}
            >
              {label}
            </button>
          ))}
        </div>
        <div className="min-h-0 grow overflow-y-auto">
          {isTrying ? (
            <TryPane status={open.status} trial={trial} onFollow={follow} />
          ) : (
            <PropertiesPane {...{ open, item }} />
          )}
        </div>
      </aside>
    </div>
  );
}

/** So that its end can be scrolled out from under the list of mistakes. */
function withRoomBelow(drawing: Drawing): Drawing {
  return { ...drawing, height: drawing.height + 160 };
}

/** An instance knows activities by their names, and the designer's boxes go by their addresses. */
function marksOf(
  drawing: Drawing,
  { instance, completed, faults }: Trial,
  { status }: OpenService,
): Record<string, Mark> {
  const addresses = new Map(Object.entries(status.running?.addresses ?? {}));
  const placed = (names: readonly string[]): string[] => names.flatMap((name) => addresses.get(name) ?? []);
  const standing = {
    faults: [...instance.faults, ...faults.filter(({ activity }) => !completed.includes(activity))].map((fault) => ({
      ...fault,
      activity: addresses.get(fault.activity) ?? '',
    })),
    activities: placed(instance.activities),
    underWay: placed(instance.underWay),
  };
  return marksOfInstance(drawing, standing, new Set(placed(completed)));
}
