/** Resolves when the process is asked to stop, or its parent is gone. Being asked twice ends it at once. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    let askedAt: number | undefined;
    const onSignal = (): void => {
      // npm passes a Ctrl-C on, so one press can arrive twice.
      if (askedAt !== undefined && performance.now() - askedAt > 1000) process.exit(130);
      askedAt ??= performance.now();
      resolve();
    };
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, onSignal);
    process.on('disconnect', resolve);

    // Whoever kills `npm start` means us, but npm cannot pass a SIGKILL on.
    const parent = process.ppid;
    if (process.env.npm_lifecycle_event === 'start')
      setInterval(() => process.ppid !== parent && resolve(), 100).unref();
  });
}
