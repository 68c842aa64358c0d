import { randomInt } from 'node:crypto';
import type { Sql } from '../../db/sql.ts';
import type { ForwardedSend } from '../../persistence/contract/host-requests.ts';
import type { Keyring } from '../../persistence/encryption/keyring.ts';
import { type Ask, asking } from '../../persistence/postgres/host-requests.ts';
import { listProcesses, type Process } from '../../persistence/postgres/processes.ts';
import { readRunningShapes } from '../../persistence/postgres/shapes.ts';
import { CallError, refusal } from '../../wire/call-error.ts';
import { readShape } from '../../workflow/change/shape.ts';
import type { Outline } from '../../workflow/definition/outline.ts';

/** How long the list of hosts is used before it is read again. One that lacks a service is read again sooner. */
const FRESH_MS = 1000;
const FRESH_WHEN_LACKING_MS = 50;

/** A little longer than the other host lets a call wait. */
const TIMEOUT_MS = 35_000;

interface Peer {
  readonly services: ReadonlySet<string>;
  readonly ask: Ask;
}

/** By the ids of their leases. */
type LivePeers = ReadonlyMap<string, Peer>;

/** The other hosts of the farm. Messages reach them through the database, so hosts need no address or key of each other. */
export class Peers {
  private readonly sql: Sql;
  private readonly keyring: Keyring;
  private readonly lease: { readonly id: string };
  private reading: Promise<LivePeers> | undefined;
  private known: LivePeers = new Map();
  private readAt = 0;
  private readonly outlines = new Map<string, { readAt: number; reading: Promise<Outline[]> }>();

  constructor(sql: Sql, keyring: Keyring, lease: { readonly id: string }) {
    this.sql = sql;
    this.keyring = keyring;
    this.lease = lease;
  }

  async hostsOf(service: string): Promise<Ask[]> {
    return [...(await this.live(FRESH_MS)).values()].flatMap(({ services, ask }) => (services.has(service) ? ask : []));
  }

  /** Of the shapes that live hosts run the service with, and that are not among `ownIds`. */
  otherOutlines(service: string, ownIds: readonly string[]): Promise<Outline[]> {
    const known = this.outlines.get(service);
    if (known && performance.now() - known.readAt < FRESH_WHEN_LACKING_MS) return known.reading;
    const reading = readRunningShapes(this.sql, service, ownIds).then((shapes) =>
      shapes.map(({ content }) => readShape(content).outline),
    );
    this.outlines.set(service, { readAt: performance.now(), reading });
    return reading;
  }

  /**
   * Whether this host is the last to have started of those that have the version. `followsNewest` means that it is
   * current only because this host has no higher one. Any host that does is then ahead.
   */
  async isLeading({ name, version }: { name: string; version: number }, followsNewest: boolean): Promise<boolean> {
    const alive = (await listProcesses(this.sql)).filter(({ state }) => state === 'alive');
    const own = alive.find(({ id }) => id === this.lease.id);
    const isAhead = ({ services, startedAt }: Process): boolean =>
      (Object.hasOwn(services, name) ? (services[name] ?? []) : []).some((other) =>
        other === version ? startedAt > (own as Process).startedAt : followsNewest && other > version,
      );
    return own !== undefined && !alive.some(isAhead);
  }

  /** Has a host of the service make the call. Resolves to its reply, and rejects as a call does. */
  async forward(send: ForwardedSend, signal: AbortSignal): Promise<string | undefined> {
    const { service } = send;
    const host = (await this.anyHostOf(service, FRESH_MS)) ?? (await this.anyHostOf(service, FRESH_WHEN_LACKING_MS));
    if (!host)
      throw refusal(
        'version-unavailable',
        `No running host has ${service}. Start one, or add it to the config's addresses.`,
      );

    const [id, { ask }] = host;
    const isAwaited = async (): Promise<boolean> => !signal.aborted && (await this.live(FRESH_MS)).has(id);
    const outcome = await ask('send', send, isAwaited);
    if ('problem' in outcome) throw new CallError(outcome.problem);
    return outcome.reply;
  }

  private async anyHostOf(service: string, freshMs: number): Promise<[string, Peer] | undefined> {
    const hosts = [...(await this.live(freshMs))].filter(([, { services }]) => services.has(service));
    return hosts[randomInt(hosts.length || 1)];
  }

  private live(freshMs: number): Promise<LivePeers> {
    if (!this.reading || performance.now() - this.readAt > freshMs) {
      this.readAt = performance.now();
      this.reading = this.read();
    }
    return this.reading;
  }

  private async read(): Promise<LivePeers> {
    const { sql } = this;
    const alive = (await listProcesses(sql)).filter(({ id, state }) => state === 'alive' && id !== this.lease.id);
    this.known = new Map(
      alive.map((process) => [
        process.id,
        this.known.get(process.id) ?? {
          services: new Set(Object.keys(process.services)),
          ask: asking(sql, this.keyring, [process], TIMEOUT_MS),
        },
      ]),
    );
    return this.known;
  }
}
