import { type Command, type CommandResult, commandBehind } from '../../persistence/contract/commands.ts';
import type { MessageCommand } from '../../persistence/contract/inbox.ts';
import type { InstanceStore } from '../../persistence/contract/store.ts';
import { recordCommand } from '../../tracking/command-records.ts';
import type { Scheduler } from '../scheduling/scheduler.ts';
import type { HostedServices } from '../services/hosted-services.ts';
import type { Tracker } from '../telemetry/tracker.ts';
import type { WarningLog } from '../telemetry/warning-log.ts';
import type { Turns } from '../turns/turns.ts';

interface CommanderParts {
  readonly services: HostedServices;
  readonly tracker: Tracker;
  readonly scheduler: Pick<Scheduler, 'sweepSoon'>;
  readonly limits: { exchangeSoon(): void };
  readonly schedules: { reviewSoon(): void };
  readonly turns: Pick<Turns, 'lookForChanges'>;
  readonly warnings: WarningLog;
}

/** Commands instances from inside a host, puts that on record, and acts on it at once. */
export class Commander {
  private readonly parts: CommanderParts;

  constructor(parts: CommanderParts) {
    this.parts = parts;
  }

  /** One result for each of the instances that these stores have, and for the descendants that a terminate has ended. */
  async command(stores: readonly InstanceStore[], ids: readonly string[], command: Command): Promise<CommandResult[]> {
    const results = (await Promise.all(stores.map((store) => store.command(ids, command)))).flat();
    await this.followUp(results, command);
    return results;
  }

  /** Resolves to the cause if it is refused. */
  async commandMessage(store: InstanceStore, id: string, command: MessageCommand): Promise<string | undefined> {
    const refusal = await store.commandMessage(id, command);
    await this.actAtOnce();
    return refusal;
  }

  /** For a command that a store has carried out. It never rejects. */
  async followUp(results: readonly CommandResult[], command: Command): Promise<void> {
    const { services, tracker } = this.parts;
    for (const result of results)
      tracker.post(recordCommand(services.recorderOf(result.instance), commandBehind(result, command), result));
    await this.actAtOnce();
  }

  private async actAtOnce(): Promise<void> {
    const { scheduler, limits, schedules, turns, warnings } = this.parts;
    scheduler.sweepSoon();
    limits.exchangeSoon();
    schedules.reviewSoon();
    await turns
      .lookForChanges()
      .catch((error) => warnings.report('Running steps could not be told of a command.', error));
  }
}
