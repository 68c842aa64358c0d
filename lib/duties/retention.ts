import type { Databases } from '../db/database.ts';
import { publishedServices } from '../persistence/postgres/catalogue.ts';
import { millisecondsOf } from '../settings/schema.ts';
import { scopeOf } from '../settings/scope.ts';
import { readSettings } from '../settings/table.ts';
import type { Duty } from './duty.ts';
import { type Purge, purgeInstances, purgeRecords } from './purge.ts';

/** How long the kept history of unfinished instances is passed over, before it is looked at again. */
const REVISIT = 30_000;

/** Applies `keepCompleted` and `keepTracking`, a batch for each service at a time. */
export function retention(): Duty {
  const positions = new Map<string, { after: string | undefined; since: number; reachedEnd: boolean }>();

  const trimRecords = async (databases: Databases, purge: Purge, service: string): Promise<boolean> => {
    const known = positions.get(service);
    const startsOver = !known || (known.reachedEnd && Date.now() - known.since > REVISIT);
    const position = startsOver ? { after: undefined, since: Date.now() } : known;
    const { last, more } = await purgeRecords(databases, purge, position.after);
    positions.set(service, { after: last ?? position.after, since: position.since, reachedEnd: !more });
    return more;
  };

  return {
    name: 'Retention',
    every: 2000,
    async run(shift) {
      const settings = await readSettings(shift.sql);
      if (!settings.assignments.some(({ name }) => name === 'keepCompleted' || name === 'keepTracking')) return false;
      const [clock] = await shift.sql<{ now: Date }>('select now()');

      let more = false;
      for (const service of await publishedServices(shift.sql)) {
        const purgeFor = (name: 'keepCompleted' | 'keepTracking'): Purge | undefined => {
          const before = Number(clock?.now) - millisecondsOf(settings.resolve(name, scopeOf(service)).value);
          return Number.isFinite(before) ? { services: [service.name], before: new Date(before) } : undefined;
        };
        const [instances, records] = [purgeFor('keepCompleted'), purgeFor('keepTracking')];
        if (instances && (await purgeInstances(shift.sql, instances)).more) more = true;
        if (records && (await trimRecords(shift, records, service.name))) more = true;
      }
      return more;
    },
  };
}
