import { kindLabel } from '../../workflow/definition/names.ts';
import type { Tool } from '../../workflow/description.ts';
import type { ProjectContext } from '../gestures/tools.ts';
import { definedAt } from '../gestures/values.ts';
import type { Draft } from '../model/draft.ts';
import { builderCallOf } from '../model/reading.ts';
import { isOfType, nameSpotOf, operationAt, ownSpots, type Spot } from '../model/spots.ts';
import { stringOf, unwrapped } from '../text/syntax.ts';

const LONGEST = 80;

/** What an activity's box is called. A code box with no name shows how its code begins. */
export function titleOf(draft: Draft, spot: Spot, context: ProjectContext): string {
  const { activity, node, builders } = spot;
  if (!activity) {
    const call = node && builderCallOf(node, builders);
    return (call?.method === 'named' && stringOf(call.call.arguments[0])) || excerptOf(draft, spot);
  }
  const reusable = ownSpots(spot).find((own) => isOfType(own, 'reusable'));
  const named = nameSpotOf(spot);
  if (named?.node) return stringOf(named.node) ?? excerptOf(draft, named);
  if (reusable) return definedAt(draft, reusable, context.activities, context.file)?.name ?? excerptOf(draft, reusable);
  return operationAt(spot) ?? toolOf(spot)?.title ?? kindLabel(activity.method);
}

export function captionOf(draft: Draft, spot: Spot): string | undefined {
  const shown = ownSpots(spot).find(({ part }) => part.is === 'value' && part.isCaption);
  if (shown?.node && unwrapped(shown.node).type === 'ObjectExpression') return undefined;
  if (shown?.node) return stringOf(shown.node) ?? excerptOf(draft, shown);
  return nameSpotOf(spot)?.node && operationAt(spot);
}

export function toolOf({ activity }: Spot): Tool | undefined {
  return activity?.description.tools[0];
}

/** Of a function that is one expression, that expression. */
function excerptOf({ source }: Draft, { node, isFunction }: Spot): string {
  const shown = node?.type === 'ArrowFunctionExpression' && node.expression && !isFunction ? node.body : node;
  return shown
    ? source
        .slice(shown)
        .slice(0, 10 * LONGEST)
        .replace(/\s+/g, ' ')
        .slice(0, LONGEST)
    : '';
}
