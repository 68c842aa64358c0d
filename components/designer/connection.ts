// The page's side of the designer. It holds what the server last said, and the undo history.
import type { Gesture } from '@/lib/designer/gestures/gesture';
import type { DesignerAnswer, DesignerRequest } from '@/lib/designer/http';
import type { Document, Picture, View } from '@/lib/designer/view/view';
import { followSelection } from './outside-save';

/** These leave every address as it was, so a gesture that was made just before their answer still means the same. */
const KEEPS_ADDRESSES: readonly Gesture['kind'][] = ['set', 'code', 'field', 'rename', 'add'];
const OVERTAKEN = 'The picture changed just before that, so it was not done.';
const LONGEST_HISTORY = 200;

interface UndoEntry {
  readonly text: string;
  readonly selected: string;
}

interface UndoHistory {
  readonly past: readonly UndoEntry[];
  readonly future: readonly UndoEntry[];
}

const NO_HISTORY: UndoHistory = { past: [], future: [] };

export interface DesignerState extends UndoHistory {
  readonly view?: View;
  readonly document?: Document | undefined;
  /** While the file does not parse, the last one. */
  readonly picture?: Picture | undefined;
  readonly selected: string;
  /** Goes up whenever an address may have come to mean something else. */
  readonly epoch: number;
  /** What was typed into fields and is not in the file, by field. It is kept while another activity is selected. */
  readonly unsaved: Map<string, string>;
  /** Why the server does not answer. */
  readonly connectionError?: string | undefined;
}

/**
 * Asks one thing at a time, so that each gesture is made on the revision which the one before it has left.
 * Each request resolves to the reason why it was refused, if it was.
 */
export class Connection {
  state: DesignerState = { selected: 'service', epoch: 0, unsaved: new Map(), ...NO_HISTORY };
  private service: string | undefined;
  private last: Promise<unknown> = Promise.resolve();
  /** By the id of each service that is no longer open: its history, and the revision that it was left at. */
  private readonly closed = new Map<string, { readonly revision: string; readonly history: UndoHistory }>();
  private readonly onChange: (state: DesignerState) => void;

  constructor(service: string | undefined, onChange: (state: DesignerState) => void) {
    this.service = service;
    this.onChange = onChange;
  }

  ask(request: DesignerRequest = {}): Promise<string | undefined> {
    return this.enqueue(() => this.send(request));
  }

  select(selected: string): void {
    this.update({ selected });
    // Of a run of arrow keys, only the last needs its properties.
    void this.enqueue(async () => this.state.selected === selected && this.send({}));
  }

  open(service: string): Promise<string | undefined> {
    return this.ask({ service, revision: undefined, selected: 'service' });
  }

  /** `epoch` is that of the picture which the gesture was made on. */
  act(gesture: Gesture, epoch: number): Promise<string | undefined> {
    return this.enqueue(async () => (epoch === this.state.epoch ? this.sendEdit(gesture) : OVERTAKEN));
  }

  /** Replaces the file's whole text, if that is still `base`. */
  rewrite(base: string, text: string): Promise<string | undefined> {
    return this.enqueue(async () =>
      base === this.state.document?.text ? this.sendEdit({ kind: 'rewrite', text }) : OVERTAKEN,
    );
  }

  undo(): Promise<string | undefined> {
    return this.enqueue(() => {
      const { past, future } = this.state;
      return this.restore(past.at(-1), { past: past.slice(0, -1), future: [...future, this.currentEntry()] });
    });
  }

  redo(): Promise<string | undefined> {
    return this.enqueue(() => {
      const { past, future } = this.state;
      return this.restore(future.at(-1), { past: [...past, this.currentEntry()], future: future.slice(0, -1) });
    });
  }

  private sendEdit(gesture: Gesture): Promise<string | undefined> {
    const past = [...this.state.past, this.currentEntry()].slice(-LONGEST_HISTORY);
    return this.send({ gesture }, { past, future: [] });
  }

  private async restore(entry: UndoEntry | undefined, history: UndoHistory): Promise<string | undefined> {
    return entry && this.send({ gesture: { kind: 'rewrite', text: entry.text }, selected: entry.selected }, history);
  }

  private currentEntry(): UndoEntry {
    return { text: this.state.document?.text ?? '', selected: this.state.selected };
  }

  private enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(work);
    this.last = result;
    return result;
  }

  /** `history` is what the undo history becomes if the request's gesture changes the file. */
  private async send(request: DesignerRequest, history?: UndoHistory): Promise<string | undefined> {
    const { view: before, selected: asked, epoch, connectionError } = this.state;
    const answer = await post({ service: this.service, revision: before?.open?.revision, selected: asked, ...request });
    if (typeof answer === 'string') {
      this.update({ connectionError: answer });
      return answer;
    }

    const { refusal, open, ...project } = answer;
    const { document, ...service } = open ?? {};
    const view = { ...project, open: open && service } as View;
    this.service = open?.id ?? this.service;
    if (!connectionError && JSON.stringify(view) === JSON.stringify(before)) return refusal;

    // A click that came meanwhile goes first.
    const selected = this.state.selected === asked ? (open?.selected ?? 'service') : this.state.selected;
    const viewed = { view, selected, connectionError: undefined };
    const edited = { ...viewed, document, picture: document?.picture ?? this.state.picture };
    const readdressed = { ...edited, epoch: epoch + 1, unsaved: new Map() };
    const made = refusal ? undefined : request.gesture;

    if (open?.id !== before?.open?.id)
      this.update({ ...readdressed, picture: document?.picture, selected: 'service', ...this.swapHistory(view) });
    else if (open?.revision === before?.open?.revision) this.update(viewed);
    else if (made) this.update({ ...(KEEPS_ADDRESSES.includes(made.kind) ? edited : readdressed), ...history });
    else this.update({ ...readdressed, ...this.afterOutsideSave(view, edited.picture) });
    return refusal;
  }

  /** Keeps the history of the service that was open. The next gets its own back, unless its file has changed meanwhile. */
  private swapHistory({ open: next }: View): UndoHistory {
    const { view, past, future } = this.state;
    if (view?.open) this.closed.set(view.open.id, { revision: view.open.revision, history: { past, future } });
    const kept = next && this.closed.get(next.id);
    return kept && kept.revision === next.revision ? kept.history : NO_HISTORY;
  }

  /** The history ends, since an undo must never take that save back. */
  private afterOutsideSave(view: View, picture: Picture | undefined): Partial<DesignerState> {
    const followed = { ...NO_HISTORY, ...followSelection(this.state, picture) };
    if (followed.selected === view.open?.selected) return followed;
    // The form that has come is that of whatever now has the selection's old address.
    void this.ask();
    return { ...followed, view: { ...view, open: view.open && { ...view.open, form: undefined } } };
  }

  private update(changes: Partial<DesignerState>): void {
    this.state = { ...this.state, ...changes };
    this.onChange(this.state);
  }
}

async function post(request: DesignerRequest): Promise<DesignerAnswer | string> {
  try {
    const response = await fetch('/designer/api', { method: 'POST', body: JSON.stringify(request) });
    const answer = await response.json();
    return response.ok ? answer : answer.detail;
  } catch {
    return 'The designer cannot be reached. Is perdure dev still running?';
  }
}
