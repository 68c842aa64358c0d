import type { Entry } from './entry.ts';

/** About 100,000 ordinary records. */
const MOST_BYTES = 20_000_000;
const BYTES_PER_RECORD = 200;
const ENTRIES_PER_FLUSH = 2000;

/** Holds the records that no commit carries, such as refused calls, until they can be stored. When full it drops, and counts. */
export class RecordBuffer {
  dropped = 0;
  private readonly entries: Entry[] = [];
  private readonly capacity: number;
  private size = 0;

  constructor(capacity: number = MOST_BYTES) {
    this.capacity = capacity;
  }

  add(entries: readonly Entry[]): void {
    for (const entry of entries) {
      if (this.size + sizeOf(entry) > this.capacity) {
        this.dropped += entry.records.length;
      } else {
        this.entries.push(entry);
        this.size += sizeOf(entry);
      }
    }
  }

  /** If `store` fails, the entries stay for the next time. Only one flush may be under way. */
  async flush(store: (entries: Entry[]) => Promise<void>): Promise<void> {
    for (let left = this.entries.length; left > 0; left -= ENTRIES_PER_FLUSH) {
      const batch = this.entries.slice(0, ENTRIES_PER_FLUSH);
      await store(batch);
      for (const entry of this.entries.splice(0, batch.length)) this.size -= sizeOf(entry);
    }
  }
}

function sizeOf({ records }: Entry): number {
  return records.reduce(
    (size, { detail }) => size + BYTES_PER_RECORD + (detail ? JSON.stringify(detail).length : 0),
    0,
  );
}
