import { setTimeout as sleep } from 'node:timers/promises';
import type { InstanceStore, Release } from '../../persistence/contract/store.ts';
import type { Lifecycle } from '../lifecycle.ts';
import type { WarningLog } from '../telemetry/warning-log.ts';

const PAUSE = 500;
const TRIES_UNDER_A_LEASE = 20;

/** Gives up claims and reservations. One that a live host forgot would strand its instance, so a failure is tried again. */
export class Releaser {
  private readonly lifecycle: Lifecycle;
  private readonly warnings: WarningLog;

  constructor(lifecycle: Lifecycle, warnings: WarningLog) {
    this.warnings = warnings;
    this.lifecycle = lifecycle;
  }

  /** Resolves after the first try, and goes on trying in the background. */
  async release(store: InstanceStore, what: Release, tries = 1): Promise<void> {
    try {
      await store.release(what);
    } catch (error) {
      this.warnings.report('A claim could not be given up yet.', error);
      // The failure makes the host replace its lease, which frees the claim too. So a long outage need not pile these up.
      const isFreedAnyway = store.capabilities?.freesClaimsWithLease && tries >= TRIES_UNDER_A_LEASE;
      if (this.lifecycle.phase === 'stopped' || isFreedAnyway) return;
      void sleep(PAUSE, undefined, { ref: false }).then(() => this.release(store, what, tries + 1));
    }
  }
}
