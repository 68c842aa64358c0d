import { randomUUID } from 'node:crypto';

/** A host's proof of life, as far as the host itself knows. Its times are on the clock of `performance.now`. */
export class Lease {
  /** What the host's claims are made under. It is replaced when the lease has run out, or is in doubt. */
  id: string = randomUUID();
  readonly server: string;
  /**
   * A statement went unanswered. It may yet take effect, after any release that we send, and leave a
   * claim that no turn knows of. Only the end of the lease is sure to free that.
   */
  isInDoubt = false;
  private heldFrom = Number.POSITIVE_INFINITY;
  private heldUntil = 0;

  constructor(server: string) {
    this.server = server;
  }

  get isHeld(): boolean {
    return performance.now() < this.heldUntil;
  }

  /** If so, a claim that the host had at that time cannot have been taken over. */
  hasHeldSince(time: number): boolean {
    return this.heldFrom <= time && this.isHeld;
  }

  markRenewed(askedAt: number, length: number): void {
    this.heldFrom = Math.min(this.heldFrom, askedAt);
    this.heldUntil = askedAt + length;
  }

  markRunOut(): void {
    this.heldFrom = Number.POSITIVE_INFINITY;
  }
}
