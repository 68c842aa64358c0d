import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import type { EventView } from '@/lib/admin/monitoring/events';
import { SpanBar } from '../events/span-bar';
import { summaryOf } from '../events/summary';
import { activityLabel } from '../ui/format';
import { Link } from '../ui/link';
import { SEVERITY_COLOURS } from '../ui/status';
import { Table } from '../ui/table';
import { Time } from '../ui/time';

/** One page of an instance's records. Each bar is a record's duration on the time that the page covers. */
export function Timeline({ events, empty }: { events: readonly EventView[]; empty: string }): ReactNode {
  const ends = events.map(({ at }) => Date.parse(at));
  const starts = events.map(({ at, duration = 0 }) => Date.parse(at) - duration);
  const extent = { from: Math.min(...starts), to: Math.max(...ends) };

  return (
    <Table
      label="Timeline"
      rows={events}
      keyOf={({ id }) => id}
      empty={empty}
      columns={{
        Time: ({ at }) => (
          <span className="text-xs text-muted">
            <Time at={at} exact="milliseconds" />
          </span>
        ),
        Record: (event) => (
          <div className="py-1">
            <span className={clsx('text-xs', SEVERITY_COLOURS[event.severity] || 'text-muted')}>{event.type}</span>{' '}
            {event.name && <span className="font-medium">{activityLabel(event.name)}</span>}{' '}
            {event.type === 'message.received' && (
              <Link href={`/traces/${event.traceId}`} className="link text-xs underline">
                trace
              </Link>
            )}
            <div className="line-clamp-2 text-xs break-all text-muted">{summaryOf(event)}</div>
          </div>
        ),
        'Where the time went': ({ at, duration, severity }) =>
          duration !== undefined && (
            <SpanBar
              start={Date.parse(at) - duration}
              duration={duration}
              extent={extent}
              isFailed={severity !== 'info'}
            />
          ),
      }}
    />
  );
}
