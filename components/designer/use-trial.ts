import { useEffect, useState } from 'react';
import { perform } from '@/app/actions';
import type { InstanceDetail, InstanceFault } from '@/lib/admin/instances/detail';

const POLL_INTERVAL_MS = 250;

export interface Trial {
  readonly instance: InstanceDetail;
  /** The activities that its records show to have completed. */
  readonly completed: readonly string[];
  /** Also those that were caught. */
  readonly faults: readonly InstanceFault[];
}

/** Follows one instance. */
export function useTrial(id: string | undefined): Trial | undefined {
  const [trial, setTrial] = useState<Trial>();
  useEffect(() => {
    let isFollowed = id !== undefined;
    const poll = async (): Promise<void> => {
      if (!isFollowed || !id) return;
      const next = await trialOf(id).catch(() => undefined);
      if (next && isFollowed) setTrial((last) => (JSON.stringify(last) === JSON.stringify(next) ? last : next));
      setTimeout(poll, POLL_INTERVAL_MS);
    };
    void poll();
    return () => {
      isFollowed = false;
    };
  }, [id]);
  return trial?.instance.id === id ? trial : undefined;
}

async function trialOf(id: string): Promise<Trial | undefined> {
  const { value: instance } = await perform('getInstance', { id });
  const { value: completed } = await perform('listEvents', { instance: id, type: 'activity.completed', limit: 200 });
  const { value: faulted } = await perform('listEvents', { instance: id, type: 'activity.faulted', limit: 5 });
  const faults = faulted?.items.map(({ name, detail }) => {
    const { code = '', message = null } = Object(detail);
    return { activity: name ?? '', code, message, stack: null };
  });
  return (
    instance && { instance, completed: completed?.items.flatMap(({ name }) => name ?? []) ?? [], faults: faults ?? [] }
  );
}
