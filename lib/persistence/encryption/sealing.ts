// Which parts of what a store is given, and gives back, are encrypted.
import type { Effect, NewInstance } from '../contract/effects.ts';
import type { InterimSave, Save, StateChange } from '../contract/store.ts';
import { isSealed, type Keyring } from './keyring.ts';

export function sealSave(keyring: Keyring, save: Save): Save {
  if (keyring.currentId === undefined) return save;
  const { id, state, change, answer, effects } = save;
  return {
    ...save,
    // Only one of the two is stored.
    ...(change ? { change: sealChange(keyring, change, id) } : { state: keyring.seal(state, id) }),
    answer: answer?.reply === undefined ? answer : { ...answer, reply: keyring.seal(answer.reply, answer.id) },
    effects: effects?.map((effect) => sealEffect(keyring, effect, id)),
  };
}

export function sealInterim(keyring: Keyring, save: InterimSave): InterimSave {
  return keyring.currentId === undefined ? save : { ...save, change: sealChange(keyring, save.change, save.id) };
}

export function sealNew<Instance extends NewInstance>(keyring: Keyring, instance: Instance): Instance {
  const { id, state, start } = instance;
  return { ...instance, state: keyring.seal(state, id), start: sealContent(keyring, start, id) };
}

/** `owner` is the instance whose inbox it goes to. */
export function sealContent<Entry extends { readonly content: string }>(
  keyring: Keyring,
  entry: Entry,
  owner: string,
): Entry {
  return { ...entry, content: keyring.seal(entry.content, owner) };
}

/** The whole state and each of its changes are sealed apart, and with the key of their time. */
export function openState<Found extends { readonly id: string; readonly state?: string | undefined }>(
  keyring: Keyring,
  found: Found,
): Found {
  const lines = found.state?.split('\n');
  if (!lines?.some(isSealed)) return found;
  return { ...found, state: lines.map((line) => keyring.open(line, found.id)).join('\n') };
}

function sealChange(keyring: Keyring, change: StateChange, id: string): StateChange {
  return { ...change, text: keyring.seal(change.text, id) };
}

function sealEffect(keyring: Keyring, effect: Effect, id: string): Effect {
  switch (effect.kind) {
    case 'inbox':
      return { ...effect, added: effect.added.map((entry) => sealContent(keyring, entry, id)) };
    case 'start-child':
      return sealNew(keyring, effect);
    case 'report':
      return { ...effect, report: sealContent(keyring, effect.report, effect.parentId) };
    // These hold nothing that is sensitive, or only masked.
    case 'records':
    case 'tasks':
    case 'end-children':
    case 'resume':
    case 'limit-waits':
      return effect;
  }
}
