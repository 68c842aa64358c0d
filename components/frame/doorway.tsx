import type { ReactNode } from 'react';

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 text-sm font-semibold tracking-tight">
      <span aria-hidden className="size-5 bg-[url(/icon.svg)]" />
      Perdure
    </span>
  );
}

/** A page without the console's frame, such as the sign-in or an error. */
export function Doorway({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="flex min-h-dvh flex-col items-center gap-6 bg-pane px-4 py-[10vh]">
      <Logo />
      <div className="card flex w-full max-w-sm flex-col gap-4 p-6 shadow-sm">
        <h1 className="text-base font-semibold">{title}</h1>
        {children}
      </div>
    </main>
  );
}
