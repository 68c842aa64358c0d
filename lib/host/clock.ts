const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** Time as workflows see it, in whole milliseconds since 1970. */
export interface Clock {
  now(): number;
  /** Calls back once it is that time. Returns what withdraws the request. */
  at(time: number, callback: () => void): () => void;
}

/** The database's time, followed between heartbeats by a clock that cannot jump. */
export class DatabaseClock implements Clock {
  private offset = Date.now() - performance.now();

  now(): number {
    return Math.floor(performance.now() + this.offset);
  }

  /** The database read its time somewhere between our asking and now. We move only as far as that proves us wrong. */
  follow(databaseTime: number, askedAt: number): void {
    this.offset = Math.min(Math.max(this.offset, databaseTime - performance.now()), databaseTime + 1 - askedAt);
  }

  at(time: number, callback: () => void): () => void {
    const wait = (): NodeJS.Timeout => setTimeout(check, Math.min(Math.max(time - this.now(), 0), LONGEST_TIMEOUT));
    const check = (): void => {
      if (this.now() >= time) callback();
      else timer = wait();
    };
    let timer = wait();
    return () => clearTimeout(timer);
  }
}
