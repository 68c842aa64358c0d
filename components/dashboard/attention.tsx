import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AlertView } from '@/lib/admin/alerts/alerts';
import type { LiveFigures } from '@/lib/admin/monitoring/dashboard';
import { Section } from '../frame/workspace';
import { CommandDialog } from '../instances/command-dialog';
import { address } from '../ui/address';
import { activityLabel, counted, formatCount, formatLength } from '../ui/format';
import { Link } from '../ui/link';

/** When a host with hundreds of services is lost, the rest of the dashboard must stay in sight. */
const MOST_OF_A_KIND = 5;

export interface AttentionProps {
  readonly scope: string;
  readonly attention: LiveFigures['attention'];
  readonly alerts: readonly AlertView[];
  readonly mayOperate: boolean;
}

/** What an operator should look at first. It is absent when all is well. */
export function Attention({ scope, attention, alerts, mayOperate }: AttentionProps): ReactNode {
  const {
    faults,
    atLimit,
    looping,
    longRunning,
    stranded,
    unhostedChildren,
    setAside,
    stopped,
    stoppedServers,
    orphanedTasks,
    pausedLimits,
    schedules,
  } = attention;
  const byService = (filter: object): string => address('/instances', { scope, ...filter, group: 'service' });
  const lines = [
    ...faults.map(({ service, activity, code, reason, isMixed, count }) => {
      const filter = {
        scope,
        service,
        status: 'suspended',
        cause: 'fault',
        fault: code,
        activity: activity ?? undefined,
      };
      return (
        <Line
          key={`${service} ${activity} ${code}`}
          href={address('/instances', filter)}
          action={mayOperate && <CommandDialog command="resume" filter={filter} className="button" />}
        >
          <b>{formatCount(count)}</b> × {reason ? `${isMixed ? `${code}, such as ` : ''}“${reason}”` : code}{' '}
          <span className="text-muted">
            {activity && `at ${activityLabel(activity)} `}in {service}
          </span>
        </Line>
      );
    }),
    ...setAside.slice(0, MOST_OF_A_KIND).map(({ name: service, count }) => (
      <Line key={`aside ${service}`} href={address('/instances', { scope, service, setAside: 'true' })}>
        <b>{counted(count, 'instance')}</b> of {service} with messages set aside
      </Line>
    )),
    more(setAside, 'services with messages set aside', byService({ setAside: 'true' })),
    ...atLimit.slice(0, MOST_OF_A_KIND).map(({ service, longestWaitMs, commonestStep: step }) => (
      <Line
        key={`limit ${service}`}
        href={address('/instances', { scope, service, status: 'active', activity: step?.name })}
      >
        <b>{service}</b> is at its limit, and work has waited for {formatLength(longestWaitMs)}
        {step && (
          <span className="text-muted">
            {' '}
            while {formatCount(step.count)} × {activityLabel(step.name)} runs
          </span>
        )}
      </Line>
    )),
    more(atLimit, 'services at their limit', byService({ status: 'active' })),
    ...looping.slice(0, MOST_OF_A_KIND).map(({ service, count, ids }) => (
      <Line key={`loop ${service}`} href={address('/instances', { scope, ids: ids.join(',') })}>
        <b>{counted(count, 'instance')}</b> of {service} running for over a minute without a wait
      </Line>
    )),
    more(looping, 'services with instances that never wait', byService({ status: 'active' })),
    longRunning.count > 0 && (
      <Line key="long" href={address('/instances', { scope, status: 'active', updatedTo: longRunning.since })}>
        <b>{counted(longRunning.count, 'instance')}</b> active for over a minute without a save
      </Line>
    ),
    ...stranded.slice(0, MOST_OF_A_KIND).map(({ service, version, count }) => (
      <Line
        key={`${service} ${version}`}
        href={address('/instances', { scope, service, version, status: 'active,idle,suspended' })}
      >
        <b>{counted(count, 'instance')}</b> of {service} version {version}, which no running host has
      </Line>
    )),
    more(stranded, 'versions that no running host has', address('/services', { scope })),
    ...unhostedChildren.map(({ name: service, count }) => (
      <Line
        key={`children ${service}`}
        href={address('/instances', { scope, service, version: '0', status: 'active,suspended' })}
      >
        <b>{counted(count, 'child instance')}</b> of {service} cannot start, since no running host has that service
      </Line>
    )),
    ...stopped.slice(0, MOST_OF_A_KIND).map((application) => (
      <Line key={application} href={address('/services', { scope: `app:${application}` })}>
        <b>{application}</b> is stopped: callers get 503, and timers wait
      </Line>
    )),
    more(stopped, 'stopped applications', address('/services', { scope })),
    ...stoppedServers.slice(0, MOST_OF_A_KIND).map((server) => (
      <Line key={`server ${server}`} href={address('/services', { scope: server ? `server:${server}` : scope })}>
        <b>{server ? `The server ${server}` : 'A server'}</b> is stopped: its callers get 503
      </Line>
    )),
    more(stoppedServers, 'stopped servers', address('/services', { scope })),
    ...orphanedTasks.slice(0, MOST_OF_A_KIND).map(({ name: service, count }) => (
      <Line key={`tasks ${service}`} href={address('/open-tasks', { scope, service, orphaned: 'true' })}>
        <b>{counted(count, 'task')}</b> of {service} whose people have all been disabled or removed
      </Line>
    )),
    more(
      orphanedTasks,
      'services with tasks that nobody can answer',
      address('/open-tasks', { scope, orphaned: 'true' }),
    ),
    ...pausedLimits.map(({ name, waiting, isWaitingCapped }) => (
      <Line key={`paused ${name}`} href={address('/limits', { scope })}>
        The limit <b>{name}</b> is paused, with {isWaitingCapped && 'over '}
        {counted(waiting, 'step')} in its queue
      </Line>
    )),
    ...schedules.slice(0, MOST_OF_A_KIND).map(({ service, name, state, notRunInLastDay }) => (
      <Line key={`schedule ${service} ${name}`} href={`/schedules/${service}/${name}`}>
        The schedule <b>{name}</b> of {service}{' '}
        {state === 'overdue'
          ? 'is overdue, since no host is firing it'
          : `has had ${counted(notRunInLastDay, 'occurrence')} in the last day that did not run`}
      </Line>
    )),
    more(schedules, 'schedules with occurrences that did not run', address('/schedules', { scope })),
    ...alerts.map(({ id, scope: at, summary }) => (
      <Line key={id} href="/farm/alerts">
        <b>Alert at {at}:</b> {summary}
      </Line>
    )),
  ].filter(Boolean);

  return (
    lines.length > 0 && (
      <Section title="Needs attention">
        <ul className="card divide-y border-warning/40">{lines}</ul>
      </Section>
    )
  );
}

/** Leads to the items of a kind that have got no line. */
function more(items: readonly unknown[], what: string, href: string): ReactNode {
  return (
    items.length > MOST_OF_A_KIND && (
      <Line key={what} href={href}>
        <b>More</b> {what}
      </Line>
    )
  );
}

function Line({ href, action, children }: { href: string; action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <li className="flex min-h-11 items-center gap-2 px-3 py-1.5">
      <TriangleAlert className="text-warning" />
      <Link href={href} className="line-clamp-3 min-w-0 grow py-1 hover:underline">
        {children}
      </Link>
      {action}
    </li>
  );
}
