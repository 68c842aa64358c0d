import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { formatCount } from './format';
import { Link } from './link';

export interface Linked {
  readonly label: ReactNode;
  readonly count: number;
  /** The rows behind the number. */
  readonly href: string;
}

export function Tiles({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid grid-cols-[repeat(auto-fit,minmax(6.5rem,1fr))] gap-2">{children}</div>;
}

/** `alarm` is the colour that the number takes when it is not zero. */
export function Tile({ label, count, href, alarm }: Linked & { alarm?: string }): ReactNode {
  return (
    <Link href={href} className="card flex flex-col gap-0.5 px-3 py-2.5 hover:border-edge hover:bg-pane">
      <span className="text-muted">{label}</span>
      <span className={clsx('figure text-2xl font-semibold tracking-tight', count > 0 && alarm)}>
        {formatCount(count)}
      </span>
    </Link>
  );
}

export function Rankings({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid grid-cols-[repeat(auto-fit,minmax(13rem,1fr))] gap-2">{children}</div>;
}

export function Ranking({ title, rows }: { title: string; rows: readonly Linked[] }): ReactNode {
  const most = Math.max(...rows.map(({ count }) => count), 1);
  return (
    <div className="card flex min-w-0 flex-col gap-0.5 p-2">
      <h3 className="px-1.5 pb-1 text-xs text-muted">{title}</h3>
      {rows.length === 0 && <p className="px-1.5 py-0.5 text-muted">None</p>}
      {rows.map(({ label, count, href }) => (
        <Link
          key={href}
          href={href}
          className="relative flex h-6 items-center justify-between gap-2 rounded px-1.5 hover:bg-hover"
        >
          <span
            className="absolute inset-y-0 left-0 rounded bg-accent/10"
            style={{ width: `${(100 * count) / most}%` }}
          />
          <span className="truncate">{label}</span>
          <span className="figure font-medium">{formatCount(count)}</span>
        </Link>
      ))}
    </div>
  );
}
