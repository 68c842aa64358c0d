import { type StateChange, StoreError } from '../../persistence/contract/store.ts';
import type { Snapshot } from '../../workflow/interpreter/snapshot.ts';
import {
  readState,
  type StoredForm,
  storedFormOf,
  trackerOf,
  writeWhole,
} from '../../workflow/interpreter/state-format.ts';
import type { ChangeTracker } from '../../workflow/values/change-tracker.ts';
import { weightOf } from '../services/weight.ts';
import { StateTooLarge } from './turn-errors.ts';

const LARGEST_STATE = 32 * 1024 * 1024;

/** A state up to this length is written whole when its turn ends, so most instances have no changes while they wait. */
const SMALL_STATE = 16 * 1024;

/** With more, one branch's end moves so many others that the change is about as long as the whole. */
const MOST_TRACKED_FRAMES = 64;

/**
 * Which save it is for: a `quick` one between two steps, any other that the turn `goes-on` after, or its `last`.
 * A `whole` one leaves nothing of earlier values behind.
 */
export type Occasion = 'quick' | 'goes-on' | 'last' | 'whole';

/** A state that is about to be saved. */
export interface NextState {
  /** With all its changes. */
  readonly text: string;
  /** The length of the text without them. */
  readonly wholeLength: number;
  /** The memory that it takes to work on it. */
  readonly weight: number;
  /** Present if its text is the saved one and this. */
  readonly change: StateChange | undefined;
  readonly tracker: ChangeTracker | undefined;
}

/** What its store has of an instance's state. It decides whether a save writes all of it again, or adds only what has changed. */
export class SavedState {
  text: string | undefined;
  private wholeLength = 0;
  private weight = 0;
  private lastChange: StateChange | undefined;
  private tracker: ChangeTracker | undefined;
  private readonly largestWeight: number;

  constructor(text: string | undefined, largestWeight: number) {
    this.text = text;
    this.largestWeight = largestWeight;
  }

  get hasChanges(): boolean {
    return this.text !== undefined && this.text.length > this.wholeLength;
  }

  read(): Snapshot | undefined {
    if (this.text === undefined) return undefined;
    this.weight = weightOf(this.text);
    const tracks =
      (this.tracker !== undefined || this.text.length > SMALL_STATE) && !this.isNearLimit(this.text, this.weight);
    const { snapshot, wholeLength, tracker } = readState(this.text, { tracks });
    [this.wholeLength, this.tracker] = [wholeLength, tracker];
    return snapshot;
  }

  /** It drops the tracker, and only `markSaved` brings that back. So after a refused save the next one is whole. */
  next(snapshot: Snapshot, occasion: Occasion): NextState {
    const form = storedFormOf(snapshot);
    const isTracked = snapshot.frames.length <= MOST_TRACKED_FRAMES;
    const goesOn = occasion === 'quick' || occasion === 'goes-on';
    const mayAppend = isTracked && (goesOn || (occasion === 'last' && this.wholeLength > SMALL_STATE));
    const { tracker } = this;
    this.tracker = undefined;

    let next: NextState;
    try {
      next = (mayAppend && tracker && this.appended(form, tracker, occasion)) || this.whole(form, isTracked && goesOn);
    } catch (error) {
      throw new StoreError(
        `The state cannot be stored (${(error as Error).message}). Was a variable changed in place?`,
      );
    }
    // A character takes up to three bytes, so most states need not be measured.
    if (next.text.length > LARGEST_STATE / 3 && Buffer.byteLength(next.text) > LARGEST_STATE)
      throw new StoreError('The state has grown beyond 32 MiB. Keep large data outside the instance.');
    if (next.weight > this.largestWeight) throw new StateTooLarge();
    return next;
  }

  markSaved({ text, wholeLength, weight, change, tracker }: NextState): void {
    this.lastChange = change;
    [this.text, this.wholeLength, this.weight, this.tracker] = [text, wholeLength, weight, tracker];
  }

  /** Nothing once the changes outweigh the state. */
  private appended(form: StoredForm, tracker: ChangeTracker, occasion: Occasion): NextState | undefined {
    const { text: saved = '', wholeLength } = this;
    // Each later turn reads the changes that this one leaves, and those take longer than as much of the whole.
    const room = Math.max(occasion === 'last' ? wholeLength / 4 : wholeLength, SMALL_STATE);
    const longest = room - (saved.length - wholeLength);
    const line = tracker.changeTo(form, { isThorough: occasion !== 'quick', longest });
    if (line === undefined || line.length > longest || tracker.hasShrunk) return undefined;

    const [text, weight] = [`${saved}\n${line}`, this.weight + weightOf(line)];
    const change = { position: saved.length, follows: this.lastChange?.position, text: line };
    return this.isNearLimit(text, weight) ? undefined : { text, wholeLength, weight, change, tracker };
  }

  private whole(form: StoredForm, tracks: boolean): NextState {
    const text = writeWhole(form);
    const weight = weightOf(text);
    const tracker = tracks && !this.isNearLimit(text, weight) ? trackerOf(form) : undefined;
    return { text, wholeLength: text.length, weight, change: undefined, tracker };
  }

  /** Such a state is always written whole. Neither its changes nor its tracker may take it over the limit. */
  private isNearLimit(text: string, weight: number): boolean {
    return text.length > LARGEST_STATE / 3 || weight > this.largestWeight / 4;
  }
}
