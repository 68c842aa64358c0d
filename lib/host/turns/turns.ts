import { groupBy } from '../../db/grouping.ts';
import { Repeater } from '../../duties/repeater.ts';
import type { Log } from '../../log.ts';
import type { ClaimedInstance } from './claimed-instance.ts';
import { RunningTurns } from './running-turns.ts';
import { Turn, type TurnOrigin, type TurnParts } from './turn.ts';

const WATCH_INTERVAL = 500;

/** Begins a host's turns, and keeps track of those that are running. */
export class Turns implements Iterable<Turn> {
  private readonly parts: TurnParts;
  private readonly running = new RunningTurns<Turn>();
  private readonly watcher: Repeater;
  private readonly onEnd = (turn: Turn): void => this.running.delete(turn);

  constructor(parts: TurnParts, log: Log) {
    this.parts = parts;
    this.watcher = new Repeater(
      'Watching running steps',
      () => WATCH_INTERVAL,
      () => this.lookForChanges(),
      log,
    );
  }

  get size(): number {
    return this.running.size;
  }

  /** The turn counts as running from now, so call its `wake` or `serve` at once. */
  begin(instance: ClaimedInstance, origin: TurnOrigin): Turn {
    const turn = new Turn(instance, this.parts, this.onEnd, origin);
    this.running.add(turn);
    return turn;
  }

  /** From now on, looks for changes twice a second. */
  watch(): void {
    this.watcher.runSoon();
  }

  /** The instance's turn, if it is running here. */
  of(id: string): Turn | undefined {
    return this.running.find(({ instance }) => instance.id === id);
  }

  /** For an instance that has got something in its inbox, and may be running here. */
  noticeArrival(id: string): void {
    this.of(id)?.noticeArrival();
  }

  /** Tells the turns that are in a step what other processes have done to their instances: a terminate, or an arrival. */
  async lookForChanges(): Promise<void> {
    const waiting = [...this.running].filter(({ steps, instance }) => steps.size > 0 && !instance.isNew);
    for (const [store, turns] of groupBy(waiting, ({ instance }) => instance.context.store)) {
      const ids = turns.map(({ instance }) => instance.id);
      const stored = new Map((await store.list({ ids, limit: ids.length })).map((summary) => [summary.id, summary]));
      for (const turn of turns) {
        const { status = 'terminated', arrivals } = stored.get(turn.instance.id) ?? {};
        if (status === 'terminated') turn.giveUp();
        else turn.noticeArrival(arrivals);
      }
    }
  }

  async stop(): Promise<void> {
    for (const turn of this.running) turn.giveUp();
    await this.watcher.stop();
  }

  [Symbol.iterator](): Iterator<Turn> {
    return this.running[Symbol.iterator]();
  }
}
