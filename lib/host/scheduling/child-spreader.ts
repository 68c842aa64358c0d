import { groupBy } from '../../db/grouping.ts';
import type { InstanceStore } from '../../persistence/contract/store.ts';
import type { Ask } from '../../persistence/postgres/host-requests.ts';

/** This many children always start on this host, since another hears of its share only at its next heartbeat. */
const STARTED_HERE = 8;

/** No host is offered more. With so many children, every host's sweep finds the rest before this host has run them. */
const LARGEST_SHARE = 256;
const OFFER_MS = 1000;

export interface Child {
  readonly id: string;
  readonly service: string;
}

interface SpreaderParts {
  /** Absent if the host belongs to no farm. */
  readonly peers: { hostsOf(service: string): Promise<Ask[]> } | undefined;
  wake(store: InstanceStore, child: Child): void;
}

/** Shares the children that one save has started among the hosts of their service. Sweeps find any that are left. */
export class ChildSpreader {
  /** The ids of those that another host is being asked to run, which this one leaves alone. */
  readonly offered = new Set<string>();
  private readonly parts: SpreaderParts;

  constructor(parts: SpreaderParts) {
    this.parts = parts;
  }

  spread(store: InstanceStore, children: readonly Child[]): void {
    for (const [service, family] of groupBy(children, (child) => child.service)) {
      const own = store.capabilities?.isVisibleToConsoles ? STARTED_HERE : family.length;
      for (const child of family.slice(0, own)) this.parts.wake(store, child);
      if (family.length > own) void this.share(store, service, family.slice(own));
    }
  }

  private async share(store: InstanceStore, service: string, children: Child[]): Promise<void> {
    const others = (await this.parts.peers?.hostsOf(service).catch(() => [])) ?? [];
    const size = Math.min(Math.ceil(children.length / (others.length + 1)), LARGEST_SHARE);
    const offers = others.map((ask) => this.offer(store, ask, service, children.splice(-size)));
    for (const child of children) this.parts.wake(store, child);
    await Promise.all(offers);
  }

  private async offer(store: InstanceStore, ask: Ask, service: string, children: readonly Child[]): Promise<void> {
    const ids = children.map(({ id }) => id);
    if (ids.length === 0) return;
    for (const id of ids) this.offered.add(id);
    const deadline = performance.now() + OFFER_MS;
    const isTaken = await ask('wake', { service, ids }, async () => performance.now() < deadline).then(
      () => true,
      () => false,
    );
    for (const id of ids) this.offered.delete(id);
    if (!isTaken) for (const child of children) this.parts.wake(store, child);
  }
}
