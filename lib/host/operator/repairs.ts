import { setTimeout as sleep } from 'node:timers/promises';
import type { HostRequests, Repair, RepairResult } from '../../persistence/contract/host-requests.ts';
import { HostRefused } from '../../persistence/contract/host-requests.ts';
import { Incompatibility } from '../../workflow/change/incompatibility.ts';
import { toMaskedJson } from '../../workflow/values/masking.ts';
import { AmbiguousMask } from '../../workflow/values/unmask.ts';
import type { Clock } from '../clock.ts';
import type { HostedService } from '../services/hosted-service.ts';
import type { HostedServices } from '../services/hosted-services.ts';
import type { StoreRouter } from '../store-router.ts';
import type { SaveIntent } from '../turns/build-save.ts';
import type { ClaimedInstance } from '../turns/claimed-instance.ts';
import type { Claims } from '../turns/claims.ts';
import { SaveInDoubt } from '../turns/turn-errors.ts';
import { typedValues } from './typed-values.ts';

const BUSY_TRIES = 20;

type Input<Name extends keyof HostRequests> = Parameters<HostRequests[Name]>[0];
type Output<Name extends keyof HostRequests> = ReturnType<HostRequests[Name]>;

interface RepairParts {
  readonly clock: Clock;
  readonly stores: StoreRouter;
  readonly services: HostedServices;
  readonly claims: Claims;
}

/** What a repair has made of an instance in memory. */
interface Repaired {
  readonly result: Omit<RepairResult, 'id' | 'obstacles'>;
  /** For its record. */
  readonly change: object;
  /** Whether the instance is then resumed: in any case, or unless an operator holds it. */
  readonly resumes?: 'always' | 'unless-held';
}

/** The changes to an instance that need its definition, and so a host. */
export class Repairs {
  private readonly parts: RepairParts;

  constructor(parts: RepairParts) {
    this.parts = parts;
  }

  async repairAll({ service: name, targets, repair, dryRun, by, reason }: Input<'repair'>): Output<'repair'> {
    const service = serviceNamed(this.parts.services, name);
    const repairOne = (id: string, revision: number | undefined): Promise<RepairResult> =>
      this.repair(name, id, (instance) => {
        if (revision !== undefined) assertUnchanged(instance, revision);
        const { result, change, resumes } = applyRepair(instance, repair, service);
        // A resume would also run again what else has failed, which nobody has asked for.
        const goesOn = resumes && !instance.execution.unhandledFault;
        return {
          result: { id, obstacles: [], ...result },
          change: dryRun ? undefined : { ...change, by, reason },
          resume: goesOn ? { by, reason, onlyFaults: resumes === 'unless-held' } : undefined,
        };
      });

    const outcomes = await Promise.allSettled(targets.map(({ id, revision }) => repairOne(id, revision)));
    return outcomes.map((outcome, index) => {
      if (outcome.status === 'fulfilled') return outcome.value;
      const { reason: error } = outcome;
      if (!(error instanceof HostRefused || error instanceof Incompatibility || error instanceof AmbiguousMask))
        throw error;
      return { id: targets[index]?.id ?? '', obstacles: [error.message] };
    });
  }

  editVariables({ service, id, revision, changes, dryRun }: Input<'editVariables'>): Output<'editVariables'> {
    return this.repair(service, id, (instance) => {
      const { execution } = instance;
      const { sensitive } = execution.definition;
      if (!instance.suspendRequested)
        throw new HostRefused('Variables can be edited only while the instance is suspended.');
      assertUnchanged(instance, revision);
      const unknown = Object.keys(changes).find(
        (name) => !Object.hasOwn(execution.definition.variables.schema.shape, name),
      );
      if (unknown !== undefined) throw new HostRefused(`There is no variable "${unknown}".`);

      const values = typedValues(execution, changes);
      const before = toMaskedJson(
        Object.fromEntries(values.map(([name]) => [name, execution.variables[name] ?? null])),
        sensitive,
      );
      const result = { before, after: toMaskedJson(Object.fromEntries(values), sensitive) };
      if (dryRun) return { result };
      execution.assign(Object.fromEntries(values));
      return { result, change: { change: 'edited', variables: Object.keys(changes) } };
    });
  }

  /** Makes the timer due. It then fires like any other, so on a suspended instance only after a resume. */
  fireTimer({ service, id, frame }: Input<'fireTimer'>): Output<'fireTimer'> {
    return this.repair(service, id, ({ execution }) => {
      const activity = execution.bringTimerForward(frame, this.parts.clock.now());
      if (activity === undefined) throw new HostRefused('The instance no longer waits for this timer.');
      return { result: undefined, change: { change: 'timer fired', activity } };
    });
  }

  /** A repair is a turn like any other: it claims the instance, and saves it if `edit` reports a change. */
  private async repair<Result>(
    name: string,
    id: string,
    edit: (instance: ClaimedInstance) => { result: Result; change?: object } & Pick<SaveIntent, 'resume'>,
  ): Promise<Result> {
    const instance = await this.claimWhenFree(serviceNamed(this.parts.services, name), id);
    try {
      const { result, change, resume } = edit(instance);
      if (!change) {
        await instance.release();
        return result;
      }
      instance.context.recorder.add('instance.changed', undefined, change);
      if ((await instance.save({ keepsClaim: false, isWhole: true, resume })).kind === 'saved') return result;
      throw new HostRefused('The instance has changed meanwhile. Try again.');
    } catch (error) {
      if (error instanceof SaveInDoubt) instance.abandon();
      else await instance.release();
      throw error;
    }
  }

  private async claimWhenFree(service: HostedService, id: string): Promise<ClaimedInstance> {
    const store = await this.parts.stores.forId(id);
    for (let tries = 1; ; tries++) {
      const instance = await this.parts.claims.claim({ service, store, recorder: service.recorder() }, { id });
      if (instance.kind === 'claimed') return instance;
      if (instance.kind === 'busy' && tries < BUSY_TRIES) {
        await sleep(50);
        continue;
      }
      if (instance.kind === 'other-shape')
        throw new HostRefused(`It does not fit this host's edit of its version. ${instance.why}`);
      throw new HostRefused(
        {
          busy: 'A host is running it. Suspend it, and try again.',
          'no-room': 'The host has no memory for it now. Try again.',
          missing: 'It does not exist.',
          finished: 'It has ended.',
          broken: 'Its stored state cannot be loaded.',
          'version-unavailable': 'The host does not have its version.',
        }[instance.kind],
      );
    }
  }
}

function applyRepair(instance: ClaimedInstance, repair: Repair, service: HostedService): Repaired {
  const { execution, suspendRequested, cancelRequested } = instance;
  const { version: from, sensitive } = execution.definition;
  switch (repair.name) {
    case 'migrate': {
      const { version: to } = repair;
      const target = service.version(to);
      if (from === to) throw new HostRefused(`It is already on version ${from}.`);
      if (!target) throw new HostRefused(`The host does not have version ${to} of ${service.name}.`);
      instance.migrate(target);
      return { result: {}, change: { change: 'migrated', from, to } };
    }
    case 'skip': {
      const { activity } = repair;
      const variables = Object.fromEntries(typedValues(execution, repair.variables ?? {}));
      const runs = execution.skip(activity, variables);
      return {
        result: { runs, variables: toMaskedJson(variables, sensitive) },
        change: { change: 'skipped', activity, variables: Object.keys(variables) },
        resumes: suspendRequested ? 'unless-held' : undefined,
      };
    }
    case 'move':
      if (!suspendRequested) throw new HostRefused('Only a suspended instance can be moved. Suspend it first.');
      if (cancelRequested) throw new HostRefused('It is about to be cancelled. Resume it, so that it can end.');
      return { result: execution.move(repair.to), change: { change: 'moved', to: repair.to }, resumes: 'always' };
  }
}

function assertUnchanged(instance: ClaimedInstance, revision: number): void {
  if (instance.revision !== revision)
    throw new HostRefused('The instance has changed since you looked at it. Look again.');
}

export function serviceNamed(services: HostedServices, name: string): HostedService {
  const service = services.get(name);
  if (!service) throw new HostRefused(`The host does not have ${name}.`);
  return service;
}
