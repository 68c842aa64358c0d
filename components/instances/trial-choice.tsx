import type { ReactNode } from 'react';
import { CheckField } from '../ui/field';

/** For the form of a bulk repair. */
export function TrialChoice(): ReactNode {
  return <CheckField label="Only try each instance, and change nothing" name="dryRun" />;
}
