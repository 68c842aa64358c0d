'use client';

import { clsx } from 'clsx';
import { AppWindow, Boxes, ChevronRight, Globe, Workflow } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { groupBy } from '@/lib/db/grouping';
import { contains, kindOf, type Scope } from '@/lib/settings/scope';
import { formatCount } from '../ui/format';
import { Link } from '../ui/link';
import { ServerDot } from '../ui/status';
import { useAddress } from '../ui/use-address';
import { useScopeLink } from './navigation';

/** More branches than this start out closed, and show this many at a time. */
const MANY = 40;

export type TreeService = readonly [
  site: string,
  application: string,
  name: string,
  suspended: number,
  isRunning: boolean,
];

export interface TreeServer {
  readonly name: string;
  readonly state: 'alive' | 'stopped' | 'lost';
}

const LEVELS = [
  { kind: 'site', Icon: Globe },
  { kind: 'app', Icon: AppWindow },
  { kind: 'service', Icon: Workflow },
] as const;

export function Tree({
  services,
  servers,
}: {
  services: readonly TreeService[];
  servers: readonly TreeServer[];
}): ReactNode {
  return (
    <nav aria-label="Connections" className="grow overflow-y-auto p-2">
      <h2 className="caption px-2 py-1.5">Connections</h2>
      <Line scope="farm" label="Farm" icon={<Boxes />} />
      {servers.length > 0 && <h3 className="px-2 pt-3 pb-1 text-xs text-muted">Servers</h3>}
      {servers.map(({ name, state }) => (
        <Line key={name} scope={`server:${name}`} label={name} icon={<ServerDot state={state} />} />
      ))}
      <h3 className="px-2 pt-3 pb-1 text-xs text-muted">
        {services.length > 0 ? 'Sites' : 'No host has published a service yet.'}
      </h3>
      <Branches services={services} depth={0} isSmall={services.length <= MANY} />
    </nav>
  );
}

interface BranchesProps {
  readonly services: readonly TreeService[];
  readonly depth: 0 | 1 | 2;
  readonly isSmall: boolean;
}

function Branches({ services, depth, isSmall }: BranchesProps): ReactNode {
  const current = useAddress().scope as Scope;
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const [shown, setShown] = useState(MANY);
  const { kind, Icon } = LEVELS[depth];
  const branches = [...groupBy(services, (service): Scope => `${kind}:${service.slice(0, depth + 1).join('/')}`)];

  return (
    <ul className={clsx(depth > 0 && 'ml-3')}>
      {branches.map(([scope, below], index) => {
        const leadsHere = kindOf(current) !== 'server' && contains(scope, current);
        if (index >= shown && !leadsHere) return null;
        const label = below[0]?.[depth] ?? '';
        const isOpen = toggled[scope] ?? (isSmall || leadsHere);
        const suspended = below.reduce((sum, service) => sum + service[3], 0);
        return (
          <li key={scope}>
            <div className="flex items-center">
              {depth < 2 ? (
                <button
                  type="button"
                  aria-label={`Branches of ${label}`}
                  aria-expanded={isOpen}
                  className="flex size-6 shrink-0 cursor-pointer items-center justify-center rounded text-muted hover:bg-hover"
                  onClick={() => setToggled({ ...toggled, [scope]: !isOpen })}
                >
                  <ChevronRight className={clsx(isOpen && 'rotate-90')} />
                </button>
              ) : (
                <span className="w-6 shrink-0" />
              )}
              <Line scope={scope} label={label} icon={<Icon />}>
                {depth === 1 && !below[0]?.[4] && <span className="text-xs text-bad">stopped</span>}
                {suspended > 0 && (depth === 2 || !isOpen) && (
                  <span className="text-xs font-semibold text-warning" title="Suspended instances">
                    {formatCount(suspended)}
                  </span>
                )}
              </Line>
            </div>
            {depth < 2 && isOpen && <Branches services={below} depth={depth === 0 ? 1 : 2} isSmall={isSmall} />}
          </li>
        );
      })}
      {branches.length > shown && (
        <li>
          <button type="button" className="action link" onClick={() => setShown(shown * 3)}>
            {formatCount(branches.length - shown)} more…
          </button>
        </li>
      )}
    </ul>
  );
}

function Line({
  scope,
  label,
  icon,
  children,
}: {
  scope: Scope;
  label: string;
  icon: ReactNode;
  children?: ReactNode;
}): ReactNode {
  const [here, linkTo] = [useAddress(), useScopeLink()];
  const isCurrent = here.scope === scope && !here.path.startsWith('/farm');
  return (
    <Link
      href={linkTo(scope)}
      aria-current={isCurrent ? 'true' : undefined}
      className="action min-w-0 aria-[current]:bg-selected aria-[current]:font-medium"
    >
      <span className="flex text-muted">{icon}</span>
      <span className="grow truncate">{label}</span>
      {children}
    </Link>
  );
}
