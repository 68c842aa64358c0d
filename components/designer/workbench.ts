import { createContext, useContext, useEffect, useState } from 'react';
import type { Gesture } from '@/lib/designer/gestures/gesture';
import type { ToolView } from '@/lib/designer/gestures/tools';
import { Connection, type DesignerState } from './connection';
import { SourceDrafts } from './source-drafts';

/** A save in an editor must show within a second. */
const POLL_INTERVAL_MS = 300;

/** What is being dragged, or has been picked up with a key or a button and is still to be dropped. */
export type Held =
  | { readonly kind: 'insert'; readonly tool: ToolView }
  | { readonly kind: 'move' | 'copy' | 'connect'; readonly at: string };

/** What all panes of the designer share. */
export interface Workbench extends DesignerState {
  readonly connection: Connection;
  readonly sourceDrafts: SourceDrafts;
  readonly held: Held | undefined;
  readonly notice: string | undefined;
  hold(held: Held | undefined): void;
  setNotice(notice: string | undefined): void;
  /** Makes a gesture, and says so if it is refused. */
  act(gesture: Gesture): void;
}

export const WorkbenchContext = createContext<Workbench | undefined>(undefined);

export function useWorkbench(): Workbench {
  return useContext(WorkbenchContext) as Workbench;
}

export function useNewWorkbench(service: string | undefined): Workbench {
  const [, setState] = useState<DesignerState>();
  const [connection] = useState(() => new Connection(service, setState));
  const [sourceDrafts] = useState(() => new SourceDrafts(connection));
  const [holding, setHolding] = useState<{ held: Held | undefined; epoch: number }>();
  const [notice, setNotice] = useState<string>();
  const { state } = connection;
  const { epoch } = state;

  useEffect(() => {
    let isOpen = true;
    const poll = async (): Promise<void> => {
      await connection.ask();
      setTimeout(() => isOpen && poll(), POLL_INTERVAL_MS);
    };
    void poll();
    return () => {
      isOpen = false;
    };
  }, [connection]);

  return {
    ...state,
    connection,
    sourceDrafts,
    notice,
    setNotice,
    held: holding?.epoch === epoch ? holding.held : undefined,
    hold: (held) => setHolding({ held, epoch }),
    act(gesture) {
      setHolding(undefined);
      void connection.act(gesture, epoch).then(setNotice);
    },
  };
}
