import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { TimedIds } from '../../db/ids.ts';
import type { CommandName } from '../../persistence/contract/commands.ts';
import type { Posting, PostResult } from '../../persistence/contract/inbox.ts';
import type { Claim, CommitResult, InstanceStore, Save } from '../../persistence/contract/store.ts';

/** Each by what it shows of a store. */
export type Checks = Readonly<Record<string, (subject: Subject) => Promise<void>>>;

export const KEY = { name: 'order', value: 'A-1' };
export const SAVED: CommitResult = { kind: 'saved', suspendRequested: false, cancelRequested: false };
export const FAULT = { cause: 'fault', code: 'Error', reason: 'It broke.', activity: 'Pay' } as const;

/** A store, seen through one service. */
export class Subject {
  readonly store: InstanceStore;
  readonly service = `Check${randomUUID().slice(0, 8)}`;
  private readonly ids = new TimedIds();

  constructor(store: InstanceStore) {
    this.store = store;
  }

  saveOf(fields: Partial<Save>): Save {
    return {
      id: this.ids.next(Date.now()),
      service: this.service,
      version: 1,
      token: randomUUID(),
      revision: 0,
      status: 'idle',
      state: 'first',
      keepsClaim: false,
      cancelling: false,
      wakeAt: undefined,
      waiting: [],
      inboxReadTo: 0,
      crashes: 0,
      promoted: undefined,
      newKeys: [],
      ...fields,
    } as Save;
  }

  async create(fields: Partial<Save> = {}): Promise<string> {
    const save = this.saveOf(fields);
    assert.equal((await this.store.commit(save)).kind, 'saved');
    return save.id;
  }

  async claim(id: string): Promise<Claim & { token: string; commit(fields?: Partial<Save>): Promise<CommitResult> }> {
    const token = randomUUID();
    const claim = await this.store.claim({ target: { id }, token });
    assert.ok(claim.kind === 'claimed', `The claim was answered with ${claim.kind}.`);
    return {
      ...claim,
      token,
      commit: (fields) =>
        this.store.commit(
          this.saveOf({ id, token, revision: claim.revision, state: 'second', inboxReadTo: claim.arrivals, ...fields }),
        ),
    };
  }

  async find(): Promise<string> {
    return (await this.store.claim({ target: { service: this.service, key: KEY }, token: randomUUID() })).kind;
  }

  async command(id: string, name: CommandName): Promise<string | undefined> {
    const [result] = await this.store.command([id], { name, reason: 'A check', by: 'the suite', at: Date.now() });
    return result?.ruling.outcome;
  }

  async status(id: string): Promise<string | undefined> {
    return (await this.store.get([id]))[0]?.status;
  }

  post(id: string, content: string, fields: Partial<Posting> = {}): Promise<PostResult> {
    return this.store.post({ id, at: Date.now(), content, mostBytes: 1_000_000, ...fields });
  }

  /** Each entry as its position, its kind and its content. */
  async inbox(id: string, isSetAside = false): Promise<string[]> {
    const entries = await this.store.inbox(id, { isSetAside, limit: 100, mostBytes: 1_000_000 });
    return entries.map(({ position, kind, content }) => `${position} ${kind} ${content}`);
  }

  /** How many messages wait, and how many are set aside. */
  async messageCounts(id: string): Promise<(number | undefined)[]> {
    const [instance] = await this.store.get([id]);
    return [instance?.held, instance?.setAside];
  }

  async due(until: number, version = 1): Promise<string[]> {
    return (await this.store.due([{ service: this.service, version }], until, 10)).map(({ id }) => id);
  }
}
