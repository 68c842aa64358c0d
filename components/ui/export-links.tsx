'use client';

import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { address, type Parameters } from './address';

const FORMATS = { csv: 'CSV', jsonl: 'JSON Lines' };

/** Each downloads all that the filter matches, not only the page. */
export function ExportLinks({ path, filter }: { path: string; filter: Parameters }): ReactNode {
  return Object.entries(FORMATS).map(([format, label]) => (
    <a
      key={format}
      className="action"
      download
      href={address(`/api/v1/${path}/export`, { ...filter, cursor: undefined, limit: undefined, format })}
    >
      <Download /> Export as {label}
    </a>
  ));
}
