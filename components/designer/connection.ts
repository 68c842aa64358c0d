// The page's side of the designer. It holds what the server last said, and the texts to go back to.
import type { Gesture } from '@/lib/designer/gestures/gesture';
import type { DesignerAnswer, DesignerRequest } from '@/lib/designer/http';
import type { Document, Picture, View } from '@/lib/designer/view/view';

/** These leave every address as it was, so a gesture that was made just before their answer still means the same. */
const KEEPS_ADDRESSES: readonly Gesture['kind'][] = ['set', 'code', 'field', 'rename', 'add'];
const OVERTAKEN = 'The picture changed just before that, so it was not done.';
const LONGEST_HISTORY = 200;

interface UndoEntry {
  readonly text: string;
  readonly selected: string;
}

export interface DesignerState {
  readonly view?: View;
  readonly document?: Document | undefined;
  /** While the file does not parse, the last one. */
  readonly picture?: Picture | undefined;
  readonly selected: string;
  /** Goes up whenever an address may have come to mean something else. */
  readonly epoch: number;
  /** What was typed into fields and has not been taken, by field. It outlasts a look at another activity. */
  readonly unsaved: Map<string, string>;
  readonly past: readonly UndoEntry[];
  readonly future: readonly UndoEntry[];
  /** Why the server does not answer. */
  readonly connectionError?: string | undefined;
}

/** Asks one thing at a time, so that each gesture is made on the revision which the one before it has left. */
export class Connection {
  state: DesignerState = { selected: 'service', epoch: 0, unsaved: new Map(), past: [], future: [] };
  private service: string | undefined;
  private last: Promise<unknown> = Promise.resolve();
  private readonly onChange: (state: DesignerState) => void;

  constructor(service: string | undefined, onChange: (state: DesignerState) => void) {
    this.service = service;
    this.onChange = onChange;
  }

  /** Each of these resolves to the reason why it was refused, if it was. */
  ask(request: DesignerRequest = {}): Promise<string | undefined> {
    return this.enqueue(() => this.send(request));
  }

  select(selected: string): void {
    this.show({ selected });
    // Of a run of arrow keys, only the last needs its properties.
    void this.enqueue(async () => this.state.selected === selected && this.send({}));
  }

  open(service: string): Promise<string | undefined> {
    return this.enqueue(() => this.send({ service, revision: undefined, selected: 'service' }));
  }

  /** `epoch` is that of the picture which the gesture was made on. */
  act(gesture: Gesture, epoch: number): Promise<string | undefined> {
    return this.enqueue(async () => {
      if (epoch !== this.state.epoch) return OVERTAKEN;
      return this.send({ gesture }, { past: [...this.state.past, this.now()].slice(-LONGEST_HISTORY), future: [] });
    });
  }

  travel(to: 'past' | 'future'): Promise<string | undefined> {
    return this.enqueue(async () => {
      const [now, from, entry] = [this.now(), to === 'past' ? 'future' : 'past', this.state[to].at(-1)] as const;
      if (!entry) return undefined;
      const history = { [to]: this.state[to].slice(0, -1), [from]: [...this.state[from], now] };
      return this.send({ gesture: { kind: 'rewrite', text: entry.text }, selected: entry.selected }, history);
    });
  }

  private now(): UndoEntry {
    return { text: this.state.document?.text ?? '', selected: this.state.selected };
  }

  private enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(work);
    this.last = result;
    return result;
  }

  private async send(request: DesignerRequest, history?: Partial<DesignerState>): Promise<string | undefined> {
    const { view: before, selected, epoch, picture } = this.state;
    const answer = await post({ service: this.service, revision: before?.open?.revision, selected, ...request });
    if (typeof answer === 'string') {
      this.show({ connectionError: answer });
      return answer;
    }

    const { refusal, open, ...project } = answer;
    const { document, ...service } = open ?? {};
    const view = { ...project, open: open && service } as View;
    const isSameService = open?.id === before?.open?.id;
    const made = refusal ? undefined : request.gesture;
    const hasChanged = !isSameService || open?.revision !== before?.open?.revision;
    this.service = open?.id ?? this.service;
    if (!hasChanged && !this.state.connectionError && JSON.stringify(view) === JSON.stringify(before)) return refusal;

    // A click that came meanwhile goes first.
    const chosen = this.state.selected === selected ? (open?.selected ?? 'service') : this.state.selected;
    const keepsAddresses = !hasChanged || (made !== undefined && KEEPS_ADDRESSES.includes(made.kind));
    this.show({
      ...{ view, connectionError: undefined, selected: chosen },
      ...(hasChanged && { document, picture: document?.picture ?? (isSameService ? picture : undefined) }),
      ...(!keepsAddresses && { epoch: epoch + 1, unsaved: new Map() }),
      ...(hasChanged && made && history),
      ...(hasChanged &&
        !made &&
        this.afterSaveElsewhere(view, isSameService ? (document?.picture ?? picture) : undefined)),
    });
    return refusal;
  }

  /** The selection, and what is typed in its fields, stay with their activity. An undo must never take that save back. */
  private afterSaveElsewhere(view: View, after: Picture | undefined): Partial<DesignerState> {
    const { picture: before, selected: was, unsaved: typed } = this.state;
    const selected = (before && after && addressAfterSave(before, after, was)) ?? 'service';
    const isFound = after !== undefined && (selected === 'service') === (was === 'service');
    const own = [...typed].filter(
      ([id]) => isFound && /^(code|text) /.test(id) && ownerOf(id.slice(5), before) === was,
    );
    const unsaved = new Map(own.map(([id, text]) => [id.replace(was, selected), text]));
    if (selected === view.open?.selected) return { past: [], future: [], selected, unsaved };
    void this.ask();
    return {
      past: [],
      future: [],
      selected,
      unsaved,
      view: { ...view, open: view.open && { ...view.open, form: undefined } },
    };
  }

  private show(changes: Partial<DesignerState>): void {
    this.state = { ...this.state, ...changes };
    this.onChange(this.state);
  }
}

/** By its title, if that is still the title of just one. */
function addressAfterSave(before: Picture, after: Picture, address: string): string | undefined {
  const namesakes = ({ items, titles }: Picture): string[] =>
    Object.keys(items).filter((id) => items[id]?.is === 'activity' && titles[id] === before.titles[address]);
  const [was, is] = [namesakes(before), namesakes(after)];
  return was.length === 1 && is.length === 1 ? is[0] : undefined;
}

/** The activity that has this property, or else the service. */
function ownerOf(address: string, picture: Picture | undefined): string {
  const outer = address.slice(0, Math.max(0, address.lastIndexOf('/')));
  return picture?.items[address] ? address : outer ? ownerOf(outer, picture) : 'service';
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
