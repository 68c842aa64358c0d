import type { Log } from '../../log.ts';
import { type Command, type CommandResult, commandOfParent } from '../../persistence/contract/commands.ts';
import { isFinished } from '../../persistence/contract/instance.ts';
import type { Claim, CommitResult, DueInstance, InstanceStore, Save } from '../../persistence/contract/store.ts';
import { type Entry, writeLine } from '../../tracking/entry.ts';
import type { FaultInfo } from '../../workflow/values/fault.ts';
import type { Clock } from '../clock.ts';
import type { IdleInstance } from '../services/idle-instance-cache.ts';
import type { Tracker } from '../telemetry/tracker.ts';
import type { TurnContext } from './turn-context.ts';
import { logFault } from './turn-errors.ts';

interface AfterSaveParts {
  readonly clock: Clock;
  readonly log: Log;
  readonly tracker: Tracker;
  scheduler(): {
    expect(store: InstanceStore, instance: DueInstance): void;
    startChildren(store: InstanceStore, children: readonly Omit<DueInstance, 'wakeAt'>[]): void;
    noticeArrival(store: InstanceStore, instance: Omit<DueInstance, 'wakeAt'>): void;
    sweepSoon(): void;
  };
  limits(): { want(limit: string, id: string): void };
  schedules(): { noticeEnd(id: string): void };
  commander(): { followUp(results: readonly CommandResult[], command: Command): Promise<void> };
}

/** A save that is committed. */
interface Committed {
  readonly save: Save;
  readonly result: Extract<CommitResult, { kind: 'saved' }>;
  readonly parent: Claim['parent'];
  /** The fault that it has suspended the instance for. */
  readonly fault: FaultInfo | undefined;
}

/** All that the rest of a host does about a save, once that is committed. */
export class AfterSave {
  private readonly parts: AfterSaveParts;

  constructor(parts: AfterSaveParts) {
    this.parts = parts;
  }

  /** Wakes the instances that it has made due. Any host's sweep would find those too, but later. */
  committed(context: TurnContext, { save, result, parent, fault }: Committed): void {
    const { clock, log, scheduler, limits, schedules, commander } = this.parts;
    const { store } = context;
    if (fault) logFault(log, context, fault, 'A fault has suspended an instance.');

    const children = save.effects?.filter((effect) => effect.kind === 'start-child') ?? [];
    if (children.length > 0) scheduler().startChildren(store, children);
    if (parent && isFinished(save.status)) scheduler().noticeArrival(store, parent);
    if (isFinished(save.status)) schedules().noticeEnd(save.id);
    for (const effect of save.effects ?? []) {
      if (effect.kind === 'end-children') scheduler().sweepSoon();
      if (effect.kind === 'resume' && result.resumed) void commander().followUp([result.resumed], effect.command);
      if (effect.kind === 'limit-waits') for (const { limit } of effect.waits) limits().want(limit, save.id);
    }
    if (result.terminated) void commander().followUp(result.terminated, commandOfParent('terminate', clock.now()));
  }

  /** For the records of something that this store has committed. */
  publish(store: InstanceStore, entries: readonly Entry[]): void {
    if (store.capabilities?.commitsRecords) this.parts.tracker.announce(entries);
    else this.parts.tracker.post(entries);
  }

  /** For an instance whose turn has ended, and which will next need a host at that time. */
  arm({ service, store }: TurnContext, id: string, wakeAt: number): void {
    this.parts.scheduler().expect(store, { id, service: service.name, wakeAt });
  }

  /** Keeps a copy of an instance whose turn has ended, which saves the next turn from reading it. */
  cache({ service, store }: TurnContext, { id, revision, state, keys }: Omit<IdleInstance, 'since'>): void {
    if (!store.capabilities?.isHostMemory)
      service.idleInstances.add({ id, revision, state, keys, since: this.parts.clock.now() });
  }
}

/** The entries as a store takes them along with a commit, if it does. */
export function linesFor({ capabilities }: InstanceStore, entries: readonly Entry[]): string | undefined {
  return entries.length > 0 && capabilities?.commitsRecords ? entries.map(writeLine).join('\n') : undefined;
}
