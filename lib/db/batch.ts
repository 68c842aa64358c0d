import { DatabaseUnavailable } from './database.ts';

const MOST_ITEMS = 256;
const MOST_WEIGHT = 8_000_000;

interface Waiting<Item, Result> {
  readonly item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Group commit: items that are ready together share one statement. Nothing waits for company;
 * a batch is whatever arrived while the one before it was under way.
 */
export class Batch<Item, Result> {
  private readonly execute: (items: Item[]) => Promise<Result[]>;
  private readonly weigh: (item: Item) => number;
  private readonly queue: Waiting<Item, Result>[] = [];
  private isRunning = false;

  constructor(execute: (items: Item[]) => Promise<Result[]>, weigh: (item: Item) => number = () => 0) {
    this.execute = execute;
    this.weigh = weigh;
  }

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.queue.push({ item, resolve, reject });
      if (this.isRunning) return;
      this.isRunning = true;
      setImmediate(() => this.drain());
    });
  }

  private async drain(): Promise<void> {
    while (this.queue.length > 0) await this.run(this.take());
    this.isRunning = false;
  }

  private take(): Waiting<Item, Result>[] {
    let count = 0;
    let weight = 0;
    for (const { item } of this.queue) {
      weight += this.weigh(item);
      if (++count === MOST_ITEMS || weight > MOST_WEIGHT) break;
    }
    return this.queue.splice(0, count);
  }

  private async run(batch: Waiting<Item, Result>[]): Promise<void> {
    try {
      const results = await this.execute(batch.map(({ item }) => item));
      for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result);
    } catch (error) {
      if (error instanceof DatabaseUnavailable) {
        // The outcome is unknown, so nothing is sent again. Those who queued behind it need not wait as long.
        for (const { reject } of [...batch, ...this.queue.splice(0)]) reject(error);
      } else if (batch.length > 1) {
        // The statement was rolled back. Alone, only the item at fault fails.
        for (const waiting of batch) await this.run([waiting]);
      } else {
        batch[0]?.reject(error);
      }
    }
  }
}
