import type { Definition } from '../definition/definition.ts';
import { ancestorsOf, type Node } from '../definition/tree.ts';
import type { Commitment, ScopeReference, ScopeRun, Snapshot } from '../interpreter/snapshot.ts';
import { variablesOf } from '../interpreter/snapshot.ts';
import { Incompatibility } from './incompatibility.ts';
import { typeDifference } from './types.ts';

export interface LocalsEdit {
  readonly definition: Definition;
  readonly instanceId: string;
  readonly now: number;
  /** Whether `migrateFrom` has converted the service's variables, which local ones and items may have been made from. */
  readonly isConverted: boolean;
  /** Whether what makes this activity's local variables may have changed, and whether that is known for sure. */
  mayHaveChanged(node: Node): 'no' | 'unknown' | 'yes';
}

/** What a function of the tree sees at one place. */
interface VisibleValues {
  readonly given: object;
  readonly vars: object;
}

/**
 * Local variables have no schema. So where their function has changed, it is called once more, and what the instance has
 * must be like what it makes. Those that it no longer makes are removed from the snapshot, as they might hide others.
 */
export function refitLocals(snapshot: Snapshot, edit: LocalsEdit): void {
  const { definition } = edit;
  if (!edit.isConverted && !definition.nodes.some(({ activity }) => activity.locals)) return;
  const runs = new Map<number, ScopeRun>([
    ...(snapshot.endedScopes ?? []),
    ...snapshot.frames.map((frame) => [frame.id, frame] as const),
  ]);
  const outermost: VisibleValues = { given: {}, vars: { ...definition.variables.initial(), ...variablesOf(snapshot) } };

  /** For a handler, which sees the scopes that its compensable stood in. */
  const visibleIn = (node: Node, scopes: readonly ScopeReference[], given: object): VisibleValues => {
    const makers = ancestorsOf(node)
      .filter(({ activity }) => activity.locals)
      .reverse();
    let visible = { ...outermost, given };
    for (const [index, scope] of scopes.entries()) {
      const run = (typeof scope === 'number' ? runs.get(scope) : scope) ?? {};
      // 0.1.0 kept all of a commitment's local variables in one.
      const maker = scopes.length === makers.length ? makers[index] : undefined;
      if (maker) refitRun(run, maker, visible, edit);
      visible = { given, vars: { ...visible.vars, ...run.locals } };
    }
    return visible;
  };
  const refitLedger = (ledger: readonly Commitment[]): void => {
    for (const { activity, scopes, given, ledger: inner } of ledger) {
      const node = definition.node(activity);
      assertItemFits(node, visibleIn(node, scopes, given), edit);
      refitLedger(inner);
    }
  };

  const visibleByFrame = new Map<number | undefined, VisibleValues>();
  for (const frame of snapshot.frames) {
    const node = definition.node(frame.activity);
    const outer = visibleByFrame.get(frame.parent) ?? outermost;
    const given = { ...outer.given, ...frame.given };
    const visible = frame.scopes ? visibleIn(node, frame.scopes, given) : { given, vars: outer.vars };
    if (frame.given && 'index' in frame.given) assertItemFits(node, visible, edit);
    const hasLocals = frame.locals !== undefined && frame.parent !== undefined;
    if (hasLocals) refitRun(frame, node, visible, edit);
    visibleByFrame.set(frame.id, hasLocals ? { given, vars: { ...visible.vars, ...frame.locals } } : visible);
    refitLedger(frame.ledger ?? []);
  }
}

/** A loop has read its items before they were converted. Its function is called once more, and must give an item of the same type. */
function assertItemFits(inner: Node, visible: VisibleValues, edit: LocalsEdit): void {
  const loop = edit.isConverted ? ancestorsOf(inner).find(({ activity }) => activity.items) : undefined;
  if (!loop) return;
  const { item } = visible.given as { item?: unknown };
  let difference: string | undefined;
  try {
    for (const fresh of loop.activity.items?.(contextOf(visible, edit)) ?? []) {
      difference = typeDifference(item, fresh, 'item');
      if (!difference) return;
    }
  } catch {
    // The function needs what the instance no longer has, so nothing can be told.
  }
  if (difference) throw new Incompatibility(`"${loop.name}" has read its items already, and an ${difference}.`);
}

function contextOf({ given, vars }: VisibleValues, { instanceId, now }: LocalsEdit): never {
  return { ...given, vars, instanceId, now: new Date(now) } as never;
}

function refitRun(run: ScopeRun, node: Node, visible: VisibleValues, edit: LocalsEdit): void {
  const change = edit.mayHaveChanged(node);
  if (change === 'no' && !edit.isConverted) return;
  let fresh: object;
  try {
    fresh = node.activity.locals?.make(contextOf(visible, edit)) ?? {};
  } catch {
    if (change !== 'yes') return;
    throw new Incompatibility(
      `The variables of "${node.name}" are made in another way now, which fails on what the instance has.`,
    );
  }

  const { locals = {} } = run;
  for (const [name, value] of Object.entries(fresh)) {
    if (!Object.hasOwn(locals, name))
      throw new Incompatibility(`"${node.name}" has begun without the variable ${name}, which it has now.`);
    const difference = typeDifference(locals[name], value, name);
    if (difference) throw new Incompatibility(`In "${node.name}", the variable ${difference}.`);
  }
  if (change === 'yes')
    run.locals = Object.fromEntries(Object.entries(locals).filter(([name]) => Object.hasOwn(fresh, name)));
}
