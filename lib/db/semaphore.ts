/** Lets a limited number through at once. The others wait in order of arrival. */
export class Semaphore {
  inside = 0;
  private readonly limit: () => number;
  private queue = new Set<() => void>();

  constructor(limit: () => number) {
    this.limit = limit;
  }

  get waiting(): number {
    return this.queue.size;
  }

  tryEnter(): boolean {
    if (this.queue.size > 0 || this.inside >= this.limit()) return false;
    this.inside++;
    return true;
  }

  /** Resolves to false if the deadline, on the clock of `performance.now`, comes first. */
  enter(deadline?: number): Promise<boolean> {
    return new Promise((resolve) => {
      const admit = (): void => {
        clearTimeout(timer);
        resolve(true);
      };
      const giveUp = (): void => {
        this.queue.delete(admit);
        resolve(false);
      };
      const timer = deadline === undefined ? undefined : setTimeout(giveUp, deadline - performance.now());
      this.queue.add(admit);
      this.admitWaiting();
    });
  }

  /** Ahead of all who wait. */
  enterFirst(): Promise<void> {
    return new Promise((admit) => {
      this.queue = new Set([admit, ...this.queue]);
      this.admitWaiting();
    });
  }

  leave(): void {
    this.inside--;
    this.admitWaiting();
  }

  admitWaiting(): void {
    for (const admit of this.queue) {
      if (this.inside >= this.limit()) return;
      this.queue.delete(admit);
      this.inside++;
      admit();
    }
  }
}
