import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openState } from '../../../lib/persistence/encryption/sealing.ts';
import { variablesOf } from '../../../lib/workflow/interpreter/snapshot.ts';
import { readSnapshot } from '../../../lib/workflow/interpreter/state-format.ts';
import { decodeValue } from '../../../lib/workflow/values/storable.ts';
import type { Clients } from './clients.ts';
import type { Rig } from './rig.ts';

const DETAILS_READ = 200;
const SETTLING_TIME = 60_000;

const UNSETTLED = `
  select (select count(*) from perdure.instances where service in ('Order', 'Deal', 'Part', 'Review', 'Trip') and status <> 'suspended' and wake_at is not null)
       + (select count(*) from perdure.instances where service = 'Billing' and status in ('active', 'idle'))
       + (select count(*) from perdure.outbox) as count`;

const SELECT_INSTANCES = `
  select id, status, claim, (select state from perdure.state_of(id, i.state, null)), parent_id as "parentId", held, set_aside as "setAside", updated_at as "updatedAt",
         (select coalesce(json_agg(m order by position), '[]') from perdure.inbox m where instance_id = i.id) as inbox
  from perdure.instances i`;

/** Up to the first that the final pause has held back. */
const SELECT_OCCURRENCES = `
  select min("dueAt") as first, coalesce(min("dueAt") filter (where outcome = 'waiting'), (select (state ->> 'nextAt')::float from perdure.schedules)) as next,
         json_agg(r) as runs
  from (select date_part('epoch', due_at) * 1000 as "dueAt", instance_id as "instanceId", outcome from perdure.schedule_runs) r`;

const SELECT_TASKS = `
  select instance_id as "instanceId", answered_by as "answeredBy", closed_at is null as "isOpen" from perdure.tasks`;

export interface Struck {
  name: string;
  freezes: boolean;
  /** Of the host that it was aimed at. */
  pid: number;
  from: number;
  to: number;
}

export type Evidence = Awaited<ReturnType<typeof gather>>;

/** What the clients were told, what the steps did, what is stored and what the console shows, once all is quiet. */
export async function gather(
  { cluster, folder, admin, keyring }: Rig,
  { orders, deals, reviews, trips }: Clients,
  faults: Struck[],
) {
  // A long queue for a limit takes its time. Only what has stopped shrinking is stranded.
  for (
    let fewest = Number.POSITIVE_INFINITY, since = performance.now();
    performance.now() < since + SETTLING_TIME;
    await sleep(200)
  ) {
    const count = Number((await cluster.query(UNSETTLED))[0].count);
    if (count === 0) break;
    if (count < fewest) [fewest, since] = [count, performance.now()];
  }

  const stored = async (service: string) =>
    (await cluster.query(`${SELECT_INSTANCES} where service = '${service}'`)).map(({ state, inbox, ...row }) => ({
      ...row,
      variables: variablesOf(readSnapshot(openState(keyring, { id: row.id, state }).state)),
      inbox: inbox.map(({ content, is_set_aside }) => ({
        ...decodeValue(keyring.open(content, row.id)),
        isSetAside: is_set_aside,
      })),
    }));
  const [instances, storedDeals, parts] = [await stored('Order'), await stored('Deal'), await stored('Part')];

  const noted = (ending: string) =>
    readdirSync(folder)
      .filter((name) => name.endsWith(ending))
      .flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n').slice(0, -1))
      .map((line) => JSON.parse(line));
  const runs = noted('.steps');
  const billing = {
    billings: await stored('Billing'),
    occurrences: (await cluster.query(SELECT_OCCURRENCES))[0],
    attempts: noted('.attempts'),
    ledger: await cluster.query('select * from public.ledger'),
  };

  const listed = [];
  let page = { nextCursor: '', total: 0 };
  while (page.nextCursor !== null) {
    page = (await admin('GET', `/instances?service=Order&limit=1000&cursor=${page.nextCursor}`)).body;
    listed.push(...page.items.map(({ id, status, promoted }) => ({ id, status, name: promoted.name })));
  }

  const details = [];
  for (let index = 0; index < instances.length; index += Math.ceil(instances.length / DETAILS_READ)) {
    details.push((await admin('GET', `/instances/${instances[index].id}`)).body);
  }
  const dashboard = (await admin('GET', '/dashboard?scope=app:test/shop&period=24h')).body;
  return {
    orders,
    deals,
    reviews,
    storedReviews: await stored('Review'),
    tasks: await cluster.query(SELECT_TASKS),
    trips,
    storedTrips: await stored('Trip'),
    bookings: noted('.bookings'),
    faults,
    instances,
    storedDeals,
    parts,
    runs,
    listed,
    total: page.total,
    details,
    dashboard,
    ...billing,
  };
}
