import { z } from 'zod';
import { timeBounds } from '../../persistence/query/filter.ts';
import { duration } from '../../settings/schema.ts';
import { serverOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import type { Source } from '../../tracking/figures.ts';
import { bucketAt, grainOf, type Period, periodOver, spanOver } from '../../tracking/period.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError } from '../core/errors.ts';
import type { Session } from '../core/session.ts';
import { timeZoneSchema } from '../core/use-case.ts';

export const periodLength: z.ZodType<string> = duration({ least: '1 min', most: '3 years' });

/** The last `period`, or from `from` until `to`. */
export const periodInput = z.strictObject({
  scope: scopeOrFarmSchema,
  period: periodLength.default('1h'),
  ...timeBounds,
  /** Whose days a long period is divided into. */
  timeZone: timeZoneSchema.default('UTC'),
});

/** A `from` or `to` that is given is kept, to the minute. An end that comes from the present time is widened to a whole bucket. */
export async function resolvePeriod(
  session: Session,
  input: z.output<typeof periodInput>,
): Promise<{ source: Source; period: Period }> {
  const end = input.to ? Date.parse(input.to) : (await databaseTime(session.sql)) + 1;
  const start = input.from ? Date.parse(input.from) : end - parseDuration(input.period);
  if (start >= end) throw new AdminError('invalid-input', 'The period ends before it begins.');
  if (end - start > parseDuration('4 years'))
    throw new AdminError('invalid-input', 'A period is 3 years long at most.');

  const [grain, { timeZone }] = [grainOf({ from: start, to: end }), input];
  const span = spanOver(
    input.from || input.to ? start : bucketAt(start, grain, timeZone).from,
    input.to ? end : bucketAt(end - 1, grain, timeZone).to,
  );
  const services = await session.serviceNames(input.scope);
  return { source: { services, server: serverOf(input.scope) }, period: periodOver(span, grain, timeZone) };
}
