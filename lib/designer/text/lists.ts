// Adds to and removes from what stands between brackets, in the way that the list is already laid out.
import type { Node, Span } from 'oxc-parser';
import { type Extent, extentOf, SPACES } from './comments.ts';
import { inserting, replacing, type Source, type Splice } from './source.ts';
import type { Style } from './style.ts';

/** The arguments of a call, or the items of an array, an object or an import. Its span lies inside its brackets. */
export interface List extends Span {
  readonly items: readonly Node[];
}

export function listOf(source: Source, node: Node): List | undefined {
  const inside = { start: node.start + 1, end: node.end - 1 };
  switch (node.type) {
    case 'ObjectExpression':
      return { ...inside, items: node.properties };
    case 'ArrayExpression':
      return node.elements.every((element) => element !== null) ? { ...inside, items: node.elements } : undefined;
    case 'CallExpression':
      return {
        ...inside,
        start: source.bare.indexOf('(', (node.typeArguments ?? node.callee).end) + 1,
        items: node.arguments,
      };
    case 'ImportDeclaration': {
      const head = source.bare.slice(node.start, node.source.start);
      const items = node.specifiers.filter(({ type }) => type === 'ImportSpecifier');
      const [start, end] = [node.start + head.indexOf('{') + 1, node.start + head.lastIndexOf('}')];
      return head.includes('{') ? { start, end, items } : undefined;
    }
    default:
      return undefined;
  }
}

export function insertItem(source: Source, style: Style, list: List, index: number, code: string): Splice[] {
  const [before, after] = [list.items[index - 1], list.items[index]];
  const beside = after ?? before;
  if (!beside) return [insertOnlyItem(source, style, list, code)];

  const { start, end, comma, trailing } = extentOf(source, beside);
  const blank = hasBlankLinesBetweenItems(source, list) ? style.lineEnd : '';
  const newLine = blank + style.lineEnd + source.indentAt(start);
  const space = source.startsLine(start) || (!after && trailing.length > 0) ? newLine : ' ';
  if (after) return [inserting(start, `${code},${space}`)];
  return comma === undefined
    ? [inserting(beside.end, ','), inserting(end, space + code)]
    : [inserting(end, `${space}${code},`)];
}

/** With its comments. */
export function removeItem(source: Source, list: List, index: number): Splice[] {
  const [before, item, after] = [-1, 0, 1].map((step) => list.items[index + step]);
  if (!item) return [];
  const extent = extentOf(source, item);
  const isAllThatIsThere = source.slice(list).trim() === source.slice(extent).trim();
  if (isAllThatIsThere) return [replacing(list, '')];

  const comma = before && extent.comma === undefined ? extentOf(source, before).comma : undefined;
  const removed = replacing(spanToRemove(source, extent, before, after), '');
  return comma === undefined ? [removed] : [{ start: comma, end: comma + 1, text: '' }, removed];
}

/** Whole lines, if it has them to itself. No blank line is left doubled, or next to a bracket. */
function spanToRemove(source: Source, { start, end }: Extent, before: Node | undefined, after: Node | undefined): Span {
  const spaceAfter = /^\s*/.exec(source.text.slice(end))?.[0] ?? '';
  const spaceBefore = source.spaceBefore(start);
  if (source.startsLine(start) && source.endsLine(end)) {
    const isWiderAfter = spaceAfter.split('\n').length > source.slice(spaceBefore).split('\n').length;
    return !after || (before && isWiderAfter)
      ? { start: spaceBefore.start, end: source.lineAt(end).end }
      : { start: source.lineAt(start).start, end: source.lineAt(end + spaceAfter.length).start };
  }
  return source.endsLine(end) || !after
    ? { start: source.spaceBefore(start, SPACES).start, end }
    : { start, end: end + spaceAfter.length };
}

function insertOnlyItem(source: Source, style: Style, list: List, code: string): Splice {
  if (source.startsLine(list.end)) {
    const line = source.indentAt(list.end) + style.indent + code + style.trailingComma + style.lineEnd;
    return inserting(source.lineAt(list.end).start, line);
  }
  const padding = source.text[list.end] === '}' ? ' ' : '';
  return replacing(source.spaceBefore(list.end), padding + code + padding);
}

/** Whether a blank line stands between any two of its items. */
function hasBlankLinesBetweenItems(source: Source, { items }: List): boolean {
  const gaps = items.slice(1).map((item, index) => source.text.slice(items[index]?.end, item.start));
  return gaps.length > 0 && gaps.every((gap) => /\n\s*\n/.test(gap));
}
