import { timeOfId } from '../../db/ids.ts';
import { storableJson } from '../../db/sql.ts';
import type { Effect, NewInstance } from '../contract/effects.ts';
import type { Save } from '../contract/store.ts';

/** A command takes more than one statement, so `commit.ts` carries these out. */
type CommandEffect = Extract<Effect, { kind: 'end-children' | 'resume' }>;

type Kind = Exclude<Effect, CommandEffect>['kind'];

/** An effect, with the id of the instance that is saved. */
type Saved<Own extends Kind> = readonly [effect: Extract<Effect, { kind: Own }>, id: string];

export interface FunctionCall {
  readonly name: string;
  readonly argument: string;
}

/** Each commits all the effects of its kind in a batch, by one call of a function in `functions/`. */
const HANDLERS: { readonly [Own in Kind]: (effects: readonly Saved<Own>[]) => FunctionCall } = {
  records: (effects) => ({ name: 'perdure.add_records', argument: effects.map(([{ lines }]) => lines).join('\n') }),
  inbox: (effects) =>
    withRows(
      'perdure.change_inboxes',
      effects.map(([changes, id]) => ({ ...changes, id })),
    ),
  report: (effects) =>
    withRows(
      'perdure.add_to_inbox',
      effects.map(([{ parentId, report }]) => ({ ...report, id: parentId })),
    ),
  'start-child': (effects) =>
    withRows(
      'perdure.start_instances',
      effects.map(([child, parentId]) => ({ ...rowOfNew(child), parent_id: parentId })),
    ),
  tasks: (effects) => {
    const opened = effects.flatMap(([own, instanceId]) =>
      own.opened.map((task) => ({ ...task, instanceId, shows: JSON.stringify(task.shows) })),
    );
    const closed = effects.flatMap(([own]) =>
      own.closed.map((task) => ({ ...task, at: own.at, answer: JSON.stringify(task.answer) })),
    );
    return { name: 'perdure.save_tasks', argument: JSON.stringify(storableJson({ opened, closed })) };
  },
  'limit-waits': (effects) =>
    withRows(
      'perdure.set_limit_waits',
      effects.map(([{ waits }, id]) => ({ id, waits })),
    ),
};

/** As `start_instances` takes it. Without a server, it has its parent's. */
export function rowOfNew({ id, service, state, start }: NewInstance, server?: string): object {
  return { id, service, server, state, ...start, created_at: timeOfId(id) };
}

/** One for each kind that the batch has. */
export function callsFor(saves: readonly Save[]): FunctionCall[] {
  const byKind = new Map<Kind, Saved<Kind>[]>();
  for (const { id, effects = [] } of saves) {
    for (const effect of effects) {
      if (isCommand(effect)) continue;
      const own = byKind.get(effect.kind) ?? [];
      own.push([effect, id]);
      byKind.set(effect.kind, own);
    }
  }
  return Array.from(byKind, ([kind, effects]) => HANDLERS[kind](effects as never));
}

export function isCommand(effect: Effect): effect is CommandEffect {
  return effect.kind === 'end-children' || effect.kind === 'resume';
}

export function effectsOf<Own extends Effect['kind']>(
  { effects = [] }: Save,
  kind: Own,
): Extract<Effect, { kind: Own }>[] {
  return effects.filter((effect): effect is Extract<Effect, { kind: Own }> => effect.kind === kind);
}

function withRows(name: string, rows: readonly object[]): FunctionCall {
  return { name, argument: JSON.stringify(rows) };
}
