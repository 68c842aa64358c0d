import { Fragment, type ReactNode } from 'react';

/** Names and values. Those with nothing to say are left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ReactNode>> }): ReactNode {
  const known = Object.entries(facts).filter(
    ([, value]) => value !== undefined && value !== null && value !== false && value !== '',
  );
  return (
    <dl className="grid grid-cols-[minmax(4.5rem,auto)_minmax(0,1fr)] items-baseline gap-x-3 gap-y-1.5">
      {known.map(([name, value]) => (
        <Fragment key={name}>
          <dt className="max-w-40 truncate text-muted">{name}</dt>
          <dd className="break-words">{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function JsonBlock({ value }: { value: unknown }): ReactNode {
  return <pre className="code">{JSON.stringify(value, null, 2)}</pre>;
}
