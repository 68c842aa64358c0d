// Matches the code against a description, and makes a spot for each of the description's parts.
import type { Node } from 'oxc-parser';
import { NAME, optional, type Part } from '../../workflow/description.ts';
import { type List, listOf } from '../text/lists.ts';
import type { Source } from '../text/source.ts';
import { keyOf, methodCallOf, nameOf, unwrapped } from '../text/syntax.ts';
import { DESCRIPTIONS } from './descriptions.ts';
import { NAMING, type Spot, type WrittenActivity } from './spots.ts';

export function readSpot(source: Source, declared: Part, step: string | number, item?: Node, parent?: Spot): Spot {
  const written = item?.type === 'Property' ? item.value : item;
  const outer = parent?.builders ?? [];
  const { part, alternative } = chosen(declared, written, outer);
  const returned = part.is === 'activity' && part.takesBuilder && written ? returnedBy(written, outer) : undefined;
  const { node = written, anchor = item, builders = outer } = returned ?? {};
  const isFunction = part.is === 'activity' && part.takesBuilder === true && written !== undefined && !returned;

  const call = part.is === 'activity' && node && !isFunction ? activityAt(node, builders) : undefined;
  const parts = part.is === 'activity' ? call?.activity.description.parts : part;
  const literal = call?.node ?? (node && literalOf(part, node));
  const list = literal && listOf(source, literal);

  const inner: Spot[] = [];
  const address = parent ? `${parent.address}/${step}` : String(step);
  const activity = call?.activity;
  const spot: Spot = {
    address,
    step,
    part,
    parent,
    builders,
    item,
    node,
    anchor,
    isFunction,
    list,
    inner,
    activity,
    alternative,
  };
  if (parts && (list || !node))
    for (const [own, ownStep, ownItem] of partsOf(parts, list))
      inner.push(readSpot(source, own, ownStep, ownItem, spot));
  if (activity) inner.push(readSpot(source, optional(NAME), NAMING, activity.naming?.arguments[0], spot));
  return spot;
}

function chosen(
  part: Part,
  written: Node | undefined,
  builders: readonly string[],
): { part: Part; alternative?: Part } {
  if (part.is !== 'either') return { part };
  const isLong =
    written &&
    (part.method ? builderCallOf(written, builders)?.method === part.method : written.type === 'ArrayExpression');
  const [own, alternative] = isLong ? [part.long, part.short] : [part.short, part.long];
  return { part: { ...own, isOptional: part.isOptional }, alternative };
}

function returnedBy(written: Node, outer: readonly string[]): Pick<Spot, 'node' | 'anchor' | 'builders'> | undefined {
  const maker = unwrapped(written);
  if (maker.type !== 'ArrowFunctionExpression' && maker.type !== 'FunctionExpression') return undefined;
  const [parameter] = maker.params;
  const builders = parameter ? [...outer, nameOf(parameter) ?? ''] : outer;
  if (!builders.at(-1) || !maker.body) return undefined;
  if (maker.body.type !== 'BlockStatement') return { node: maker.body, anchor: maker.body, builders };
  const last = maker.body.body.at(-1);
  return last?.type === 'ReturnStatement' && last.argument
    ? { node: last.argument, anchor: last, builders }
    : undefined;
}

export function builderCallOf(node: Node, builders: readonly string[]): ReturnType<typeof methodCallOf> {
  const found = methodCallOf(node);
  return found && builders.includes(nameOf(found.receiver) ?? '') ? found : undefined;
}

function activityAt(node: Node, builders: readonly string[]): { node: Node; activity: WrittenActivity } | undefined {
  const outer = builderCallOf(node, builders);
  const naming = outer?.method === 'named' ? outer.call : undefined;
  const own = naming ? naming.arguments[1] && builderCallOf(naming.arguments[1], builders) : outer;
  const description = own && DESCRIPTIONS.get(own.method);
  if (!description) return undefined;
  // After a spread, nobody can tell which argument is which.
  if (description.parts.is === 'group' && own.call.arguments.some(({ type }) => type === 'SpreadElement'))
    return undefined;
  return { node: own.call, activity: { method: own.method, description, naming } };
}

/** The object, the array or the call that has the part's own parts. */
function literalOf(part: Part, written: Node): Node | undefined {
  const node = unwrapped(written);
  const expect = (type: Node['type'], found: Node | undefined = node): Node | undefined =>
    found?.type === type ? found : undefined;
  switch (part.is) {
    case 'group':
      return expect(Array.isArray(part.parts) ? 'CallExpression' : 'ObjectExpression');
    case 'list':
      return expect('ArrayExpression');
    case 'map':
      return expect('ObjectExpression');
    case 'schema': {
      const { call, receiver, method } = methodCallOf(node) ?? {};
      const isObject = nameOf(receiver) === 'z' && /^(strictObject|object)$/.test(method ?? '');
      return isObject ? expect('ObjectExpression', call?.arguments[0] ?? node) : undefined;
    }
    default:
      return undefined;
  }
}

function partsOf(part: Part, list: List | undefined): [Part, string | number, Node | undefined][] {
  const items = list?.items ?? [];
  if ('item' in part) return items.map((item, index) => [part.item, index, item]);
  if (part.is !== 'group') return [];
  return Array.isArray(part.parts)
    ? part.parts.map((own, index) => [own, index, items[index]])
    : Object.entries(part.parts).map(([key, own]) => [own, key, items.findLast((item) => keyOf(item) === key)]);
}
