'use client';

import { ChevronDown, ChevronUp } from 'lucide-react';
import { type ReactNode, useMemo, useReducer, useState } from 'react';
import type { Document } from '@/lib/designer/view/view';
import { CodeEditor } from './code-editor';
import { IconButton, Problem } from './controls';
import { withPlainLineEnds } from './source-drafts';
import { useWorkbench } from './workbench';

const OUTDATED = 'The file has changed since you began to type.';

interface SourcePaneProps {
  readonly file: string;
  readonly document: Document;
  /** Where in the file the selection is written. */
  readonly span: readonly [number, number] | undefined;
}

export function SourcePane({ file, document: { text, indent }, span }: SourcePaneProps): ReactNode {
  const { sourceDrafts } = useWorkbench();
  const [isOpen, setOpen] = useState(true);
  // The drafts are no state of the workbench, so that a keystroke renders only this pane.
  const [, render] = useReducer((count: number) => count + 1, 0);
  const saved = useMemo(() => withPlainLineEnds(text), [text]);
  const { current: draft, isOutdated } = sourceDrafts;
  const [start, end] = span?.map((offset) => withPlainLineEnds(text.slice(0, offset)).length) ?? [];

  const type = (typed: string): void => {
    sourceDrafts.type(typed);
    render();
  };
  const discard = (): void => {
    sourceDrafts.discard();
    render();
  };

  return (
    <section aria-label="Source" className="flex shrink-0 flex-col border-t">
      <div className="flex h-8 items-center gap-3 px-3">
        <h2 className="caption">Source</h2>
        <code className="text-xs text-muted">{file}</code>
        <div className="min-w-0 grow truncate">
          <Problem of={{ problem: isOutdated ? OUTDATED : draft?.refusal }} />
        </div>
        {isOutdated && <DraftButton label="Overwrite it" onClick={() => sourceDrafts.overwrite().then(render)} />}
        {draft && <DraftButton label="Discard what you typed" onClick={discard} />}
        <IconButton
          label={isOpen ? 'Hide the source' : 'Show the source'}
          Icon={isOpen ? ChevronDown : ChevronUp}
          onClick={() => setOpen(!isOpen)}
        />
      </div>
      {isOpen && (
        <div className="h-[24vh]">
          <CodeEditor
            isFile
            label={`The text of ${file}`}
            value={draft?.text ?? saved}
            indent={indent}
            shows={draft || start === undefined || end === undefined ? undefined : [start, end]}
            onChange={type}
            onDone={() => sourceDrafts.save().then(render)}
          />
        </div>
      )}
    </section>
  );
}

/** It leaves the focus in the editor, which would save the draft if it lost that. */
function DraftButton({ label, onClick }: { label: string; onClick(): void }): ReactNode {
  return (
    <button type="button" className="link shrink-0" onMouseDown={(event) => event.preventDefault()} onClick={onClick}>
      {label}
    </button>
  );
}
