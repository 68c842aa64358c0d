import { useEffect } from 'react';
import { drop, gapFor, type Selectable } from './selection';
import type { Workbench } from './workbench';

export const KEYS: Readonly<Record<string, string>> = {
  'Arrow keys': 'select the activity or the gap before or after',
  Enter: 'on a gap, search the toolbox; on an activity, go to its properties',
  'Alt ↑ ↓': 'move it up or down',
  'Ctrl X, C, V': 'move it or copy it to the selected gap',
  Delete: 'remove it',
  'Ctrl Z, Y': 'undo, redo',
  Escape: 'let go, or select the service',
};

/** Listens for the keyboard's shortcuts. Most do nothing while a field or a dialog has the focus. */
export function useKeys(bench: Workbench, all: readonly Selectable[]): void {
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const target = event.target as HTMLElement;
      if (event.defaultPrevented || target.closest('[role=dialog]')) return;
      const isTyping = target.closest('input, textarea, select, [contenteditable]') !== null;
      const isOnCanvas = target === document.body || target.closest('figure') !== null;
      const command = commandsOf(bench, all, isOnCanvas, isTyping)[nameOf(event)];
      if (!command) return;
      event.preventDefault();
      command();
    };
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  });
}

export function focusOn(selector: string): void {
  const element = document.querySelector<HTMLElement>(selector);
  element?.focus({ preventScroll: selector.startsWith('figure') });
  if (element instanceof HTMLInputElement) element.select();
}

function nameOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  const modifiers = [(ctrlKey || metaKey) && 'ctrl', altKey && 'alt', shiftKey && 'shift'].filter(Boolean);
  return [...modifiers, key.toLowerCase()].join(' ');
}

function commandsOf(
  bench: Workbench,
  all: readonly Selectable[],
  isOnCanvas: boolean,
  isTyping: boolean,
): Record<string, (() => unknown) | undefined> {
  const { connection, selected, held, hold, act, setNotice } = bench;
  const toCanvas = (): void => focusOn('figure [aria-pressed=true], figure [tabindex]:not(:has([aria-pressed=true]))');
  if (isTyping) return { escape: toCanvas };
  const undo = (): unknown => connection.undo().then(setNotice);
  const redo = (): unknown => connection.redo().then(setNotice);
  const history = { 'ctrl z': undo, 'ctrl y': redo, 'ctrl shift z': redo };
  if (!isOnCanvas) return { ...history, escape: () => (held ? hold(undefined) : toCanvas()) };

  const index = all.findIndex(({ key }) => key === selected);
  const item = all[index]?.item;
  const go = (step: number) => (): void => connection.select(all[Math.max(0, index + step)]?.key ?? selected);
  const own = item?.is === 'gap' ? undefined : item;
  const shift = (by: -1 | 1) => (): unknown => own?.entry && act({ kind: 'shift', at: own.entry, by });
  const remove = own && ((): void => act({ kind: 'remove', at: own.at }));
  const pickUp = (kind: 'move' | 'copy'): (() => void) | undefined =>
    own?.is === 'activity' ? () => hold({ kind, at: own.at }) : undefined;
  const paste =
    held && ((): void => drop(bench, held, held.kind === 'connect' ? item : gapFor(all, selected)?.item, all));

  return {
    ...history,
    arrowup: go(-1),
    arrowleft: go(-1),
    arrowdown: go(1),
    arrowright: go(1),
    'alt arrowup': shift(-1),
    'alt arrowdown': shift(1),
    delete: remove,
    backspace: remove,
    'ctrl x': pickUp('move'),
    'ctrl c': pickUp('copy'),
    'ctrl v': paste,
    enter:
      document.activeElement?.matches('button:not([aria-pressed])') === true
        ? undefined
        : (paste ?? (() => focusOn(own ? '#properties :is(input, [contenteditable])' : '#toolbox-search'))),
    escape: () => (held ? hold(undefined) : connection.select('service')),
  };
}
