import * as perdure from 'perdure';
import { TestKit, VirtualClock } from 'perdure/testing';
import { readSnapshot } from '../../../lib/workflow/interpreter/state-format.ts';
import { count, newWorld, partnerIn, serviceOf } from './services.ts';

export const START = new Date('2030-01-01');
const MOST_STIMULI = 60;
const partner = partnerIn(perdure);

/** The plan is no service, or its run does not end. */
export class UselessPlan extends Error {}

export const unlessUseless = (error) => (error instanceof UselessPlan ? undefined : Promise.reject(error));

/** A plan that is ready to run, as often as one likes. */
export function stageOf(plan, options) {
  const stage = { plan, world: undefined, service: undefined };
  try {
    stage.service = serviceOf(plan, stage, perdure, partner, options);
  } catch (error) {
    throw error.message.includes('cannot be loaded') ? new UselessPlan() : error;
  }
  return stage;
}

/** Calls an operation, lets minutes pass, or resumes. */
export function stimulate(kit, service, instanceId: string, stimulus) {
  if (typeof stimulus === 'number') return kit.advance(`${Math.round(stimulus * 60)}s`);
  return stimulus === 'resume' ? kit.command(instanceId, 'resume') : kit.client(service)[stimulus]({ id: 'one' });
}

/** One instance. What it gets next follows only from the ids of what it waits for, so two runs differ only by an edit. */
export class Run {
  readonly stimuli = [];
  /** Its last status, or the code of the refusal that a message got. */
  end: string | undefined;
  kit: TestKit;
  stage;

  constructor(
    readonly store = new perdure.LocalStore(),
    readonly world = newWorld(),
    readonly clock = new VirtualClock(START),
    public id?: string,
  ) {}

  /** The instance is on the first stage. Any other is a further version. */
  async deploy(stage, ...others) {
    const { store, clock } = this;
    await this.kit?.stop();
    const services = [...[stage, ...others].map(({ service }) => service), partner];
    this.kit = new TestKit({ services, store, clock, settings: { monitoring: 'off' } });
    this.enter(stage);
    await this.kit.settle();
    this.id ??= (await this.kit.client(stage.service).Start({ id: 'one' })).instanceId;
    return this;
  }

  enter(stage) {
    this.stage = Object.assign(stage, { world: this.world });
  }

  /** Its status, and the parts of the plan at which it waits or has failed. */
  async standing() {
    const { definition } = this.stage.service;
    const [{ status, state }] = await this.store.get([this.id]);
    if (!['idle', 'suspended'].includes(status)) return { status, waits: [], failed: [] };
    const { shapes } = this.kit.engine.services.get(definition.name);
    const { frames, unhandledFaults = [] } = shapes.fit(readSnapshot(state), definition, this.id, this.clock.now());
    const partAt = (name) => definition.node(name).activity.part;
    return {
      status,
      waits: frames.flatMap(({ activity, wait }) => (wait ? { ...wait, part: partAt(activity) } : [])),
      failed: unhandledFaults.map(({ fault }) => partAt(fault.activity)),
    };
  }

  async go(stimuli = Number.POSITIVE_INFINITY) {
    while (!this.end && this.stimuli.length < stimuli) {
      if (this.stimuli.length === MOST_STIMULI) throw new UselessPlan();
      const standing = await this.standing();
      const stimulus = this.stimulusFor(standing);
      if (stimulus === undefined) this.end = standing.status;
      else {
        this.stimuli.push(stimulus);
        await stimulate(this.kit, this.stage.service, this.id, stimulus).catch((error) => {
          if (!(error instanceof perdure.CallError)) throw error;
          this.end = error.code;
        });
      }
    }
    return this;
  }

  private stimulusFor({ status, waits, failed }) {
    if (status !== 'idle')
      return failed.length > 0 && failed.every((part) => part?.kind === 'flaky') ? 'resume' : undefined;

    const { sent } = this.world;
    const turnOf = ({ id, rank }) => rank + 20 * (sent[id] ?? 0);
    const [receive] = waits
      .flatMap(({ kind, part }) => (kind === 'message' ? part : []))
      .sort((a, b) => turnOf(a) - turnOf(b) || a.id.localeCompare(b.id));
    const minutes = waits.flatMap(
      ({ kind, due }) => ({ timer: (due - this.clock.now()) / 60_000, child: 30 })[kind] ?? [],
    );
    if (minutes.length > 0 && !(receive && turnOf(receive) < 60)) return Math.min(...minutes);
    if (receive) count(sent, receive.id);
    return receive?.operation;
  }
}
