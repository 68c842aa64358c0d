'use client';

import { useEffect, useMemo, useState } from 'react';
import type { XmlElement } from '@/lib/soap/element';
import { type Evaluate, evaluator, type Namespaces } from '@/lib/soap/queries';

export type Matches = { readonly values: string[] } | { readonly problem: string };

/** A query runs in the browser, where one that never ends can hold up nobody else. Its engine is fetched on first use. */
export function useMatches(query: string, namespaces: Namespaces, envelope: XmlElement): Matches | undefined {
  const [evaluate, setEvaluate] = useState<Evaluate>();
  const isWanted = query.trim() !== '';

  useEffect(() => {
    if (!isWanted) return;
    const unavailable: Evaluate = () => {
      throw new Error('The XPath engine could not be fetched. Reload the page.');
    };
    import('fontoxpath')
      .then(evaluator)
      .catch(() => unavailable)
      .then((loaded) => setEvaluate(() => loaded));
  }, [isWanted]);

  return useMemo(() => {
    try {
      return evaluate && isWanted ? { values: evaluate(query, namespaces, envelope) } : undefined;
    } catch (error) {
      return { problem: (error as Error).message };
    }
  }, [evaluate, isWanted, query, namespaces, envelope]);
}
