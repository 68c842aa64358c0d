import type { Status } from '../../persistence/contract/instance.ts';
import type { Json } from '../../workflow/values/masking.ts';
import type { Located } from '../sources/instance-source.ts';

/** An instance as lists show it. For an observer it has no promoted values and no text that a fault or a workflow wrote. */
export interface InstanceRow {
  readonly id: string;
  /** Null if it has none, and for an observer. */
  readonly title: string | null;
  readonly service: string;
  /** 0 for a child that no host has run yet. */
  readonly version: number;
  readonly parentId: string | null;
  readonly status: Status;
  /** What its next save will do. */
  readonly pending: 'suspending' | 'cancelling' | null;
  readonly storage: 'database' | 'host';
  /** Null for someone with no role on the farm. */
  readonly server: string | null;
  readonly createdAt: string;
  readonly updatedAt: string;
  readonly dueAt: string | null;
  readonly activities: readonly string[];
  /** Those that wait in its inbox, and those that are set aside there. */
  readonly heldMessages: number;
  readonly setAsideMessages: number;
  readonly cause: 'operator' | 'fault' | null;
  readonly fault: string | null;
  readonly reason: string | null;
  readonly suspendedBy: string | null;
  readonly suspendedAt: string | null;
  readonly promoted: Readonly<Record<string, Json>>;
}

/** What the reader may see. */
export interface Visibility {
  readonly seesData: boolean;
  readonly seesServers: boolean;
}

export function rowOf(instance: Located, { seesData, seesServers }: Visibility): InstanceRow {
  const { id, service, version, status, storage, server, suspension, wakeAt } = instance;
  const reason = suspension?.reason ?? instance.reason ?? null;
  return {
    id,
    title: (seesData && instance.title) || null,
    service,
    version,
    parentId: instance.parentId ?? null,
    status,
    storage,
    server: seesServers ? server : null,
    pending: suspension && status !== 'suspended' ? 'suspending' : instance.cancelRequested ? 'cancelling' : null,
    createdAt: isoTime(instance.createdAt),
    updatedAt: isoTime(instance.updatedAt),
    dueAt: wakeAt === undefined ? null : isoTime(wakeAt),
    activities: instance.waiting,
    heldMessages: instance.held,
    setAsideMessages: instance.setAside,
    cause: suspension?.cause ?? null,
    fault: suspension?.cause === 'fault' ? suspension.code : null,
    reason: seesData || suspension?.cause === 'operator' ? reason : null,
    suspendedBy: suspension?.cause === 'operator' ? suspension.by : null,
    suspendedAt: suspension ? isoTime(suspension.at ?? instance.updatedAt) : null,
    promoted: (seesData && instance.promoted) || {},
  };
}

export function isoTime(time: number | Date): string {
  return new Date(time).toISOString();
}
