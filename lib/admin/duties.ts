import type { Duty } from '../duties/duty.ts';
import { farmDuties } from '../duties/index.ts';
import type { Farm } from './farm.ts';
import { bulkDuty } from './instances/bulk-duty.ts';
import { alertDuty, webhookDuty } from './monitoring/alert-duties.ts';
import { sizeDuty } from './monitoring/databases.ts';

/** What a console does in the background. */
export function consoleDuties(farm: Farm): Duty[] {
  return [...farmDuties(), bulkDuty(farm), alertDuty(farm), webhookDuty(farm), sizeDuty(farm)];
}
