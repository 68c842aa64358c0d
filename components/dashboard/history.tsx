import type { ReactNode } from 'react';
import type { History } from '@/lib/admin/monitoring/history';
import type { Level } from '@/lib/settings/schema';
import { METRICS, type Metric } from '@/lib/tracking/metrics';
import { Section } from '../frame/workspace';
import { address, type Parameters } from '../ui/address';
import { activityLabel, formatLength } from '../ui/format';
import { Link } from '../ui/link';
import { Notice } from '../ui/states';
import { type Linked, Ranking, Rankings, Tile, Tiles } from '../ui/tile';
import { TimeChart } from '../ui/time-chart';

export interface HistoryProps {
  readonly scope: string;
  readonly zone: string;
  readonly history: History;
  readonly levels: readonly Level[];
}

export function CallHistory(props: HistoryProps): ReactNode {
  const { calls, series, period } = props.history;
  const { rowsOf, topOf, whyEmpty } = linksOf(props);
  const latency = Object.entries(calls.latency).flatMap(([name, value]) =>
    value === null ? [] : `${name} ${formatLength(value)}`,
  );

  return (
    <Section
      title="Call history"
      tools={
        latency.length > 0 && (
          <Link href={rowsOf('completed')} className="py-1 text-xs text-muted hover:underline">
            {latency.join(' · ')}
          </Link>
        )
      }
    >
      {calls.errors > 0 && props.levels.includes('errors') && (
        <Notice>
          At the monitoring level “errors”, calls that succeed are not counted. These figures tell no error rate.
        </Notice>
      )}
      <Tiles>
        <Tile label="Completed" count={calls.completed} href={rowsOf('completed')} />
        <Tile label="Errors" count={calls.errors} href={rowsOf('errors')} alarm="text-bad" />
        <Tile label="Throttle hits" count={calls.throttled} href={rowsOf('throttled')} alarm="text-warning" />
      </Tiles>
      <div className="grid gap-2 md:grid-cols-2">
        <TimeChart
          title="Calls"
          kind="stacked"
          points={series.map(({ at, completed, errors, throttled }) => ({ at, completed, errors, throttled }))}
          end={period.to}
          empty={whyEmpty(calls.completed + calls.errors + calls.throttled, 'calls')}
          series={[
            { key: 'completed', label: 'Completed', colour: 'accent' },
            { key: 'errors', label: 'Errors', colour: 'bad' },
            { key: 'throttled', label: 'Throttled', colour: 'warning' },
          ]}
        />
        <TimeChart
          title="Latency"
          kind="lines"
          unit="length"
          points={series.map(({ at, p50, p95, p99 }) => ({ at, p50, p95, p99 }))}
          end={period.to}
          empty={whyEmpty(calls.completed, 'completed calls')}
          series={[
            { key: 'p50', label: 'p50', colour: 'accent' },
            { key: 'p95', label: 'p95', colour: 'idle' },
            { key: 'p99', label: 'p99', colour: 'muted' },
          ]}
        />
      </div>
      <Rankings>
        <Ranking title="Most completed calls" rows={topOf('completed')} />
        <Ranking title="Most errors" rows={topOf('errors')} />
        <Ranking
          title="Errors by kind"
          rows={calls.errorsByKind.map(({ name, count }) => ({
            label: name,
            count,
            href: rowsOf('errors', { code: name }),
          }))}
        />
        {calls.throttled > 0 && <Ranking title="Most throttle hits" rows={topOf('throttled')} />}
      </Rankings>
    </Section>
  );
}

export function InstanceHistory(props: HistoryProps): ReactNode {
  const { instances, series, period } = props.history;
  const { rowsOf, topOf, whyEmpty } = linksOf(props);
  const causes = instances.faults.map(({ service, activity, code, count }) => ({
    label: `${code}${activity && ` at ${activityLabel(activity)}`} in ${service}`,
    count,
    href: rowsOf('failures', { service, name: activity, code }),
  }));

  return (
    <Section title="Instance history">
      <Tiles>
        <Tile label="Activations" count={instances.activations} href={rowsOf('activations')} />
        <Tile label="Failures" count={instances.failures} href={rowsOf('failures')} alarm="text-bad" />
        <Tile label="Recovered" count={instances.recovered} href={rowsOf('recovered')} />
        <Tile label="Completions" count={instances.completions} href={rowsOf('completions')} />
      </Tiles>
      <TimeChart
        title="Instances"
        kind="bars"
        points={series.map(({ at, activations, completions, failures }) => ({
          at,
          activations,
          completions,
          failures,
        }))}
        end={period.to}
        empty={whyEmpty(instances.activations + instances.failures + instances.completions, 'instances')}
        series={[
          { key: 'activations', label: 'Activations', colour: 'accent' },
          { key: 'completions', label: 'Completions', colour: 'good' },
          { key: 'failures', label: 'Failures', colour: 'bad' },
        ]}
      />
      <Rankings>
        <Ranking title="Most activations" rows={topOf('activations')} />
        <Ranking title="Most failures" rows={topOf('failures')} />
        <Ranking title="Most completions" rows={topOf('completions')} />
      </Rankings>
      {causes.length > 0 && <Ranking title="Failures by cause" rows={causes} />}
    </Section>
  );
}

interface HistoryLinks {
  rowsOf(metric: Metric, narrower?: Parameters): string;
  topOf(metric: Metric): Linked[];
  whyEmpty(count: number, what: string): string | undefined;
}

function linksOf({ scope, zone, history: { period, topServices }, levels }: HistoryProps): HistoryLinks {
  const rowsOf: HistoryLinks['rowsOf'] = (metric, narrower) =>
    address('/events', { scope, type: METRICS[metric].join(','), from: period.from, to: period.to, zone, ...narrower });
  const tooLow = levels.filter((level) => level === 'off' || level === 'errors');
  return {
    rowsOf,
    topOf: (metric) =>
      topServices[metric].map(({ name, count }) => ({ label: name, count, href: rowsOf(metric, { service: name }) })),
    whyEmpty(count, what) {
      if (count > 0) return undefined;
      if (tooLow.length === 0) return `No ${what} in this period.`;
      return `Monitoring is at “${tooLow.join('” or “')}” ${tooLow.length < levels.length ? 'for some services here' : 'here'}. This chart needs “health” or more.`;
    },
  };
}
