import type { LimitWait } from '../../workflow/interpreter/limit-waits.ts';
import type { ClosedTask, OpenedTask } from '../../workflow/interpreter/tasks.ts';
import type { Command } from './commands.ts';
import type { Arrival } from './inbox.ts';

/**
 * Something that a save does besides storing its instance. To add a kind, add its type here, and a handler to each
 * store: in `postgres/effects.ts` and in `memory/local-store.ts`.
 */
export type Effect =
  | RecordsEffect
  | InboxEffect
  | StartChildEffect
  | ReportEffect
  | EndChildrenEffect
  | ResumeEffect
  | LimitWaitsEffect
  | TasksEffect;

/** Puts tracking entries, a line each, in the outbox. Only a store that `commitsRecords` is given this kind. */
export interface RecordsEffect {
  readonly kind: 'records';
  readonly lines: string;
}

/** Changes the instance's own inbox, in the order of these fields. The numbers are positions. */
export interface InboxEffect {
  readonly kind: 'inbox';
  /** Their positions are below those of all arrivals. */
  readonly added: readonly (Arrival & { readonly position: number })[];
  readonly removed: readonly number[];
  readonly setAside: readonly number[];
}

/** An instance as it is created without a call: active and due, at revision 1 of `NO_VERSION`, with `start` as its first arrival. */
export interface NewInstance {
  readonly id: string;
  readonly service: string;
  readonly state: string;
  readonly start: Arrival;
}

/** Creates a child of the instance. */
export interface StartChildEffect extends NewInstance {
  readonly kind: 'start-child';
}

/** Tells the parent of the instance's end, unless that has ended too. */
export interface ReportEffect {
  readonly kind: 'report';
  readonly parentId: string;
  readonly report: Arrival;
}

/** Commands these children, as `commandOfParent` says. */
export interface EndChildrenEffect {
  readonly kind: 'end-children';
  readonly command: 'cancel' | 'terminate';
  readonly ids: readonly string[];
  readonly at: number;
}

/** Gives the instance this resume, as it stands after the save. So no crash can leave it repaired but still suspended. */
export interface ResumeEffect {
  readonly kind: 'resume';
  readonly command: Command;
}

/** Puts the instance in the queues of these limits, and takes it out of all others. */
export interface LimitWaitsEffect {
  readonly kind: 'limit-waits';
  readonly waits: readonly LimitWait[];
}

/** Opens and closes the instance's own tasks. */
export interface TasksEffect {
  readonly kind: 'tasks';
  readonly opened: readonly OpenedTask[];
  readonly closed: readonly ClosedTask[];
  readonly at: number;
}

/** About how many characters they take to store. */
export function sizeOfEffects(effects: readonly Effect[] = []): number {
  return effects.reduce((size, effect) => size + sizeOf(effect), 0);
}

function sizeOf(effect: Effect): number {
  switch (effect.kind) {
    case 'records':
      return effect.lines.length;
    case 'inbox':
      return effect.added.reduce((size, { content }) => size + content.length, 0);
    case 'start-child':
      return effect.state.length + effect.start.content.length;
    case 'report':
      return effect.report.content.length;
    case 'end-children':
      return 40 * effect.ids.length;
    case 'resume':
    case 'tasks':
      return JSON.stringify(effect).length;
    case 'limit-waits':
      return 100 * effect.waits.length;
  }
}
