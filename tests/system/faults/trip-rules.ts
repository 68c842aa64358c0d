import { isDeepStrictEqual as same } from 'node:util';
import { groupBy } from '../../../lib/db/grouping.ts';
import type { Evidence } from './evidence.ts';

const LEGS = ['car', 'flight', 'hotel'];

/** A completed trip has every leg confirmed, and a cancelled one has released all that it booked. */
export function* everyBookingSettled({ trips, storedTrips, bookings }: Evidence) {
  const byName = groupBy(storedTrips, ({ variables }) => variables.name);
  const byInstance = groupBy(bookings, ({ instanceId }) => instanceId);
  for (const { name, cancelledAt } of trips) {
    const [trip, twin] = byName.get(name) ?? [];
    if (!['completed', 'cancelled'].includes(trip?.status) || trip.claim || twin) {
      yield `${name} is ${trip?.status}, and is stored ${byName.get(name)?.length ?? 0} times`;
      continue;
    }

    const own = byInstance.get(trip.id) ?? [];
    const [booked, confirmed, released] = ['book', 'confirm', 'release'].map((wanted) =>
      LEGS.filter((leg) => own.some((note) => note.deed === wanted && note.leg === leg)),
    );
    const expected = trip.status === 'completed' ? [LEGS, LEGS, []] : [booked, [], booked];
    if (!same([booked, confirmed, released], expected))
      yield `${trip.id} is ${trip.status}, and has booked [${booked}], confirmed [${confirmed}] and released [${released}]`;

    const wasInTime = cancelledAt && !own.some(({ leg, at }) => leg === 'car' && at <= cancelledAt);
    if (wasInTime && trip.status === 'completed') yield `${trip.id} has completed, though it was cancelled in time`;
  }
}
