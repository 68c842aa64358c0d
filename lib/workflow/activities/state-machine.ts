import type { Activity, Child, Graph } from '../activity.ts';
import { roleOf, type Slot } from '../definition/slot.ts';
import { type Description, group, inner, optional, tool, value } from '../description.ts';
import type { Frame } from '../interpreter/frame.ts';
import type { Builder, Typing } from '../typing.ts';
import { Fault } from '../values/fault.ts';
import { ROUTE, type Route } from './flowchart.ts';
import { graphMistakes } from './graph.ts';
import { triggerMistakes } from './pick.ts';

interface Transition<T extends Typing, Name extends string> extends Route<T, Name> {
  /** A receive, a task, a delay or a child. Transitions may share one. Without it, the transition is tried on entry. */
  readonly on?: Activity;
  /** Runs between the exit of this state and the entry of the next. */
  readonly action?: Activity;
}

export interface State<T extends Typing, Name extends string> {
  readonly entry?: Activity;
  readonly exit?: Activity;
  /** A state without transitions is final. */
  readonly transitions?: readonly Transition<T, Name>[];
}

/** A transition with the index of its trigger. Transitions that share a trigger have the index of the first of them. */
type IndexedTransition<T extends Typing> = Transition<T, string> & { readonly trigger: number | undefined };

interface Position {
  readonly state: string;
  /** The index of the transition that is being taken. */
  readonly taking?: number;
}

/** A trigger whose conditions all fail waits again. The state's other triggers, and so its deadlines, stay as they were. */
export function stateMachine<T extends Typing, Name extends string>(
  this: Builder<T>,
  machine: { readonly initial: NoInfer<Name>; readonly states: Record<Name, State<T, NoInfer<Name>>> },
): Activity<Position> {
  const states = Object.entries<State<T, string>>(machine.states);
  const transitions = new Map(states.map(([name, state]) => [name, indexedTransitionsOf(state)]));
  const links = [...transitions].flatMap(([from, own]) =>
    own.map(({ to, label, trigger }) => ({
      from,
      to,
      label,
      trigger: trigger === undefined ? undefined : roleOf(triggerSlot(from, trigger)),
    })),
  );
  const graph: Graph = { start: machine.initial, places: [...transitions.keys()], links };

  const transitionsOf = (frame: Frame<Position>): IndexedTransition<T>[] => transitions.get(frame.state.state) ?? [];
  const exit = (frame: Frame<Position>): void => frame.run({ kind: 'exit', state: frame.state.state });

  const enter = (frame: Frame<Position>, state: string): void => {
    frame.state = { state };
    frame.run({ kind: 'entry', state });
  };

  const tryLeaving = (frame: Frame<Position>, trigger: number | undefined): boolean => {
    const taking = transitionsOf(frame).findIndex(
      (transition) => transition.trigger === trigger && (transition.when?.(frame.context<T>()) ?? true),
    );
    if (taking < 0) return false;
    frame.state = { ...frame.state, taking };
    frame.cancelChildren();
    return true;
  };

  const entered = (frame: Frame<Position>): void => {
    if (tryLeaving(frame, undefined)) return;
    const triggers = triggersOf(transitionsOf(frame));
    for (const index of triggers) frame.run(triggerSlot(frame.state.state, index));

    if (transitionsOf(frame).length === 0) exit(frame);
    else if (triggers.length === 0) throw new Fault('no-transition', `No transition leaves "${frame.state.state}".`);
  };

  return {
    kind: 'stateMachine',
    repeats: true,
    graph,
    children: states.flatMap(([name, state]) => childrenOf(name, state, transitions.get(name) ?? [])),
    mistakes: (node) => [...graphMistakes(graph, 'state'), ...triggerMistakes(node)],
    enter(frame, slot) {
      if (!('state' in slot) || slot.state === undefined) return;
      frame.state = slot.kind === 'action' ? { state: slot.state, taking: slot.index } : { state: slot.state };
    },
    start: (frame) => enter(frame, machine.initial),
    childrenCancelled: exit,
    childCompleted(frame, slot) {
      const { state, taking = -1 } = frame.state;
      const transition = transitionsOf(frame)[taking];
      if (slot.kind === 'entry') entered(frame);
      else if (slot.kind === 'exit')
        return transition ? frame.run({ kind: 'action', state, index: taking }) : frame.complete();
      else if (transition) enter(frame, transition.to);
      else if (slot.kind === 'trigger' && !tryLeaving(frame, slot.index)) frame.run(slot);
    },
  };
}

function indexedTransitionsOf<T extends Typing>({ transitions = [] }: State<T, string>): IndexedTransition<T>[] {
  return transitions.map((transition) => ({
    ...transition,
    trigger: transition.on && transitions.findIndex(({ on }) => on === transition.on),
  }));
}

function triggersOf<T extends Typing>(transitions: readonly IndexedTransition<T>[]): number[] {
  return [...new Set(transitions.flatMap(({ trigger }) => trigger ?? []))];
}

function triggerSlot(state: string, index: number): Slot {
  return { kind: 'trigger', state, index };
}

function childrenOf<T extends Typing>(
  state: string,
  { entry, exit }: State<T, string>,
  transitions: IndexedTransition<T>[],
): Child[] {
  return [
    [{ kind: 'entry', state }, entry],
    ...triggersOf(transitions).map((index): Child => [triggerSlot(state, index), transitions[index]?.on]),
    [{ kind: 'exit', state }, exit],
    ...transitions.map(({ action }, index): Child => [{ kind: 'action', state, index }, action]),
  ];
}

const TRANSITION = group({
  on: optional(inner(({ name, index }) => triggerSlot(name, index))),
  action: optional(inner(({ name, index }) => ({ kind: 'action', state: name, index }))),
  ...ROUTE,
});

stateMachine.description = {
  linksProperty: 'transitions',
  parts: group([
    group({
      initial: value('place', 'First state', "''"),
      states: {
        is: 'map',
        label: 'States',
        noun: 'state',
        key: { stem: 'State', label: 'State', isPlace: true },
        template: '{}',
        item: group({
          entry: optional(inner(({ name }) => ({ kind: 'entry', state: name }))),
          transitions: optional({
            is: 'list',
            label: 'Transitions',
            noun: 'transition',
            item: TRANSITION,
          }),
          exit: optional(inner(({ name }) => ({ kind: 'exit', state: name }))),
        }),
      },
    }),
  ]),
  tools: [
    tool(
      'State machine',
      'Order and choice',
      'Goes from state to state as messages, tasks and timers come.',
      "w.stateMachine({ initial: 'Open', states: { Open: {} } })",
    ),
  ],
} satisfies Description;
