// The books of a host that belongs to no farm, and of the test kit. They end with the process.
import {
  type Ledger,
  type LimitBook,
  type LimitRules,
  type StoredLimit,
  UNDECLARED_LIMIT,
} from '../contract/limits.ts';
import type * as contract from '../contract/schedules.ts';
import { inStartOrder, RUNS_KEPT, WAITING_RUNS_READ } from '../contract/schedules.ts';

export class LocalLimitBook implements LimitBook {
  private readonly limits = new Map<string, StoredLimit>();

  async declare(limits: Readonly<Record<string, LimitRules>>): Promise<void> {
    for (const [name, declared] of Object.entries(limits)) this.change(name, { declared });
  }

  async read(name: string): Promise<StoredLimit> {
    return this.limit(name);
  }

  async write(name: string, revision: number, ledger: Ledger): Promise<boolean> {
    if (this.limit(name).revision !== revision) return false;
    this.change(name, { ledger });
    return true;
  }

  private limit(name: string): StoredLimit {
    return this.limits.get(name) ?? UNDECLARED_LIMIT;
  }

  private change(name: string, fields: Partial<StoredLimit>): void {
    const limit = this.limit(name);
    this.limits.set(name, { ...limit, ...fields, revision: limit.revision + 1 });
  }
}

interface LocalSchedule extends Omit<contract.StoredSchedule, 'waiting'> {
  /** Both by id. */
  readonly waiting: Map<string, contract.ScheduleRun>;
  readonly others: Map<string, contract.ScheduleRun>;
}

export class LocalScheduleBook implements contract.ScheduleBook {
  private readonly schedules = new Map<string, LocalSchedule>();

  async read(services: readonly string[]): Promise<contract.StoredSchedule[]> {
    return [...this.schedules.values()]
      .filter(({ service }) => services.includes(service))
      .map(({ service, name, revision, state, waiting }) => ({
        ...{ service, name, revision, state },
        waiting: [...waiting.values()].sort(inStartOrder(state)).slice(0, WAITING_RUNS_READ),
      }));
  }

  async write({ service, name, revision, state, runs }: contract.ScheduleWrite): Promise<boolean> {
    const was = this.schedules.get(`${service} ${name}`);
    if ((was?.revision ?? 0) !== revision) return false;

    const { waiting = new Map(), others = new Map() } = was ?? {};
    for (const run of runs) {
      waiting.delete(run.id);
      (run.outcome === 'waiting' ? waiting : others).set(run.id, run);
    }
    for (const id of others.keys()) {
      if (others.size <= RUNS_KEPT) break;
      others.delete(id);
    }
    this.schedules.set(`${service} ${name}`, { service, name, revision: revision + 1, state, waiting, others });
    return true;
  }

  async runs({ service, name }: contract.ScheduleId, limit: number): Promise<contract.ScheduleRun[]> {
    const schedule = this.schedules.get(`${service} ${name}`);
    const runs = schedule ? [...schedule.waiting.values(), ...schedule.others.values()] : [];
    return runs.sort((a, b) => (a.id < b.id ? 1 : -1)).slice(0, limit);
  }
}
