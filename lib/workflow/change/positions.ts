// Some activities keep their position as a number or a name. This says what that becomes under an edit.
import type { ActivityOutline } from '../definition/outline.ts';
import { roleOf } from '../definition/slot.ts';
import { reroutedPlace } from './graphs.ts';
import { Incompatibility } from './incompatibility.ts';
import { raisesConcurrency, type TreeEdit } from './tree-edit.ts';

/** One frame of an activity that is under way, and that activity before and after. */
export interface ActiveFrame<State = unknown> {
  readonly edit: TreeEdit;
  readonly was: ActivityOutline;
  readonly is: ActivityOutline;
  readonly state: State;
  /** The roles of its children that are under way, or whose end it has still to act on. */
  readonly active: readonly string[];
  /** Its children are being cancelled. */
  readonly isLeaving: boolean;
}

export interface Position {
  readonly state: unknown;
  /** For triggers and actions, whose roles are numbers: the new by the old. */
  readonly roles: ReadonlyMap<string, string>;
  /** The triggers that it now waits for too, and those that it no longer does. */
  readonly added: readonly ActivityOutline[];
  readonly dropped: readonly ActivityOutline[];
}

type Rule<State> = (frame: ActiveFrame<State>) => Partial<Position>;

const RULES: Readonly<Record<string, Rule<never>>> = {
  pick,
  stateMachine,
  flowchart,
  parallel,
  try: tryCatch,
  child: sameReceiver,
  send: sameReceiver,
  sendAndReceiveReply: sameReceiver,
};

/** Throws an `Incompatibility` if the position means nothing there, or might mean something else. */
export function positionAfter(frame: ActiveFrame): Position {
  const own = RULES[frame.was.kind]?.(frame as ActiveFrame<never>);
  return { state: frame.state, roles: new Map(), added: [], dropped: [], ...own };
}

function pick(frame: ActiveFrame<{ winner: string } | undefined>): Partial<Position> {
  const { was, state, isLeaving } = frame;
  const { pairs, added, dropped } = triggersOf(frame, undefined);
  const roles = new Map(
    pairs.flatMap(([old, next]) =>
      (['trigger', 'action'] as const).map(
        (kind) => [roleOf({ kind, index: indexOf(old) }), roleOf({ kind, index: indexOf(next) })] as const,
      ),
    ),
  );
  if (!state) return isLeaving ? { roles } : { roles, added, dropped };

  const winner = roles.get(state.winner);
  if (winner === undefined)
    throw new Incompatibility(`The branch that "${was.name}" has taken is gone, or cannot be told from another.`);
  return { roles, state: { winner } };
}

function stateMachine(frame: ActiveFrame<{ state: string; taking?: number }>): Partial<Position> {
  const { edit, was, is, active, isLeaving } = frame;
  const { state, taking } = frame.state;
  const [olds = [], news = []] = [was, is].map(({ graph }) => graph?.links.filter(({ from }) => from === state));
  const { pairs, added, dropped } = triggersOf(frame, state);
  const roles = new Map(pairs.map(([old, next]) => [old.role, next.role]));
  const taken = olds[taking ?? -1];
  assertSameRoutes(frame, 'state', state, taken?.to);

  if (!taken) {
    for (const [old, next] of pairs.filter(([{ name }]) => !edit.anchor(name))) {
      const [before, after] = [
        olds.filter(({ trigger }) => trigger === old.role),
        news.filter(({ trigger }) => trigger === next.role),
      ];
      if (!before.every(({ to }) => after.some((link) => link.to === to)))
        throw new Incompatibility(
          `"${old.name}" is under way, and may have changed places with another trigger. Give it a name first.`,
        );
    }
    const isWaiting =
      !isLeaving && was.children.some(({ slot, role }) => slot.kind === 'trigger' && active.includes(role));
    return isWaiting ? { roles, added, dropped } : { roles };
  }

  const twins = olds.filter(({ to, trigger }) => to === taken.to && trigger === taken.trigger);
  const counterparts = news.filter(
    ({ to, trigger }) => to === taken.to && trigger === (taken.trigger && (roles.get(taken.trigger) ?? '')),
  );
  const counterpart = counterparts.length === twins.length ? counterparts[twins.indexOf(taken)] : undefined;
  if (!counterpart)
    throw new Incompatibility(
      `The transition from "${state}" to "${taken.to}" is being taken, but is gone or has a twin.`,
    );
  const index = news.indexOf(counterpart);
  roles.set(roleOf({ kind: 'action', state, index: olds.indexOf(taken) }), roleOf({ kind: 'action', state, index }));
  return { roles, state: { state, taking: index } };
}

function flowchart(frame: ActiveFrame<string>): Partial<Position> {
  assertSameRoutes(frame, 'node', frame.state);
  return {};
}

function parallel({ was, is, state }: ActiveFrame<{ next: number }>): Partial<Position> {
  if (was.children.length !== is.children.length)
    throw new Incompatibility(`"${was.name}" is under way, and has other branches now.`);
  if (raisesConcurrency(was, is) && state.next < is.children.length)
    throw new Incompatibility(`"${was.name}" is under way with a lower concurrency.`);
  return {};
}

function tryCatch({ was, is, state, isLeaving }: ActiveFrame<{ phase: string }>): Partial<Position> {
  const lost = was.children.find(
    ({ slot, role }) => slot.kind === 'catch' && !is.children.some((own) => own.role === role),
  );
  if (lost && isLeaving && state.phase === 'catch')
    throw new Incompatibility(`"${was.name}" has caught a fault, and has lost a catch that may be the one for it.`);
  return {};
}

function sameReceiver({ was, is }: ActiveFrame): Partial<Position> {
  if (was.caption === is.caption) return {};
  throw new Incompatibility(
    `"${was.name}" is under way to ${was.caption ?? 'an address'}, but now goes to ${is.caption ?? 'an address'}.`,
  );
}

/** `next` is where it is on its way to, if it has left `here` already. */
function assertSameRoutes({ was, is }: ActiveFrame, noun: string, here: string, next: string = here): void {
  if (!was.graph || !is.graph?.places.includes(here) || !is.graph.places.includes(next))
    throw new Incompatibility(`The ${noun} "${here}" of "${was.name}" is under way, but it or the next is gone.`);
  const rerouted = reroutedPlace(was.graph, is.graph, next);
  if (rerouted !== undefined)
    throw new Incompatibility(`The way from the ${noun} "${next}", where it stands, to "${rerouted}" has changed.`);
}

function triggersOf(
  { edit, was, is }: ActiveFrame,
  state: string | undefined,
): Pick<Position, 'added' | 'dropped'> & { pairs: [ActivityOutline, ActivityOutline][] } {
  const [olds = [], news = []] = [was, is].map(({ children }) =>
    children.filter(({ slot }) => slot.kind === 'trigger' && slot.state === state),
  );
  // Triggers have no order, so anchors say nothing of which unnamed one is which.
  const unnamed = (triggers: ActivityOutline[]): ActivityOutline[] => triggers.filter(({ name }) => !edit.anchor(name));
  const pairs = olds.flatMap((old): [ActivityOutline, ActivityOutline][] => {
    const next = edit.anchor(old.name)
      ? edit.counterpart(old, olds, news)
      : edit.counterpart(old, unnamed(olds), unnamed(news));
    return next ? [[old, next]] : [];
  });
  return {
    pairs,
    added: news.filter((trigger) => !pairs.some(([, next]) => next === trigger)),
    dropped: olds.filter((trigger) => !pairs.some(([old]) => old === trigger)),
  };
}

function indexOf({ slot }: ActivityOutline): number {
  return 'index' in slot ? slot.index : 0;
}
