'use client';

import { Keyboard, LayoutDashboard, Redo2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Logo } from '../frame/doorway';
import { Facts } from '../ui/facts';
import { Popover } from '../ui/popover';
import { Chooser, IconButton } from './controls';
import { NewService } from './new-service';
import { StatusLine } from './status-line';
import { KEYS } from './use-keys';
import { useWorkbench } from './workbench';

export function TopBar(): ReactNode {
  const { view, connection, past, future, setNotice, connectionError } = useWorkbench();
  const { open, services = [] } = view ?? {};
  return (
    <header className="flex h-11 shrink-0 items-center gap-2 border-b px-4">
      <div className="flex w-48 shrink-0 items-center gap-2">
        <Logo /> <h1 className="text-muted">Designer</h1>
      </div>
      {services.length > 0 && (
        <Chooser
          label="Service"
          className="w-56"
          value={open?.id ?? ''}
          none="Choose a service…"
          choices={services.map(({ id, label }) => ({ value: id, label }))}
          onChoose={(id) => connection.open(id)}
        />
      )}
      <NewService />
      <IconButton
        label="Undo"
        Icon={Undo2}
        disabled={past.length === 0}
        onClick={() => connection.undo().then(setNotice)}
      />
      <IconButton
        label="Redo"
        Icon={Redo2}
        disabled={future.length === 0}
        onClick={() => connection.redo().then(setNotice)}
      />
      {connectionError ? (
        <p role="alert" className="truncate text-bad">
          {connectionError}
        </p>
      ) : (
        open && <StatusLine status={open.status} />
      )}
      <Popover
        label="Keyboard"
        icon={<Keyboard />}
        trigger="Keyboard"
        className="action ml-auto w-auto shrink-0 text-muted"
      >
        {() => <Facts facts={KEYS} />}
      </Popover>
      <a href="/" className="action w-auto shrink-0 text-muted">
        <LayoutDashboard /> Console
      </a>
    </header>
  );
}
