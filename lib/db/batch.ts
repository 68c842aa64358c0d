import { DatabaseUnavailable } from './database.ts';

const MOST_ITEMS = 256;
const MOST_WEIGHT = 1_000_000;

interface Waiting<Item, Result> {
  readonly item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

interface Queue<Item, Result> {
  readonly group: unknown;
  readonly items: Waiting<Item, Result>[];
}

interface BatchOptions<Item> {
  /** About its size in bytes. An item that is too heavy to have company goes alone. */
  weigh?(item: Item): number;
  /** Groups take turns, so that a crowd in one does not hold up another. */
  groupOf?(item: Item): unknown;
}

/**
 * Group commit: items that are ready together share one statement. Nothing waits for company;
 * a batch is whatever arrived while the one before it was under way.
 */
export class Batch<Item, Result> {
  private readonly execute: (items: Item[]) => Promise<Result[]>;
  private readonly options: BatchOptions<Item>;
  /** One for each group that has items waiting, in the order of their turns. */
  private readonly queues: Queue<Item, Result>[] = [];
  private isRunning = false;

  constructor(execute: (items: Item[]) => Promise<Result[]>, options: BatchOptions<Item> = {}) {
    this.execute = execute;
    this.options = options;
  }

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      const group = this.options.groupOf?.(item);
      const queue = this.queues.find((own) => own.group === group);
      if (queue) queue.items.push({ item, resolve, reject });
      else this.queues.push({ group, items: [{ item, resolve, reject }] });
      if (this.isRunning) return;
      this.isRunning = true;
      setImmediate(() => this.drain());
    });
  }

  private async drain(): Promise<void> {
    while (this.queues.length > 0) await this.run(this.take());
    this.isRunning = false;
  }

  /** One item from each group in turn. */
  private take(): Waiting<Item, Result>[] {
    const batch: Waiting<Item, Result>[] = [];
    let weight = 0;
    for (let [queue] = this.queues; queue && batch.length < MOST_ITEMS; [queue] = this.queues) {
      const [next] = queue.items;
      weight += (next && this.options.weigh?.(next.item)) ?? 0;
      if (!next || (batch.length > 0 && weight > MOST_WEIGHT)) break;
      batch.push(next);
      queue.items.shift();
      this.queues.shift();
      if (queue.items.length > 0) this.queues.push(queue);
    }
    return batch;
  }

  private async run(batch: Waiting<Item, Result>[]): Promise<void> {
    try {
      const results = await this.execute(batch.map(({ item }) => item));
      for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result);
    } catch (error) {
      if (error instanceof DatabaseUnavailable) {
        // The outcome is unknown, so nothing is sent again. Those who queued behind it need not wait as long.
        for (const { reject } of [...batch, ...this.queues.splice(0).flatMap(({ items }) => items)]) reject(error);
      } else if (batch.length > 1) {
        // The statement was rolled back. Alone, only the item at fault fails.
        for (const waiting of batch) await this.run([waiting]);
      } else {
        batch[0]?.reject(error);
      }
    }
  }
}
