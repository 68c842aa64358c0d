import { type PlainSlot, roleOf, type Slot } from '../definition/slot.ts';
import type { Node } from '../definition/tree.ts';
import type { Context, Typing } from '../typing.ts';
import type { Key } from '../values/key.ts';
import { newPartsOf } from '../values/new-parts.ts';
import { assertStorable, isStorable } from '../values/storable.ts';
import type { Interpreter } from './interpreter.ts';
import type { FrameData, FrameOptions, ScopeReference, ScopeRun, Variables } from './snapshot.ts';
import { NEEDS_HOST, type Wait } from './wait.ts';

/** One run of one activity: what its hooks can see and do. Only `data` is saved. */
export class Frame<State = unknown> {
  readonly interpreter: Interpreter;
  readonly node: Node;
  readonly parent: Frame | undefined;
  readonly data: FrameData<State>;
  readonly children = new Set<Frame>();
  /** Which of its parent's children this is. It has a meaning only inside a zone, which is never saved. */
  readonly ordinal: number;
  private childrenStarted = 0;
  /** On the root: its variables as authors' functions last got them. */
  private guarded: { readonly of: Variables; readonly view: Variables } | undefined;

  constructor(interpreter: Interpreter, node: Node, parent: Frame | undefined, data: FrameData<State>) {
    this.interpreter = interpreter;
    this.node = node;
    this.parent = parent;
    this.data = data;
    this.ordinal = parent ? parent.childrenStarted++ : 0;
    parent?.children.add(this);
    Object.freeze(data.locals);
  }

  /** The activity's own memory. It sets it in `start`. */
  get state(): State {
    return this.data.state as State;
  }

  set state(state: State) {
    this.data.state = state;
  }

  hasChild(slot: Slot): boolean {
    return this.node.children.has(roleOf(slot));
  }

  /** Starts the activity in that slot. `childCompleted` follows, at once if the slot is empty. */
  run(slot: Slot | PlainSlot, options?: FrameOptions): void {
    const role = roleOf(slot);
    const child = this.node.children.get(role);
    if (child) this.interpreter.spawn(this, child, options);
    else this.interpreter.agenda.add({ frame: this.data.id, hook: 'child', role });
  }

  complete(): void {
    this.interpreter.end(this, 'completed');
  }

  cancelChildren(): void {
    this.interpreter.cancelChildren(this);
  }

  waitFor(wait: Wait): void {
    this.data.wait = wait;
    if (wait.kind !== 'step' && this.parent) this.interpreter.environment.observe('activity.waiting', this.node.name);
    if (!NEEDS_HOST[wait.kind]) this.interpreter.noteWait(this);
  }

  context<T extends Typing>(): Context<T> {
    const { instanceId, now } = this.interpreter.environment;
    const vars = this.variables();
    return Object.assign({}, this.given(), { vars, instanceId, now: new Date(now()) }) as Context<T>;
  }

  given(): object | undefined {
    const outer = this.parent?.given();
    return outer && this.data.given ? { ...outer, ...this.data.given } : (this.data.given ?? outer);
  }

  /** The scopes that it sees, outermost first, without the service's own. */
  scopes(): ScopeReference[] {
    const { id, locals, scopes } = this.data;
    if (!this.parent) return [];
    return [...(scopes ?? this.parent.scopes()), ...(locals ? [id] : [])];
  }

  scopeRuns(): ScopeRun[] {
    return this.scopes().map((scope) => (typeof scope === 'number' ? this.interpreter.scopeRun(scope) : scope));
  }

  /** Writes each variable in the nearest scope that has it. Either all are written or none. */
  assign(changes: object | undefined): void {
    if (!changes) return;
    const { definition, environment, root } = this.interpreter;

    const runs = this.scopeRuns();
    const drafts = new Map<ScopeRun, Record<string, unknown>>();
    for (const [name, value] of Object.entries(changes)) {
      const owner = runs.findLast(({ locals = {} }) => Object.hasOwn(locals, name)) ?? root.data;
      const replaced = owner.locals?.[name];
      if (owner === root.data) definition.variables.check(name, value, replaced);
      if (!newPartsOf(value, replaced).every(isStorable)) assertStorable(`The variable ${name}`, value);
      const draft: Record<string, unknown> = drafts.get(owner) ?? Object.assign({}, owner.locals);
      draft[name] = value;
      drafts.set(owner, draft);
    }

    for (const [owner, draft] of drafts) owner.locals = Object.freeze(draft);
    environment.observe('variables.changed', this.node.name, changes);
  }

  /** Gives the instance a key. An earlier value of that name still finds the instance, but no receive. */
  initializeKey(key: Key): void {
    const keys = this.closest(({ data }) => data.keys !== undefined)?.data.keys ?? {};
    if (keys[key.name] === key.value) return;
    keys[key.name] = key.value;
    this.interpreter.unsavedKeys.push({ name: key.name, value: key.value, frame: this.data.id });
  }

  holdsKey({ name, value }: Key): boolean {
    return this.closest(({ data }) => data.keys?.[name] !== undefined)?.data.keys?.[name] === value;
  }

  /** This frame, or the nearest above it, that passes the test. */
  closest(test: (frame: Frame) => boolean): Frame | undefined {
    return test(this) ? this : this.parent?.closest(test);
  }

  private variables(): Variables {
    const { root, definition, variables } = this.interpreter;
    if (root.guarded?.of !== variables) root.guarded = { of: variables, view: definition.variables.guarded(variables) };
    const runs = this.scopeRuns();
    if (runs.length === 0) return root.guarded.view;

    const locals: Variables = Object.assign({}, ...runs.map((run) => run.locals));
    return Object.freeze(definition.variables.guarded({ ...variables, ...locals }, locals));
  }
}
