import type { Sql } from '../../db/sql.ts';
import { isFinished, type StoredInstance } from '../../persistence/contract/instance.ts';
import { findShape } from '../../persistence/postgres/shapes.ts';
import { Incompatibility } from '../../workflow/change/incompatibility.ts';
import { refitFrames } from '../../workflow/change/refit-frames.ts';
import { readShape } from '../../workflow/change/shape.ts';
import { TreeEdit } from '../../workflow/change/tree-edit.ts';
import type { Outline } from '../../workflow/definition/outline.ts';
import type { Snapshot } from '../../workflow/interpreter/snapshot.ts';
import { readIfPossible } from '../../workflow/interpreter/state-format.ts';

/** An unfinished instance's state, with its activities named as `outline` has them. An edit may have renamed them since its last save. */
export async function currentSnapshotOf(
  sql: Sql,
  instance: StoredInstance,
  outline: Outline | undefined,
): Promise<Snapshot | undefined> {
  const { service, version, status, state } = instance;
  // A terminated instance keeps the state of its last save, but stands nowhere.
  const snapshot = isFinished(status) ? undefined : readIfPossible(state);
  const saved = snapshot?.shape && (await findShape(sql, { service, version, id: snapshot.shape }));
  if (!saved || !outline) return snapshot;
  try {
    return refitFrames(snapshot, new TreeEdit(readShape(saved.content).outline.tree, outline.tree)).fitted;
  } catch (error) {
    if (error instanceof Incompatibility) return snapshot;
    throw error;
  }
}
