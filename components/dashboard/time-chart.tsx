'use client';

import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import {
  Bar,
  CartesianGrid,
  ComposedChart,
  Line,
  ReferenceArea,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import { formatBytes, formatLength } from '../ui/format';
import { useClock, wallTime } from '../ui/time';
import { useAddress } from '../ui/use-address';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });
const FORMATS = { count: compact.format, length: formatLength, bytes: formatBytes };
const AXIS = { tickLine: false, axisLine: false, tick: { fill: 'var(--color-muted)', fontSize: 11 } };
const TOOLTIP = {
  background: 'var(--color-raised)',
  border: '1px solid var(--color-line)',
  borderRadius: 8,
  fontSize: 12,
  padding: '6px 10px',
};

export interface Series {
  readonly key: string;
  readonly label: string;
  /** One of the theme's colours. */
  readonly colour: string;
}

export interface TimeChartProps {
  readonly title: string;
  readonly points: readonly { readonly at: number }[];
  readonly series: readonly Series[];
  readonly kind: 'bars' | 'stacked' | 'lines';
  readonly unit?: keyof typeof FORMATS;
  /** The length of a bucket. With it, dragging across the chart zooms the page's period. */
  readonly grain?: number;
  /** Why there is nothing to draw, if so. */
  readonly empty?: string | undefined;
}

export function TimeChart({ title, points, series, kind, unit = 'count', grain, empty }: TimeChartProps): ReactNode {
  const [router, here, { zone }] = [useRouter(), useAddress(), useClock()];
  const [drag, setDrag] = useState<[number, number]>();
  const spansDays = (points.at(-1)?.at ?? 0) - (points[0]?.at ?? 0) > 86_400_000 * 1.5;
  const format = FORMATS[unit];

  const zoom = (): void => {
    setDrag(undefined);
    if (!drag || !grain || drag[0] === drag[1]) return;
    const [from, to] = [Math.min(...drag), Math.max(...drag) + grain].map((time) => new Date(time).toISOString());
    router.push(here.with({ period: undefined, from, to }), { scroll: false });
  };

  return (
    <figure className="card flex min-w-0 flex-col gap-1 p-3 pb-1 select-none">
      <figcaption className="flex flex-wrap items-center gap-x-3 text-xs text-muted">
        <span className="mr-auto">{title}</span>
        {series.map(({ key, label, colour }) => (
          <span key={key} className="flex items-center gap-1">
            <span className="size-2 rounded-xs" style={{ background: `var(--color-${colour})` }} />
            {label}
          </span>
        ))}
      </figcaption>
      {empty ? (
        <p className="flex h-36 items-center justify-center px-4 text-center text-muted">{empty}</p>
      ) : (
        <ResponsiveContainer height={144} className={grain ? 'cursor-crosshair' : undefined}>
          <ComposedChart
            data={[...points]}
            title={title}
            margin={{ top: 8, right: 4, bottom: 0, left: 0 }}
            barCategoryGap="15%"
            barGap={0}
            onMouseDown={({ activeLabel }) =>
              activeLabel !== undefined && setDrag([Number(activeLabel), Number(activeLabel)])
            }
            onMouseMove={({ activeLabel }) =>
              drag && activeLabel !== undefined && setDrag([drag[0], Number(activeLabel)])
            }
            onMouseUp={zoom}
            onMouseLeave={zoom}
          >
            <CartesianGrid vertical={false} stroke="var(--color-line)" />
            <XAxis
              dataKey="at"
              {...AXIS}
              minTickGap={40}
              tickFormatter={(at: number) =>
                spansDays ? wallTime(at, zone).slice(5, 10) : wallTime(at, zone).slice(11, 16)
              }
            />
            <YAxis
              {...AXIS}
              width={unit === 'count' ? 34 : 54}
              tickCount={4}
              allowDecimals={unit !== 'count'}
              tickFormatter={(value: number) => format(value).replace(' ', '\u00a0')}
            />
            <Tooltip
              isAnimationActive={false}
              contentStyle={TOOLTIP}
              cursor={{ stroke: 'var(--color-edge)' }}
              labelFormatter={(at) => wallTime(Number(at), zone).slice(0, 16)}
              formatter={(value) => (unit === 'count' ? value : format(Number(value)))}
            />
            {series.map(({ key, label, colour }) => {
              const shared = { dataKey: key, name: label, isAnimationActive: false };
              const paint = `var(--color-${colour})`;
              return kind === 'lines' ? (
                <Line key={key} {...shared} stroke={paint} strokeWidth={1.5} dot={{ r: 1.25, fill: paint }} />
              ) : (
                <Bar
                  key={key}
                  {...shared}
                  fill={paint}
                  maxBarSize={28}
                  stackId={kind === 'stacked' ? 'all' : undefined}
                />
              );
            })}
            {drag && <ReferenceArea x1={drag[0]} x2={drag[1]} fill="var(--color-accent)" fillOpacity={0.15} />}
          </ComposedChart>
        </ResponsiveContainer>
      )}
    </figure>
  );
}
