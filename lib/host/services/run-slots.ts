import { type HostMemory, MemoryHold, MemoryShare } from './memory.ts';
import { BASE_WEIGHT } from './weight.ts';

/** While others wait, an instance keeps its slot this long, and then until its next save. */
const TIME_SLICE_MS = 1000;

/** One instance's permission to run on this host with no caller waiting for it. */
export interface RunSlot {
  readonly memory: MemoryHold;
  /** On the clock of `performance.now`. */
  readonly since: number;
}

/** Limits how many instances of one service run at once, by number and by memory. The rest wait in their store. */
export class RunSlots {
  /** Instances wait for a slot. Until all have had theirs, slots go to those that have been due longest. */
  isCrowded = false;
  /** What was last measured of those that wait. `since` is when the first fell due. */
  waiting: { readonly count: number; readonly since: number } | undefined;
  private freedAt = 0;
  private readonly taken = new Set<RunSlot>();
  private readonly host: HostMemory;
  private readonly share: MemoryShare;
  private readonly limit: () => number;
  private readonly onRoom: () => void;

  /** `onRoom` is called when a slot is freed that an instance waits for. */
  constructor(host: HostMemory, limit: () => number, onRoom: () => void) {
    this.host = host;
    this.share = new MemoryShare(host.running);
    this.limit = limit;
    this.onRoom = onRoom;
  }

  get hasRoom(): boolean {
    return this.taken.size < this.limit() && this.share.room >= BASE_WEIGHT;
  }

  /** Whether one is free, or can be expected to be soon. */
  get areChangingHands(): boolean {
    return this.hasRoom || performance.now() - this.freedAt < 2 * TIME_SLICE_MS;
  }

  tryTake(weight: number = BASE_WEIGHT): RunSlot | undefined {
    const memory = new MemoryHold(this.share, this.host);
    if (this.taken.size >= this.limit() || !memory.tryResize(weight)) {
      this.isCrowded = true;
      return undefined;
    }
    const slot = { memory, since: performance.now() };
    this.taken.add(slot);
    return slot;
  }

  /** For an instance that goes on after its reply. Its memory counts as the slot's from now on, and no longer as the call's. */
  tryTakeOver(call: MemoryHold): RunSlot | undefined {
    const { bytes } = call;
    call.release();
    const slot = this.tryTake(bytes);
    if (!slot) call.resize(bytes);
    return slot;
  }

  /** Whether its instance should go back to wait, now that it is between two steps. */
  isWantedBack({ memory, since }: RunSlot): boolean {
    const isNeeded = this.isCrowded || this.taken.size > this.limit();
    return memory.isOverShare || (isNeeded && performance.now() - since > TIME_SLICE_MS);
  }

  /** `wasUsed` is false if its instance found no room after all, so that nobody tries again at once. */
  free(slot: RunSlot, wasUsed = true): void {
    if (!this.taken.delete(slot)) return;
    slot.memory.release();
    if (wasUsed) this.freedAt = performance.now();
    if (this.isCrowded && wasUsed) this.onRoom();
  }
}
