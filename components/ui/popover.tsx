'use client';

import { Popover as Base } from '@base-ui/react/popover';
import { type ReactNode, useState } from 'react';

export interface PopoverProps {
  readonly label: string;
  readonly icon?: ReactNode;
  readonly trigger: ReactNode;
  readonly className?: string;
  readonly children: (close: () => void) => ReactNode;
}

export function Popover({ label, icon, trigger, className = 'button', children }: PopoverProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <Base.Root open={isOpen} onOpenChange={setOpen}>
      <Base.Trigger className={className}>
        {icon}
        {trigger}
      </Base.Trigger>
      <Base.Portal>
        <Base.Positioner sideOffset={6} align="start" className="z-30">
          <Base.Popup
            aria-label={label}
            className="card flex max-h-[70vh] w-72 flex-col gap-2 overflow-y-auto p-3 shadow-lg outline-none"
          >
            {isOpen && children(() => setOpen(false))}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
