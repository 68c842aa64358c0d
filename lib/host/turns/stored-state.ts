import type { LastSave } from '../../persistence/contract/store.ts';
import type { MemoryHold } from '../services/memory.ts';
import { COPIES, weightOf } from '../services/weight.ts';
import type { TurnContext } from './turn-context.ts';
import { StateTooLarge } from './turn-errors.ts';

/** A state up to this size comes along with its claim. A larger one is read only once there is memory for it. */
export const LARGEST_INLINE_STATE = 32 * 1024;

/** The state of an instance that was claimed or read, with the memory to work on it. Resolves to nothing if there is no room now. */
export async function readStateIfRoom(
  { service, store }: Pick<TurnContext, 'service' | 'store'>,
  { id, state: sent, withheldBytes }: Pick<LastSave, 'id' | 'state' | 'withheldBytes'>,
  cached: string | undefined,
  memory: MemoryHold | undefined,
): Promise<string | undefined> {
  const held = memory?.bytes ?? 0;
  const hasRoomFor = (weight: number): boolean => {
    if (weight > service.largestWeight) throw new StateTooLarge();
    return memory?.tryResize(held + weight) ?? true;
  };

  // A character takes up to three bytes, so this is the least that it can weigh.
  if (withheldBytes !== undefined && !hasRoomFor(Math.ceil((withheldBytes * 2 * COPIES) / 3))) return undefined;
  const state = withheldBytes === undefined ? (sent ?? cached) : (await store.get([id]))[0]?.state;
  return state !== undefined && hasRoomFor(weightOf(state)) ? state : undefined;
}
