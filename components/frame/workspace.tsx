import type { ReactNode } from 'react';

export interface WorkspaceProps {
  readonly title: ReactNode;
  /** A count, a version or a scope. */
  readonly subtitle?: ReactNode;
  /** Beside the title. */
  readonly tools?: ReactNode;
  readonly actions?: ReactNode;
  readonly details?: ReactNode;
  readonly children: ReactNode;
}

/** The middle pane, and the right one with the actions and details of what is selected. */
export function Workspace({ title, subtitle, tools, actions, details, children }: WorkspaceProps): ReactNode {
  return (
    <div className="flex min-h-0 grow flex-col lg:flex-row">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <main id="main" tabIndex={0} className="min-w-0 grow -outline-offset-2 lg:overflow-y-auto">
        <div className="flex flex-col gap-4 p-4 lg:p-5">
          <div className="flex min-h-7 flex-wrap items-center justify-between gap-2">
            <h1 className="flex flex-wrap items-center gap-3 text-base font-semibold">
              {title} {subtitle && <span className="figure font-normal text-muted">{subtitle}</span>}
            </h1>
            {tools}
          </div>
          {children}
        </div>
      </main>
      <aside
        aria-label="Actions and details"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        className="flex shrink-0 flex-col gap-5 border-t bg-pane p-3 -outline-offset-2 empty:hidden lg:w-64 lg:overflow-y-auto lg:border-t-0 lg:border-l"
      >
        {actions && (
          <div>
            <h2 className="caption px-2 py-1.5">Actions</h2>
            {actions}
          </div>
        )}
        {details && (
          <div className="flex flex-col gap-3 px-2">
            <h2 className="caption pt-1.5">Details</h2>
            {details}
          </div>
        )}
      </aside>
    </div>
  );
}

export function Section({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="flex min-w-0 flex-col gap-2">
      <div className="flex min-h-6 flex-wrap items-center justify-between gap-2">
        <h2 className="text-sm font-semibold">{title}</h2>
        {tools}
      </div>
      {children}
    </div>
  );
}
