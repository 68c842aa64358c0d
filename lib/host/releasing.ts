import { setTimeout as sleep } from 'node:timers/promises';
import type { InstanceStore, Release } from '../persistence/store.ts';
import type { Runtime } from './runtime.ts';

const PAUSE = 500;

/**
 * Resolves after the first try, and goes on trying in the background. A claim that a live host
 * forgot would strand its instance.
 */
export async function release(runtime: Runtime, store: InstanceStore, what: Release): Promise<void> {
  try {
    await store.release(what);
  } catch {
    if (runtime.phase !== 'stopped')
      void sleep(PAUSE, undefined, { ref: false }).then(() => release(runtime, store, what));
  }
}
