'use client';

import type { OnChangeFn, RowSelectionState } from '@tanstack/react-table';
import { useState } from 'react';

export interface Selection<Row> {
  readonly selection: RowSelectionState;
  readonly onSelectionChange: OnChangeFn<RowSelectionState>;
  readonly selected: Row[];
}

/** A row stays selected, with its details, even when newer rows push it off the page. */
export function useSelection<Row extends { id: string }>(rows: readonly Row[]): Selection<Row> {
  const [kept, keep] = useState<Row[]>([]);
  const selected = kept.map((row) => rows.find(({ id }) => id === row.id) ?? row);
  const selection: RowSelectionState = Object.fromEntries(selected.map(({ id }) => [id, true]));

  const onSelectionChange: OnChangeFn<RowSelectionState> = (update) => {
    const next = typeof update === 'function' ? update(selection) : update;
    keep(Object.keys(next).flatMap((id) => [...rows, ...selected].find((row) => row.id === id) ?? []));
  };
  return { selection, onSelectionChange, selected };
}
