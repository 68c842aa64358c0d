import type { Databases, DatabaseUrls } from '../../db/database.ts';
import { prepareSchemas } from '../../db/migrations.ts';
import { doShift, startDuties } from '../../duties/duty.ts';
import { farmDuties } from '../../duties/index.ts';
import { Repeater } from '../../duties/repeater.ts';
import { shipping } from '../../duties/shipping.ts';
import type { Log } from '../../log.ts';
import { adoptKeys } from '../../persistence/encryption/farm-keys.ts';
import type { Keyring } from '../../persistence/encryption/keyring.ts';
import { publish } from '../../persistence/postgres/catalogue.ts';
import { PostgresStore } from '../../persistence/postgres/store.ts';
import { storeEntries } from '../../tracking/arrival.ts';
import { writeLine } from '../../tracking/entry.ts';
import { outlineOf } from '../../workflow/definition/outline.ts';
import type { Callers } from '../calls/callers.ts';
import type { DatabaseClock } from '../clock.ts';
import { Connections } from './connections.ts';
import { Heartbeat } from './heartbeat.ts';
import { Lease } from './lease.ts';
import type { Member } from './member.ts';
import { Peers } from './peers.ts';

/** How long a stopping host goes on with duties and tracking. What is in the outbox stays there for others to ship. */
const BACKGROUND_GRACE_MS = 5000;

/** Runs when the host stops, in the reverse of the order given. */
type OnStop = (cleanUp: () => unknown) => void;

/** What a host has because it belongs to a farm: the databases, a lease, a place in the catalogue, a share of the duties. */
export class Membership {
  readonly store: PostgresStore;
  readonly lease: Lease;
  readonly peers: Peers;
  readonly connections: Connections;
  private readonly databases: Databases;
  private readonly keyring: Keyring;
  private readonly onStop: OnStop;

  private constructor(urls: DatabaseUrls, keyring: Keyring, server: string, onStop: OnStop) {
    this.connections = new Connections(urls, () => {
      this.lease.isInDoubt = true;
    });
    this.databases = this.connections.background;
    this.lease = new Lease(server);
    this.store = new PostgresStore(this.connections.turns, this.lease, this.connections.largeStates, keyring);
    this.keyring = keyring;
    this.peers = new Peers(this.databases.persistence.sql, keyring, this.lease);
    this.onStop = onStop;
    onStop(() => this.connections.close());
  }

  static async open(
    urls: DatabaseUrls,
    keyring: Keyring,
    server: string,
    log: Log,
    onStop: OnStop,
  ): Promise<Membership> {
    const membership = new Membership(urls, keyring, server, onStop);
    onStop(await prepareSchemas(membership.databases, (message) => log.warn(message)));
    await adoptKeys(membership.databases.persistence.sql, keyring);
    return membership;
  }

  async join(member: Member, clock: DatabaseClock, callers: Callers, log: Log): Promise<Heartbeat> {
    const { connections, databases, onStop, lease, keyring } = this;
    const deployments = Array.from(member.services, ({ deployment }) => deployment);
    const places = deployments.map(({ name, site, application, isOpen }) => ({ name, site, application, isOpen }));
    const versions = [...member.services].flatMap(({ name: service, deployment }) =>
      deployment.versions.map((own) => ({ service, version: own.version, outline: outlineOf(own) })),
    );
    await publish(databases.persistence.sql, places, versions);

    const flush = async (): Promise<void> =>
      member.tracker.buffer?.flush((entries) => storeEntries(databases.tracking, entries.map(writeLine)));
    onStop(() => Promise.all([flush(), doShift(shipping(), databases)]));
    const flusher = new Repeater('Storing tracking records', () => 250, flush, log).runSoon();
    onStop(() => flusher.stop());
    onStop(await startDuties(farmDuties(), databases, log));
    onStop(() => setTimeout(() => connections.abortBackground(), BACKGROUND_GRACE_MS).unref());

    const limitConnections = (most: number): void => connections.limit(most);
    const database = connections.heartbeat;
    const heartbeat = new Heartbeat({ database, lease, keyring, member, clock, callers, log, limitConnections });
    onStop(() => heartbeat.stop());
    await heartbeat.start();
    return heartbeat;
  }
}
