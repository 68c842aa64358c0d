import { timeOfId } from '../db/ids.ts';
import { type Sql, storableText } from '../db/sql.ts';
import type { Countable } from './entry.ts';
import { binOf } from './latency.ts';
import type { RecordType, TrackingRecord } from './record.ts';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const ADD = `
  insert into perdure_tracking.rollups as r (grain, type, bucket, service, server, subject, count, duration)
  select grain, type, to_timestamp(minute * 60 / grain * grain), service, server, subject, sum(count), sum(duration)
  from json_to_recordset($1) as t (type text, minute bigint, service text, server text, subject text, count float, duration float),
       unnest(array[60, 3600, 86400]) as grain
  group by 1, 2, 3, 4, 5, 6 order by 1, 2, 3, 4, 5, 6
  on conflict (grain, type, bucket, service, server, subject)
  do update set count = r.count + excluded.count, duration = r.duration + excluded.duration
  returning ctid::text as place, count`;

interface Tally {
  readonly type: RecordType;
  readonly minute: number;
  readonly service: string;
  readonly server: string;
  readonly subject: string;
  count: number;
  duration: number;
}

/** What a record's type is broken down by. A fault's is its activity and its code, with a line break between. */
export function subjectOf({ type, name = '', duration = 0, detail }: TrackingRecord): string {
  switch (type) {
    case 'call.completed':
      return String(binOf(duration));
    case 'call.failed':
    case 'call.refused':
      return String(detail?.code);
    case 'activity.faulted':
    case 'instance.faulted':
      return `${name}\n${String(detail?.code).slice(0, 200)}`;
    case 'activity.completed':
      return name;
    default:
      return '';
  }
}

/** Counts entries into the roll-ups, or with -1 out of them, in the transaction that adds or removes the entries. */
export async function rollUp(sql: Sql, entries: Iterable<Countable>, sign: 1 | -1): Promise<void> {
  const sources = new Map<string, Map<RecordType, Map<string, Tally>>>();
  const tallies: Tally[] = [];

  for (const { id, service, server, records } of entries) {
    const minute = Math.floor(timeOfId(id) / MINUTE);
    const types = within(sources, `${minute} ${service} ${server}`);
    for (const record of records) {
      const subjects = within(types, record.type);
      const subject = subjectOf(record);
      let tally = subjects.get(subject);
      if (!tally) {
        tally = { type: record.type, minute, service, server, subject: storableText(subject), count: 0, duration: 0 };
        subjects.set(subject, tally);
        tallies.push(tally);
      }
      tally.count += sign;
      tally.duration += sign * (record.duration ?? 0);
    }
  }
  if (tallies.length === 0) return;

  const buckets = await sql<{ place: string; count: number }>(ADD, [JSON.stringify(tallies)]);
  const emptied = buckets.filter(({ count }) => count === 0).map(({ place }) => place);
  if (emptied.length > 0) await sql('delete from perdure_tracking.rollups where ctid = any ($1::tid[])', [emptied]);
}

function within<Outer, Inner, Value>(map: Map<Outer, Map<Inner, Value>>, key: Outer): Map<Inner, Value> {
  const inner = map.get(key) ?? new Map<Inner, Value>();
  map.set(key, inner);
  return inner;
}
