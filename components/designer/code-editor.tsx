'use client';

import {
  acceptCompletion,
  autocompletion,
  type CompletionSource,
  closeBrackets,
  closeBracketsKeymap,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { typescriptLanguage } from '@codemirror/lang-javascript';
import { bracketMatching, HighlightStyle, indentOnInput, indentUnit, syntaxHighlighting } from '@codemirror/language';
import { type Extension, Transaction } from '@codemirror/state';
import { drawSelection, EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { type ReactNode, useEffect, useRef } from 'react';
import { difference } from './difference';

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: 'var(--color-accent)' },
  { tag: [tags.string, tags.special(tags.string), tags.regexp], color: 'var(--color-good)' },
  { tag: tags.number, color: 'var(--color-warning)' },
  { tag: tags.comment, color: 'var(--color-muted)', fontStyle: 'italic' },
  {
    tag: [tags.function(tags.propertyName), tags.function(tags.variableName), tags.typeName],
    color: 'var(--color-active)',
  },
]);

const THEME = EditorView.theme({
  '&': { fontSize: '12px', height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)' },
  '.cm-cursor': { borderColor: 'var(--color-ink)' },
  '.cm-placeholder': { color: 'var(--color-muted)', fontStyle: 'italic' },
  '.cm-gutters': { background: 'var(--color-page)', color: 'var(--color-muted)', border: 'none' },
  '& .cm-selectionLayer .cm-selectionBackground': { background: 'var(--color-selected) !important' },
  '.cm-tooltip': { background: 'var(--color-raised)', borderColor: 'var(--color-edge)' },
  '.cm-tooltip-autocomplete ul li[aria-selected]': {
    background: 'var(--color-selected) !important',
    color: 'var(--color-ink) !important',
  },
});

export interface CodeEditorProps {
  readonly label: string;
  /** With `\n` as its line ends. */
  readonly value: string;
  readonly indent: string;
  readonly example?: string;
  readonly completions?: Readonly<Record<string, readonly string[]>> | undefined;
  /** A whole file has numbered lines that are not wrapped. */
  readonly isFile?: boolean;
  /** It is selected and brought into sight, unless the editor has the focus. */
  readonly shows?: readonly [start: number, end: number] | undefined;
  onChange(value: string): void;
  /** On Ctrl-Enter and Ctrl-S, and when it loses the focus. */
  onDone(): void;
}

export function CodeEditor(props: CodeEditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const latest = useRef(props);
  latest.current = props;
  const { value, shows: [start, end] = [] } = props;

  useEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      doc: latest.current.value,
      extensions: extensionsOf(latest),
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useEffect(() => {
    const changes = difference(editor.current?.state.doc.toString() ?? '', value);
    if (changes)
      editor.current?.dispatch({
        changes,
        annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
      });
  }, [value]);

  useEffect(() => {
    const view = editor.current;
    if (!view || view.hasFocus || start === undefined || end === undefined || end > view.state.doc.length) return;
    view.dispatch({
      selection: { anchor: end, head: start },
      effects: EditorView.scrollIntoView(start, { y: 'start', yMargin: 36 }),
    });
  }, [start, end]);

  return <div ref={parent} className="h-full min-w-0" />;
}

function extensionsOf(latest: { current: CodeEditorProps }): Extension {
  const { label, indent, example, isFile } = latest.current;
  const done = (): boolean => {
    latest.current.onDone();
    return true;
  };
  const complete: CompletionSource = (context) => {
    const { from = 0, text = '' } = context.matchBefore(/[\w$]+\.[\w$]*/) ?? {};
    const [object = ''] = text.split('.');
    const { completions = {} } = latest.current;
    const fields = Object.hasOwn(completions, object) ? completions[object] : undefined;
    return fields ? { from: from + object.length + 1, options: fields.map((own) => ({ label: own })) } : null;
  };

  return [
    [typescriptLanguage, syntaxHighlighting(COLOURS), THEME, indentUnit.of(indent), indentOnInput()],
    [
      history(),
      drawSelection(),
      bracketMatching(),
      closeBrackets(),
      autocompletion({ override: [complete], icons: false }),
    ],
    isFile ? lineNumbers() : [EditorView.lineWrapping, placeholder(example ? `such as ${example}` : '')],
    keymap.of([
      ...['Mod-Enter', 'Mod-s'].map((key) => ({ key, run: done })),
      { key: 'Tab', run: acceptCompletion },
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    EditorView.cspNonce.of(document.querySelector<HTMLScriptElement>('script[nonce]')?.nonce ?? ''),
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    EditorView.domEventHandlers({ blur: () => void done() }),
    EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((own) => own.annotation(Transaction.remote)))
        latest.current.onChange(state.doc.toString());
    }),
  ];
}
