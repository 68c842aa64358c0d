import { z } from 'zod';
import type { Status, StoredInstance } from '../../persistence/contract/instance.ts';
import { type PublishedVersion, publishedVersions } from '../../persistence/postgres/catalogue.ts';
import { nameSchema } from '../../persistence/query/filter.ts';
import { type Scope, scopeOf } from '../../settings/scope.ts';
import { flattenOutline } from '../../workflow/definition/outline.ts';
import { unfinishedChildOf } from '../../workflow/interpreter/children.ts';
import { savedPlaceOf } from '../../workflow/interpreter/limit-waits.ts';
import { type Snapshot, standingActivitiesOf, variablesOf } from '../../workflow/interpreter/snapshot.ts';
import { readIfPossible } from '../../workflow/interpreter/state-format.ts';
import { openTaskOf } from '../../workflow/interpreter/tasks.ts';
import { reportOf } from '../../workflow/values/fault.ts';
import { readableKey } from '../../workflow/values/key.ts';
import { type Json, toMaskedJson } from '../../workflow/values/masking.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase } from '../core/use-case.ts';
import { type Counts, countsOf } from '../services/services.ts';
import { OLDEST_FIRST } from '../sources/instance-source.ts';
import { currentSnapshotOf } from './current-snapshot.ts';
import { type Locals, maskedLocals } from './locals.ts';
import { type Found, locate } from './locate.ts';
import { idOf } from './lookup.ts';
import { type InstanceRow, isoTime, rowOf } from './row.ts';

const MOST_WAITS = 200;

export type InstanceWait = { readonly frame: number; readonly activity: string } & (
  | { readonly kind: 'message'; readonly operation: string }
  | { readonly kind: 'timer' | 'retry'; readonly dueAt: string }
  | { readonly kind: 'child'; readonly service: string; readonly childId: string }
  /** While the instance is active, the step may have had its turn, and be running. */
  | { readonly kind: 'limit'; readonly limit: string }
  | { readonly kind: 'task'; readonly taskId: string }
  | { readonly kind: 'step' }
);

export interface InstanceFault {
  readonly activity: string;
  readonly code: string;
  readonly message: string | null;
  readonly stack: string | null;
}

export interface InstanceDetail extends InstanceRow {
  readonly scope: Scope;
  readonly revision: number;
  /** Null for an observer, and if the state cannot be read. */
  readonly variables: Json;
  /** Of the first 20 activities under way that have any. Empty for an observer. */
  readonly locals: readonly Locals[];
  readonly keys: readonly { name: string; value: string | null }[];
  readonly waits: readonly InstanceWait[];
  readonly faults: readonly InstanceFault[];
  /** How many of its children are in each status, among those that the reader may see. Null if it never starts any. */
  readonly children: Counts | null;
  /** Every activity that is under way, with those around it. */
  readonly underWay: readonly string[];
}

export const getInstance = defineUseCase(
  {
    route: 'GET /instances/{id}',
    summary: 'Show an instance, by its id, its short id or a key: its variables, what it waits for, and why it stopped',
    role: 'observer',
    input: z.strictObject({ id: nameSchema }),
  },
  async (session, { id }): Promise<InstanceDetail> => {
    const found = await locate(session, await idOf(session, id), 'observer');
    const { instance, service, source } = found;
    const seesData = session.may('operator', scopeOf(service));
    const versions = await publishedVersions(session.sql, [service.name]);
    const published = versions.find(({ version }) => version === instance.version);
    const snapshot = await currentSnapshotOf(session.sql, instance, published?.outline);
    const waiting = snapshot ? standingActivitiesOf(snapshot) : [];

    return {
      ...rowOf(
        { ...instance, ...(snapshot && { waiting }), storage: source.storage },
        { seesData, seesServers: session.seesServers },
      ),
      scope: scopeOf(service),
      revision: instance.revision,
      variables: seesData ? maskedVariables(instance, versions) : null,
      locals: seesData && snapshot ? maskedLocals(snapshot, hiddenFields(service.name, versions)) : [],
      keys: instance.keys.map(({ name, value }) => ({ name, value: seesData ? readableKey(value) : null })),
      waits: snapshot ? waitsOf(snapshot, published) : [],
      faults: (snapshot?.unhandledFaults ?? []).slice(0, MOST_WAITS).map(({ fault }) => {
        const { code, message, stack } = reportOf(fault);
        return {
          activity: fault.activity,
          code,
          message: seesData ? message : null,
          stack: (seesData && stack) || null,
        };
      }),
      children: versions.some(startsChildren) ? await childrenOf(session, found) : null,
      underWay: [...new Set(snapshot?.frames.map(({ activity }) => activity))],
    };
  },
);

export function maskedVariables({ state, service }: StoredInstance, versions: readonly PublishedVersion[]): Json {
  const snapshot = readIfPossible(state);
  return snapshot ? toMaskedJson(variablesOf(snapshot), hiddenFields(service, versions)) : null;
}

/** A field that any version marks sensitive is masked in all. */
export function hiddenFields(service: string, versions: readonly PublishedVersion[]): Set<string> {
  return new Set(versions.flatMap((version) => (version.service === service ? version.outline.sensitive : [])));
}

function startsChildren({ outline }: PublishedVersion): boolean {
  return flattenOutline(outline.tree).some(({ kind }) => kind === 'child');
}

async function childrenOf(session: Session, { instance, source }: Found): Promise<Counts> {
  const selection = { services: await session.serviceNames('farm'), parent: instance.id };
  const { groups } = await source.survey({ selection, order: OLDEST_FIRST, limit: 0 }, 'status');
  return countsOf(groups.map(({ value, count }) => ({ status: value as Status, count })));
}

function dueOf(wait: InstanceWait): string {
  return 'dueAt' in wait ? wait.dueAt : '';
}

/** Timers come last, the earliest first. */
function waitsOf({ frames }: Snapshot, version: PublishedVersion | undefined): InstanceWait[] {
  const outlines = new Map(version && flattenOutline(version.outline.tree).map((own) => [own.name, own]));
  return frames
    .flatMap((data): InstanceWait[] => {
      const { id: frame, activity, kind, wait } = data;
      const child = unfinishedChildOf(data);
      if (!wait || data.parent === undefined) return [];
      if (child) return [{ frame, activity, kind: 'child', service: child.service, childId: child.id }];
      const taskId = openTaskOf(data);
      if (taskId) return [{ frame, activity, kind: 'task', taskId }];
      if (wait.kind === 'message')
        return [{ frame, activity, kind: 'message', operation: outlines.get(activity)?.operation ?? activity }];
      if (wait.kind === 'timer')
        return [{ frame, activity, kind: kind === 'delay' ? 'timer' : 'retry', dueAt: isoTime(wait.due) }];
      const { limit } = savedPlaceOf(data) ?? outlines.get(activity) ?? {};
      return [limit === undefined ? { frame, activity, kind: 'step' } : { frame, activity, kind: 'limit', limit }];
    })
    .sort((a, b) => dueOf(a).localeCompare(dueOf(b)))
    .slice(0, MOST_WAITS);
}
