import type { Duty } from '../duties/duty.ts';
import { farmDuties } from '../duties/index.ts';
import { indexing } from '../duties/indexing.ts';
import { alertDuty, webhookDuty } from './alerts/duties.ts';
import { bulkDuty } from './bulk/duty.ts';
import type { Farm } from './core/farm.ts';
import { sizeDuty } from './monitoring/databases.ts';

/** What a console does in the background. */
export function consoleDuties(farm: Farm): Duty[] {
  return [...farmDuties(), indexing(), bulkDuty(farm), alertDuty(farm), webhookDuty(farm), sizeDuty(farm)];
}
