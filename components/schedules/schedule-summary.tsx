import { Fragment, type ReactNode } from 'react';
import type { ScheduleView } from '@/lib/admin/schedules/schedules';
import { counted } from '../ui/format';
import { Notice } from '../ui/states';
import { Time } from '../ui/time';

const AFTER_AN_OUTAGE: Readonly<Record<ScheduleView['missed'], string>> = {
  latest: 'the latest missed occurrence runs',
  all: 'all missed occurrences run',
  none: 'no missed occurrence runs',
};

/** What a schedule does and when, and why it does not if it does not. */
export function ScheduleSummary({ schedule }: { schedule: ScheduleView }): ReactNode {
  const { description, timeZone, cron, operation, overlap, missed, nextTimes, state, waitingRuns } = schedule;
  const notice = whyNotFiring(schedule);
  return (
    <>
      <p>
        {description}, in {timeZone}. <code className="text-xs whitespace-nowrap text-muted">{cron}</code>
      </p>
      <p className="text-muted">
        It calls {operation}
        {overlap === 'skip' ? ', unless the run before is unfinished' : ', also while earlier runs are unfinished'}.
        After an outage, {AFTER_AN_OUTAGE[missed]}.{' '}
        {waitingRuns > 0 && <b className="text-ink">It has {counted(waitingRuns, 'run')} waiting.</b>}
      </p>
      {notice && <Notice tone={state === 'retired' ? 'info' : 'warning'}>{notice}</Notice>}
      {state === 'active' && nextTimes[0] && (
        <p className="[&_time]:whitespace-nowrap">
          <span className="text-muted">Next</span> <Time at={nextTimes[0]} />:{' '}
          {nextTimes.map((time, index) => (
            <Fragment key={time}>
              {index > 0 && <span className="text-muted"> · </span>}
              <Time at={time} exact="seconds" />
            </Fragment>
          ))}
        </p>
      )}
    </>
  );
}

function whyNotFiring({ state, pause, nextAt }: ScheduleView): ReactNode {
  if (state === 'retired') return 'Its service no longer declares it.';
  if (state === 'stopped')
    return 'Its application is stopped, so it waits. The start will count as the end of an outage.';
  if (state === 'overdue')
    return (
      <>
        It was due <Time at={nextAt} />, and no running host has fired it.
      </>
    );
  return (
    pause && (
      <>
        {pause.by} paused it <Time at={pause.at} />
        {pause.reason ? `: ${pause.reason}` : '.'}
      </>
    )
  );
}
