import type { Database } from '../../db/database.ts';
import { Semaphore } from '../../db/semaphore.ts';
import type { HostedService } from '../services/hosted-service.ts';
import { OpenTransaction } from './open-transaction.ts';

/** The connections of transaction steps. Steps wait here in order, and no service can take the last one from the others. */
export class TransactionPool {
  private readonly database: Database;
  /** How many connections each service must leave to the others. */
  private readonly left: number;
  private readonly all: Semaphore;
  private readonly byService = new Map<string, Semaphore>();

  constructor(database: Database, services: Iterable<HostedService>) {
    this.database = database;
    this.left = [...services].filter(hasTransactions).length > 1 ? 1 : 0;
    this.all = new Semaphore(() => database.connections);
  }

  /** Rejects only with `DatabaseUnavailable`. */
  async open(service: string, { isUrgent }: { readonly isUrgent: boolean }): Promise<OpenTransaction> {
    const semaphores = [this.semaphoreOf(service), this.all];
    const leave = (): void => {
      for (const semaphore of semaphores) semaphore.leave();
    };
    for (const semaphore of semaphores)
      if (!semaphore.tryEnter()) await (isUrgent ? semaphore.enterFirst() : semaphore.enter());
    try {
      return new OpenTransaction(await this.database.lend(), leave);
    } catch (error) {
      leave();
      throw error;
    }
  }

  private semaphoreOf(service: string): Semaphore {
    const semaphore =
      this.byService.get(service) ?? new Semaphore(() => Math.max(1, this.database.connections - this.left));
    this.byService.set(service, semaphore);
    return semaphore;
  }
}

function hasTransactions({ deployment }: HostedService): boolean {
  return deployment.versions.some(({ nodes }) => nodes.some(({ activity }) => activity.work?.isTransaction));
}
