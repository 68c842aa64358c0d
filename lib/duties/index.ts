import type { Duty } from './duty.ts';
import { retention } from './retention.ts';
import { shipping } from './shipping.ts';
import { tidying } from './tidying.ts';
import { vacuuming } from './vacuuming.ts';

/** The duties that hosts and consoles share, so that they go on while only one of the two runs. */
export function farmDuties(): Duty[] {
  return [shipping(), tidying, vacuuming(), retention()];
}
