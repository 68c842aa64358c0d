import type { Draft } from '../model/draft.ts';
import { schemaOf } from '../model/fields.ts';
import { isActivity, isOfType } from '../model/spots.ts';
import { Refusal } from '../refusal.ts';
import { withImportsFollowing } from '../text/imports.ts';
import { Source } from '../text/source.ts';
import { fromTemplate } from './adapting.ts';
import { addNamed } from './entries.ts';
import type { Gesture, Place } from './gesture.ts';
import { connect, isPlace, removePlace } from './graphs.ts';
import { withoutUnreceivedOperations } from './operations.ts';
import { commentRemovals, copy, move, type Outcome, put, shift, wrap } from './placing.ts';
import { define, type Prepared, type ProjectContext, prepare } from './tools.ts';
import { rename, setCode, setText } from './values.ts';
import { clear, write } from './writing.ts';

/** Throws a `Refusal` if the gesture cannot be made. What it returns always parses. */
export function applyGesture(draft: Draft, gesture: Gesture, context: ProjectContext): Outcome {
  const { draft: edited, focus } = edit(draft, gesture, context);
  const { source } = edited;
  const isWhole = gesture.kind === 'rewrite' || source.error;
  const result = isWhole ? source : withImportsFollowing(draft.source, source, draft.style);
  if (result.error)
    throw new Refusal(`Line ${result.error.line} would not be valid TypeScript: ${result.error.message}`);
  const changed = edited.of(result);
  if (!changed.exists) throw new Refusal('The file would no longer have this service. Do that in your editor.');
  return { draft: changed, focus };
}

function edit(draft: Draft, gesture: Gesture, context: ProjectContext): Outcome {
  switch (gesture.kind) {
    case 'rewrite':
      return { draft: draft.of(new Source(gesture.text)) };
    case 'insert':
      return drop(prepare(draft, gesture.tool, context), gesture.to);
    case 'define':
      return drop(define(draft, gesture.name), gesture.to);
    case 'wrap': {
      const { draft: ready, template } = prepare(draft, gesture.tool, context);
      return wrap(ready, gesture.at, fromTemplate(ready, ready.at(gesture.at), template));
    }
    case 'move':
      return move(draft, gesture.at, gesture.to);
    case 'copy':
      return copy(draft, gesture.at, gesture.to);
    case 'shift':
      return shift(draft, gesture.at, gesture.by);
    case 'connect':
      return connect(draft, gesture.at, gesture.to);
    case 'remove':
      return { draft: withoutUnreceivedOperations(draft, remove(draft, gesture.at)) };
    case 'add':
      return { draft: addNamed(draft, draft.at(gesture.at), gesture.key, gesture.code).draft };
    case 'rename':
      return { draft: rename(draft, draft.at(gesture.at), gesture.key) };
    case 'set':
      return { draft: setText(draft, draft.at(gesture.at), gesture.text, context) };
    case 'code':
      return { draft: setCode(draft, draft.at(gesture.at), gesture.code) };
    case 'field':
      if (!isOfType(draft.at(gesture.at), 'field')) throw new Refusal('That is not a field.');
      return { draft: write(draft, draft.at(gesture.at), { code: schemaOf(gesture.field, draft.style) }) };
  }
}

function drop({ draft, template }: Prepared, to: Place): Outcome {
  return put(draft, to, fromTemplate(draft, draft.at(to.at), template));
}

function remove(draft: Draft, at: string): Draft {
  const spot = draft.at(at);
  if (isPlace(spot)) return removePlace(draft, spot);
  const bare = isActivity(spot) ? draft.of(draft.source.with(commentRemovals(draft, spot))) : draft;
  return clear(bare, bare.at(at));
}
