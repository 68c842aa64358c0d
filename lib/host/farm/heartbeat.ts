import { randomUUID } from 'node:crypto';
import { Batch } from '../../db/batch.ts';
import type { Database } from '../../db/database.ts';
import { Repeater } from '../../duties/repeater.ts';
import type { Log } from '../../log.ts';
import type { HostAnswer } from '../../persistence/contract/host-requests.ts';
import type { Keyring } from '../../persistence/encryption/keyring.ts';
import { answerRequests, readRequest } from '../../persistence/postgres/host-requests.ts';
import { beat, handOver, type Report, register, signOff } from '../../persistence/postgres/processes.ts';
import { millisecondsOf } from '../../settings/schema.ts';
import { readSettings } from '../../settings/table.ts';
import type { Callers } from '../calls/callers.ts';
import type { DatabaseClock } from '../clock.ts';
import type { Lease } from './lease.ts';
import { countsOf, type Member } from './member.ts';

const INTERVAL = 500;

interface HeartbeatParts {
  /** A connection of its own, so that no load can hold it up. */
  readonly database: Database;
  readonly lease: Lease;
  readonly keyring: Keyring;
  readonly member: Member;
  readonly log: Log;
  readonly clock: DatabaseClock;
  readonly callers: Callers;
  limitConnections(most: number): void;
}

/** A host's one tie to the farm. Twice a second it renews its lease, reports its counts, and learns what has changed. */
export class Heartbeat {
  address: string | undefined;
  private readonly parts: HeartbeatParts;
  private readonly repeater: Repeater;
  private readonly answers: Batch<{ id: string; answer: HostAnswer }, undefined>;
  private leaseLength = 10_000;
  /** The previous lease. It stays valid for one more beat, so that the statements under way in its name can end. */
  private formerId: string | undefined;
  private revision = -1;
  private workSignal: string | undefined;

  constructor(parts: HeartbeatParts) {
    this.parts = parts;
    this.answers = new Batch((batch) => answerRequests(parts.database.sql, parts.keyring, batch));
    this.repeater = new Repeater(
      'The heartbeat',
      () => INTERVAL,
      () => this.beat(),
      parts.log,
    );
  }

  /** Resolves once the host has a lease, the database's time and the settings. */
  async start(): Promise<void> {
    await this.register();
    await this.beat();
    this.repeater.runSoon();
  }

  async stop(): Promise<void> {
    await this.repeater.stop();
    await this.endFormerLease();
    await signOff(this.parts.database.sql, this.parts.lease.id);
  }

  /** Resolves to true if there is news to report at once. */
  private async beat(): Promise<boolean> {
    const { database, lease, member, clock } = this.parts;
    await this.endFormerLease();
    const report = await this.report();
    const askedAt = performance.now();
    const result = await beat(database.sql, lease.id, report, this.leaseLength);
    clock.follow(result.now, askedAt);
    member.consoleUrl = result.consoleUrl ?? member.consoleUrl;

    if (result.renewed) {
      lease.markRenewed(askedAt, this.leaseLength);
    } else {
      lease.markRunOut();
      this.parts.log.warn('The lease has run out. Other hosts may have taken over what this one was running.');
    }
    for (const { id, request } of result.requests) void this.answer(id, request);
    if (!result.renewed || lease.isInDoubt) await this.replaceLease();

    const hasChanged = result.revision !== this.revision;
    if (hasChanged) await this.applySettings(result.revision);
    if (result.workSignal !== this.workSignal) member.scheduler.sweepSoon();
    this.workSignal = result.workSignal;
    return hasChanged || !result.renewed;
  }

  private async replaceLease(): Promise<void> {
    const { lease } = this.parts;
    const { id } = lease;
    await this.register();
    this.formerId = id;
    lease.isInDoubt = false;
  }

  private async endFormerLease(): Promise<void> {
    if (this.formerId === undefined) return;
    const { database, lease, member } = this.parts;
    const claims = Array.from(member.turns, ({ instance }) => instance).filter(({ isClaimed }) => isClaimed);
    await handOver(database.sql, this.formerId, lease.id, claims);
    this.formerId = undefined;
    member.scheduler.sweepSoon();
  }

  private async register(): Promise<void> {
    const { database, lease, member } = this.parts;
    const versions = Array.from(member.services, ({ name, deployment }) => [
      name,
      deployment.versions.map(({ version }) => version),
    ]);
    const shapes = [...member.services].flatMap((service) => service.shapes.ownIds);
    const id = randomUUID();
    await register(
      database.sql,
      { id, server: lease.server, services: Object.fromEntries(versions), shapes },
      await this.report(),
      this.leaseLength,
      lease.id,
    );
    lease.id = id;
  }

  private async applySettings(revision: number): Promise<void> {
    const { database, lease, member, callers } = this.parts;
    const settings = await readSettings(database.sql);
    await callers.reload(database.sql);
    this.leaseLength = millisecondsOf(settings.resolve('lease', `server:${lease.server}`).value);
    this.parts.limitConnections(settings.resolve('databaseConnections', `server:${lease.server}`).value);
    member.apply(settings);
    this.revision = revision;
  }

  private async report(): Promise<Report> {
    const { member, keyring } = this.parts;
    const keys = { current: keyring.currentId, readable: keyring.ids };
    return { address: this.address, revision: this.revision, keys, ...(await countsOf(member)) };
  }

  private async answer(id: string, text: string): Promise<void> {
    let answer: HostAnswer;
    try {
      const { name, input } = readRequest(this.parts.keyring, id, text);
      answer = { result: await this.parts.member.requests[name](input as never) };
    } catch (error) {
      answer = { refusal: (error as Error).message };
    }
    await this.answers
      .add({ id, answer })
      .catch((error: Error) =>
        this.parts.log.warn(`A request of a console or another host could not be answered. ${error.message}`),
      );
  }
}
