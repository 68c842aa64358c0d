'use client';

import { usePathname, useSearchParams } from 'next/navigation';
import type { Scope } from '@/lib/settings/scope';
import { address, type Parameters } from './address';

export interface Address {
  readonly path: string;
  readonly scope: Scope;
  readonly query: Readonly<Record<string, string[]>>;
  /** This address with some parameters changed. A change starts the list again from its first page. */
  with(changes: Parameters): string;
}

/** All that a page shows is decided by its address, so Back works and a link can be shared. */
export function useAddress(): Address {
  const [path, parameters] = [usePathname(), useSearchParams()];
  const query = Object.fromEntries(Array.from(parameters.keys(), (name) => [name, parameters.getAll(name)]));
  return {
    path,
    query,
    scope: (parameters.get('scope') || 'farm') as Scope,
    with: (changes) => address(path, { ...query, cursor: undefined, ...changes }),
  };
}
