import type { ReactNode } from 'react';
import { Empty } from './states';

export interface TableProps<Row> {
  readonly label: string;
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string | number;
  /** By heading. */
  readonly columns: Readonly<Record<string, (row: Row) => ReactNode>>;
  readonly empty: ReactNode;
}

/** A table with nothing to select or sort. */
export function Table<Row>({ label, rows, keyOf, columns, empty }: TableProps<Row>): ReactNode {
  return (
    <Scroller label={label}>
      {rows.length === 0 ? (
        <Empty>{empty}</Empty>
      ) : (
        <table className="rows">
          <thead>
            <tr>
              {Object.keys(columns).map((heading) => (
                <th key={heading} scope="col">
                  <span className={heading === 'Actions' ? 'sr-only' : undefined}>{heading}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={keyOf(row)}>
                {Object.entries(columns).map(([heading, cell]) => (
                  <td
                    key={heading}
                    className={heading === 'Actions' ? 'space-x-3 text-right whitespace-nowrap' : undefined}
                  >
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Scroller>
  );
}

export function Scroller({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what may scroll must be within reach of the keyboard
    <section aria-label={label} tabIndex={0} className="card relative overflow-x-auto">
      {children}
    </section>
  );
}
