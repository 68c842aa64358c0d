import type { EventView } from '@/lib/admin/monitoring/events';
import { formatValue } from '../ui/format';

const FOR_THE_DETAILS_PANE = new Set(['stack', 'span', 'parent', 'status', 'policy']);

/** A record's detail on one line. */
export function summaryOf({ detail = {} }: EventView): string {
  const { code, message, ...rest } = detail;
  const others = Object.entries(rest).filter(([name, value]) => !FOR_THE_DETAILS_PANE.has(name) && value !== '');
  return [[code, message].filter(Boolean).join(': '), ...others.map(([name, value]) => `${name} ${formatValue(value)}`)]
    .filter(Boolean)
    .join(' · ')
    .slice(0, 400);
}
