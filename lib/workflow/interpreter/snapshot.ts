import type { FaultInfo } from '../values/fault.ts';
import type { Wait } from './wait.ts';

/** The shape of the states of format 1, which do not name one. Each version's is recorded when a later release first meets it. */
export const FIRST_SHAPE = '0.1.0';

export type Variables = Readonly<Record<string, unknown>>;

/** One call of a hook, still to be made. */
export type Task =
  | { readonly frame: number; readonly hook: 'start' | 'wake' | 'drain' }
  | { readonly frame: number; readonly hook: 'child'; readonly role: string };

/** A task that threw with nobody to catch it. Resuming the instance tries it again. */
export interface UnhandledFault {
  readonly task: Task;
  readonly fault: FaultInfo;
}

export type Verdict = 'compensate' | 'confirm';

/** The variables of one run of a scope. Assigning replaces them. */
export interface ScopeRun {
  locals?: Variables;
}

/** A run that others can see too is named by its frame's id. */
export type ScopeReference = number | ScopeRun;

/** Finished work that can still be compensated or confirmed. */
export interface Commitment {
  readonly activity: string;
  readonly given: object;
  /** Those that it stood in, outermost first. */
  readonly scopes: readonly ScopeReference[];
  readonly ledger: Commitment[];
  /** It stands for so many in a row that are all alike. */
  readonly times?: number;
}

/** What a frame is started with. */
export interface FrameOptions {
  given?: object;
  /** Variables that live as long as the frame. The root's are the service's own. */
  locals?: Variables;
  /** Present on a frame that keeps the keys set below it apart from its siblings'. */
  keys?: Record<string, string>;
  /** Present on a frame that collects the commitments made below it, oldest first. */
  ledger?: Commitment[];
  /** A handler: it goes on even if its parent is cancelled. A catch does so until it waits, and any other to its end. */
  shielded?: boolean;
  /** On a settlement: the scopes that it sees, in place of those around its frame. */
  scopes?: readonly ScopeReference[];
  /** By name, whether each compensable that was settled below it was compensated or confirmed. */
  verdicts?: Record<string, Verdict>;
}

export interface FrameData<State = unknown> extends FrameOptions {
  readonly id: number;
  readonly parent?: number;
  activity: string;
  readonly kind: string;
  /** When it started. */
  since?: number;
  state?: State;
  wait?: Wait;
  /** `children`: it cancelled its children and goes on afterwards. `self`: it is being cancelled. */
  cancelling?: 'children' | 'self';
  /** While it is being cancelled: whether its work has all been done, in handlers that went on. */
  ranToEnd?: boolean;
  /** The activity below it that an operator has moved the instance to. It goes there in place of starting, or once its children are cancelled. */
  movingTo?: string;
  /** It failed with nobody to catch the fault, and is being tried again. */
  recovering?: true;
  /** A step in a compensable, which a host may have begun since this was saved. */
  begun?: true;
}

export interface Message {
  readonly operation: string;
  readonly request: unknown;
  /** What the idempotency keys of the steps that handle it are made from. */
  readonly seed: string;
  readonly caller?: string;
}

/** Format 1 kept a suspended instance's messages in its state. Its next save moves them to its inbox. */
export interface HeldMessage extends Message {
  readonly at: number;
}

/** All there is to an instance: its variables and where it stands. Nothing is replayed. */
export interface Snapshot {
  /** The id of the shape that it was saved under. A child that has not begun has none. */
  readonly shape?: string;
  readonly nextFrame: number;
  /** Parents come before their children. The first is the root, which stays after the end. */
  readonly frames: readonly FrameData[];
  readonly agenda?: Task[];
  readonly unhandledFaults?: UnhandledFault[];
  /** The scopes that have ended, and that several commitments still see. */
  readonly endedScopes?: [id: number, run: ScopeRun][];
  readonly held?: HeldMessage[];
}

/** What a frame holds besides its position. Most hold nothing. */
export const CONTENT_FIELDS = [
  'given',
  'locals',
  'keys',
  'ledger',
  'shielded',
  'scopes',
  'verdicts',
  'state',
  'cancelling',
  'ranToEnd',
  'movingTo',
  'recovering',
  'begun',
] as const;

export type Content = Pick<FrameData, (typeof CONTENT_FIELDS)[number]>;

/** Every frame has every field, in one order, so that the interpreter's code is compiled for one shape. */
export function frameData(
  id: number,
  parent: number | undefined,
  { activity, kind, since, wait }: Pick<FrameData, 'activity' | 'kind' | 'since' | 'wait'>,
  {
    given,
    locals,
    keys,
    ledger,
    shielded,
    scopes,
    verdicts,
    state,
    cancelling,
    ranToEnd,
    movingTo,
    recovering,
    begun,
  }: Content = {},
): FrameData {
  return {
    id,
    parent,
    activity,
    kind,
    since,
    wait,
    given,
    locals,
    keys,
    ledger,
    shielded,
    scopes,
    verdicts,
    state,
    cancelling,
    ranToEnd,
    movingTo,
    recovering,
    begun,
  };
}

export function variablesOf(snapshot: Snapshot): Variables {
  return snapshot.frames[0]?.locals ?? {};
}

/** The names of the activities that it waits at, runs or has failed at, each once. */
export function standingActivitiesOf({
  frames,
  unhandledFaults = [],
}: Pick<Snapshot, 'frames' | 'unhandledFaults'>): string[] {
  const names = new Set<string>();
  for (const { fault } of unhandledFaults) names.add(fault.activity);
  for (const { activity, wait, parent } of frames) if (wait && parent !== undefined) names.add(activity);
  return [...names];
}
