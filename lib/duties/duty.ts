import type { Databases } from '../db/database.ts';
import { Semaphore } from '../db/semaphore.ts';
import type { Sql } from '../db/sql.ts';
import type { Log } from '../log.ts';
import { Repeater } from './repeater.ts';

interface Shift extends Databases {
  /** The transaction that holds the duty's row. */
  readonly sql: Sql;
}

/** Background work that any process may do, and only one does at a time. */
export interface Duty {
  readonly name: string;
  /** In milliseconds. */
  readonly every: number;
  /** Does one chunk. Resolves to whether there is more. */
  run(shift: Shift): Promise<boolean>;
}

const TAKE_SHIFT = 'select from perdure.duties where duty = $1 for update skip locked';

export async function startDuties(
  duties: readonly Duty[],
  databases: Databases,
  log: Log,
): Promise<() => Promise<void>> {
  await databases.persistence.sql(
    'insert into perdure.duties (duty) select unnest($1::text[]) on conflict do nothing',
    [duties.map(({ name }) => name)],
  );
  // A duty holds one connection while it asks for another, so one must always be left.
  const shifts = new Semaphore(() => Math.max(1, databases.persistence.connections - 1));
  const whenThereIsRoom = async (duty: Duty): Promise<boolean> =>
    (shifts.tryEnter() || (await shifts.enter(performance.now() + duty.every))) &&
    doShift(duty, databases).finally(() => shifts.leave());
  const repeaters = duties.map((duty) =>
    new Repeater(
      duty.name,
      () => duty.every,
      () => whenThereIsRoom(duty),
      log,
    ).runSoon(),
  );
  return async () => void (await Promise.all(repeaters.map((repeater) => repeater.stop())));
}

export function doShift(duty: Duty, databases: Databases): Promise<boolean> {
  return databases.persistence.transaction(async (sql) => {
    const taken = await sql(TAKE_SHIFT, [duty.name]);
    return taken.length > 0 && duty.run({ ...databases, sql });
  });
}
