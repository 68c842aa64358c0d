import type { Log } from '../../log.ts';

const SUMMARY_INTERVAL_MS = 60_000;
const MOST_KINDS = 200;

/** For failures that can come by the thousand. The first of a kind is logged at once, and its repeats are counted. */
export class WarningLog {
  private readonly log: Log;
  private readonly repeats = new Map<string, { count: number; fields: object; text: string }>();
  private timer: NodeJS.Timeout | undefined;

  constructor(log: Log) {
    this.log = log;
  }

  report(consequence: string, cause: unknown, fields: { service?: string; instance?: string } = {}): void {
    const text = `${consequence} ${cause instanceof Error ? cause.message : cause}`;
    // Messages that differ only in their numbers, such as a file's or a port's, are of one kind.
    const kind = `${fields.service} ${text.replace(/\d+/g, '')}`;
    const known = this.repeats.get(kind);
    if (known) return void known.count++;

    if (this.repeats.size >= MOST_KINDS) this.summarise();
    this.log.warn(fields, text);
    this.repeats.set(kind, { count: 0, fields: { service: fields.service }, text });
    this.timer ??= setTimeout(() => this.summarise(), SUMMARY_INTERVAL_MS).unref();
  }

  /** Logs the counts, and starts afresh. */
  summarise(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const { count, fields, text } of this.repeats.values())
      if (count > 0) this.log.warn({ ...fields, repeats: count }, `${text} (${count} more like this)`);
    this.repeats.clear();
  }
}
