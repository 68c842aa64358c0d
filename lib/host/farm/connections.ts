import { Database, type Databases, type DatabaseUrls } from '../../db/database.ts';
import { SETTINGS } from '../../settings/schema.ts';

const TURN_TIMEOUT_MS = 10_000;
/** Long enough for the largest state on a link of 5 Mbit/s. */
const LARGE_STATE_TIMEOUT_MS = 60_000;
const HEARTBEAT_TIMEOUT_MS = 3000;

/** A host's connections. Each purpose has a pool of its own, so that none waits behind another. */
export class Connections {
  readonly turns: Database;
  readonly largeStates: Database;
  readonly heartbeat: Database;
  /** For authors' transaction steps, and the saves that commit with them. */
  readonly transactions: Database;
  /** For duties, and for tracking. */
  readonly background: Databases;
  /** Each pool, with how many of every twenty connections it gets, and the fewest that it can work with. */
  private readonly pools: readonly (readonly [Database, part: number, least: number])[];

  /** `onDoubt` is called when a statement of a turn goes unanswered. */
  constructor(urls: DatabaseUrls, onDoubt: () => void) {
    const onStarved = (): void => {
      for (const [pool] of this.pools) void pool.closeIdle(pool === this.turns || pool === this.heartbeat ? 1 : 0);
    };
    const open = (timeoutMs?: number, onUnavailable?: () => void): Database =>
      new Database('persistence', urls.persistence, { timeoutMs, onUnavailable, onStarved });

    this.turns = open(TURN_TIMEOUT_MS, onDoubt);
    this.largeStates = open(LARGE_STATE_TIMEOUT_MS, onDoubt);
    this.heartbeat = open(HEARTBEAT_TIMEOUT_MS);
    this.transactions = open(TURN_TIMEOUT_MS, onDoubt);
    this.background = { persistence: open(), tracking: new Database('tracking', urls.tracking, { onStarved }) };
    this.pools = [
      [this.turns, 5, 1],
      [this.largeStates, 2, 1],
      [this.heartbeat, 2, 1],
      [this.transactions, 4, 1],
      // A duty holds one connection while it asks for another.
      [this.background.persistence, 4, 2],
      [this.background.tracking, 3, 1],
    ];
    this.limit(SETTINGS.databaseConnections.fallback);
  }

  limit(most: number): void {
    for (const [pool, part, least] of this.pools) pool.limit(Math.max(least, Math.floor((most * part) / 20)));
  }

  /** Fails the background's statements, now and from now on. */
  abortBackground(): void {
    this.background.persistence.abort();
    this.background.tracking.abort();
  }

  async close(): Promise<void> {
    await Promise.all(this.pools.map(([pool]) => pool.close()));
  }
}
