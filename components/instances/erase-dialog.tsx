import { Eraser } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionDialog } from '../ui/action-dialog';
import { ReasonField } from '../ui/field';

export function EraseDialog({ id }: { id: string }): ReactNode {
  return (
    <ActionDialog
      action="eraseInstance"
      input={{ id }}
      icon={<Eraser />}
      trigger="Erase with its records"
      title="Erase this instance"
      submit="Erase for good"
      isDestructive
      leadsTo="/instances"
    >
      <p className="text-muted">
        The instance and its children are removed for good, with their keys, kept replies and tracking records.
      </p>
      <ReasonField required />
    </ActionDialog>
  );
}
