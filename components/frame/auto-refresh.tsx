'use client';

import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect, useState, useTransition } from 'react';

const PAUSE = 1500;

/** Renders the page again in place, so that selection, scroll and focus stay. It rests while hidden, and while a dialog is open. */
export function AutoRefresh(): ReactNode {
  const router = useRouter();
  const [isRefreshing, startTransition] = useTransition();
  const [isCutOff, setCutOff] = useState(false);

  useEffect(() => {
    if (isRefreshing) return;
    const timer = setInterval(async () => {
      if (document.hidden || document.querySelector('[role="dialog"]')) return;
      // A refresh that cannot reach the console would leave it for the browser's own error page.
      const isUp = await fetch('/icon.svg', { method: 'HEAD', cache: 'no-store' }).then(
        ({ ok }) => ok,
        () => false,
      );
      setCutOff(!isUp);
      if (isUp) startTransition(() => router.refresh());
    }, PAUSE);
    return () => clearInterval(timer);
  }, [router, isRefreshing]);

  return (
    isCutOff && (
      <p role="alert" className="card fixed bottom-4 left-1/2 z-50 -translate-x-1/2 border-bad px-4 py-2 shadow-lg">
        The console cannot be reached. What you see is no longer current.
      </p>
    )
  );
}
