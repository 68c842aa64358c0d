// A state as it is stored. Its first line has the frames' positions, which is most of an ordinary instance and always plain
// JSON. The second has all that may hold the author's values. Each further line is one save's change to those two.
import { ChangeTracker } from '../values/change-tracker.ts';
import { decodeValue, encodeValue } from '../values/storable.ts';
import {
  CONTENT_FIELDS,
  type Commitment,
  type Content,
  FIRST_SHAPE,
  type FrameData,
  frameData,
  type HeldMessage,
  type ScopeRun,
  type Snapshot,
  type Task,
  type UnhandledFault,
} from './snapshot.ts';
import { readWait, type StoredWait, writeWait } from './wait.ts';

/** Format 2 adds children, the shape and changes, and has commitments refer to their scopes. It has no held messages. */
const FORMAT = 2;

/** The fields that hold the author's values. The interpreter changes its own in place, and never these. */
const AUTHORS_FIELDS = new Set(['locals', 'given', 'items']);

/** Where a frame stands. `since` counts from the root's, which keeps it short. */
type Position = [
  id: number,
  parent: number | null,
  activity: string,
  kind: string,
  since: number | null,
  wait?: StoredWait,
];

interface Contents {
  /** In the order of the positions. */
  frames: [id: number, content: Content][];
  agenda?: Task[];
  /** The unhandled faults. */
  stalls?: UnhandledFault[];
  endedScopes?: Snapshot['endedScopes'];
  held?: HeldMessage[];
}

type Head = [format: number, nextFrame: number, start: number, positions: Position[], shape?: string];

/** What the first two lines hold. */
export type StoredForm = readonly [Head, Contents];

export function storedFormOf(snapshot: Omit<Snapshot, 'held'>): StoredForm {
  const { shape = '', nextFrame, frames, agenda, unhandledFaults, endedScopes } = snapshot;
  const start = frames[0]?.since ?? 0;
  const positions: Position[] = [];
  const contents: Contents = { frames: [] };
  if (agenda?.length) contents.agenda = agenda;
  if (unhandledFaults?.length) contents.stalls = unhandledFaults;
  if (endedScopes?.length) contents.endedScopes = endedScopes;

  for (const frame of frames) {
    const { id, parent = null, activity, kind, wait } = frame;
    const since = frame.since === undefined ? null : frame.since - start;
    positions.push(
      wait === undefined ? [id, parent, activity, kind, since] : [id, parent, activity, kind, since, writeWait(wait)],
    );
    const content = contentOf(frame);
    if (content) contents.frames.push([id, content]);
  }
  return [[FORMAT, nextFrame, start, positions, shape], contents];
}

export function writeWhole([head, contents]: StoredForm): string {
  return `${JSON.stringify(head)}\n${encodeValue(contents)}`;
}

/** For a form that is, or is about to be, stored whole. */
export function trackerOf(form: StoredForm): ChangeTracker {
  return new ChangeTracker(form, AUTHORS_FIELDS);
}

export interface ReadState {
  readonly snapshot: Snapshot;
  /** The length of its first two lines. */
  readonly wholeLength: number;
  /** Present if it has changes, or if one was asked for. */
  readonly tracker: ChangeTracker | undefined;
}

export function readState(state: string, { tracks }: { tracks: boolean }): ReadState {
  const [first = '', second = '', ...changes] = state.split('\n');
  const head: Head = JSON.parse(first);
  if (!(head[0] >= 1 && head[0] <= FORMAT))
    throw new Error(`The state has format ${head[0]}, and this Perdure reads formats up to ${FORMAT}.`);

  const form: StoredForm = [head, decodeValue(second) as Contents];
  const tracker = tracks || changes.length > 0 ? trackerOf(form) : undefined;
  tracker?.apply(changes);
  return { snapshot: snapshotOf(form), wholeLength: first.length + 1 + second.length, tracker };
}

export function readSnapshot(state: string): Snapshot {
  return readState(state, { tracks: false }).snapshot;
}

function snapshotOf([head, { frames: contents, agenda, stalls, endedScopes, held }]: StoredForm): Snapshot {
  const [format, nextFrame, start, positions, shape = FIRST_SHAPE] = head;
  // Without its root it would be taken for a new instance, and start again.
  if (positions[0]?.[0] !== 0) throw new Error('The state has lost its frames.');

  let next = 0;
  const frames = positions.map(([id, parent, activity, kind, since, wait]) =>
    frameData(
      id,
      parent ?? undefined,
      {
        activity,
        kind,
        since: since === null ? undefined : start + since,
        wait: wait === undefined ? undefined : readWait(wait),
      },
      contents[next]?.[0] === id ? contents[next++]?.[1] : undefined,
    ),
  );
  if (format === 1) for (const frame of frames) frame.ledger &&= frame.ledger.map(withScopes);
  return { shape: shape || undefined, nextFrame, frames, agenda, unhandledFaults: stalls, endedScopes, held };
}

/** Format 1 kept a copy of all the local variables that a commitment saw. */
function withScopes({ locals, ledger, ...commitment }: Commitment & ScopeRun): Commitment {
  return { ...commitment, scopes: [{ locals }], ledger: ledger.map(withScopes) };
}

function contentOf(frame: FrameData): Content | undefined {
  let content: Record<string, unknown> | undefined;
  for (const name of CONTENT_FIELDS) {
    if (frame[name] === undefined) continue;
    content ??= {};
    content[name] = frame[name];
  }
  return content;
}

export function readIfPossible(state: string): Snapshot | undefined {
  try {
    return readSnapshot(state);
  } catch {
    return undefined;
  }
}
