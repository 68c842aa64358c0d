import { unfinishedChildOf } from '../interpreter/children.ts';
import type { Frame } from '../interpreter/frame.ts';
import type { Interpreter } from '../interpreter/interpreter.ts';
import type { Variables } from '../interpreter/snapshot.ts';
import { Fault } from '../values/fault.ts';
import { assertStillFindable } from './ahead.ts';
import { Incompatibility } from './incompatibility.ts';
import { typeDifference } from './types.ts';

/**
 * Lets an activity count as done, with these changes: each run of it that has failed or, if none has, the one that waits.
 * Returns how many those were. After an `Incompatibility` the instance must not be saved.
 */
export function skip(interpreter: Interpreter, activity: string, changes: Variables): number {
  const { definition, frames } = interpreter;
  const before = Array.from(frames.values(), ({ data }) => ({ ...data }));
  const runs = runsOf(interpreter, activity);

  for (const frame of runs) {
    assertSkippable(frame);
    assertLocalsKeepTheirTypes(frame, changes);
    try {
      frame.assign(changes);
    } catch (error) {
      throw error instanceof Fault ? new Incompatibility(error.message) : error;
    }
    if (interpreter.unhandledFaults.some(({ task }) => task.frame === frame.data.id)) frame.data.recovering = true;
    frame.data.wait = undefined;
    // It has not run, and so must leave no record of a completion. The repair has a record of its own.
    frame.data.since = undefined;
    frame.complete();
  }
  interpreter.advance();
  assertStillFindable(
    before,
    Array.from(frames.values(), ({ data }) => data),
    definition,
  );
  return runs.length;
}

function runsOf({ definition, frames, unhandledFaults }: Interpreter, activity: string): Frame[] {
  const failed = unhandledFaults.flatMap(({ task }) => frames.get(task.frame) ?? []);
  const waiting = [...frames.values()].filter(({ data, parent }) => data.wait && parent);
  const [ownFailed = [], ownWaiting = []] = [failed, waiting].map((all) =>
    all.filter(({ node }) => node.name === activity),
  );
  if (ownFailed.length > 0) return [...new Set(ownFailed)];
  if (ownWaiting.length === 1) return ownWaiting;
  if (ownWaiting.length > 1)
    throw new Incompatibility(
      `${ownWaiting.length} rounds of a loop wait at "${activity}". Give one what it waits for: its message, an answer to its task, or its timer fired.`,
    );

  const zone = definition.find(activity)?.zone;
  if (zone)
    throw new Incompatibility(
      `"${activity}" runs in the no-persist zone of "${zone.name}", which can be skipped only as a whole.`,
    );
  const standing = [...new Set([...failed, ...waiting].map(({ node }) => `"${node.name}"`))].join(' and ');
  throw new Incompatibility(
    `It has not failed at "${activity}", and does not wait there.${standing && ` It stands at ${standing}.`}`,
  );
}

function assertSkippable({ node, data, children, parent, interpreter }: Frame): void {
  const { receiver } = node.activity;
  if (receiver && interpreter.definition.onlyStarts(receiver.operation))
    throw new Incompatibility(
      `"${node.name}" starts the instance, which has not begun without it. Resume or terminate it.`,
    );
  const child = unfinishedChildOf(data);
  if (child)
    throw new Incompatibility(
      `"${node.name}" waits for a child. End that if it is still running, and let the instance hear of it.`,
    );
  if (data.cancelling) throw new Incompatibility(`"${node.name}" is being cancelled already.`);
  if (children.size > 0 || !parent)
    throw new Incompatibility(
      `Other activities are under way inside "${node.name}". Skip those, or move the instance.`,
    );
}

/** A scope's variables have no schema, so the values that they have stand in for one. */
function assertLocalsKeepTheirTypes(frame: Frame, changes: Variables): void {
  const locals: Variables = Object.assign({}, ...frame.scopeRuns().map((run) => run.locals));
  const [name] = Object.entries(changes).find(([own, value]) => typeDifference(value, locals[own], own)) ?? [];
  if (name !== undefined)
    throw new Incompatibility(`The new value of ${name} is of another type than the one that it has.`);
}
