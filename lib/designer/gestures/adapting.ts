// Adapts code to the place that it goes to: the builder's name there, the file's quotes, and names that are free.
import type { CallExpression, Node } from 'oxc-parser';
import { kindLabel } from '../../workflow/definition/names.ts';
import { NAME } from '../../workflow/description.ts';
import { DESCRIPTIONS } from '../model/descriptions.ts';
import type { Draft } from '../model/draft.ts';
import { builderCallOf } from '../model/reading.ts';
import type { Spot } from '../model/spots.ts';
import { codeOf, parseExpression, type Snippet } from '../text/snippet.ts';
import { inserting, replacing, type Source, type Splice } from '../text/source.ts';
import type { Style } from '../text/style.ts';
import { nameOf, propertyOf, stringOf, walk } from '../text/syntax.ts';
import { TakenNames } from '../text/taken-names.ts';

/** Code of our own, which is written with `w` and in any quotes. */
export function fromTemplate(draft: Draft, place: Spot, template: string): Snippet {
  const { source, node } = parseExpression(template);
  const renamed = freshNames(source, node, ['w'], draft);
  const quotes: Splice[] = [];
  walk(node, (inner) => {
    const text = inner.type === 'Literal' ? stringOf(inner) : undefined;
    if (text !== undefined && !renamed.some(({ start }) => start === inner.start))
      quotes.push(replacing(inner, draft.style.quote(text)));
  });
  return { code: codeOf(source, node, [...renamed, ...quotes, ...builderRenames(node, ['w'], place)]) };
}

/** The builder that the code knows from outside may have another name where it goes. */
export function builderRenames(node: Node, builders: readonly string[], place: Spot): Splice[] {
  const wanted = place.builders.at(-1) ?? 'w';
  const splices: Splice[] = [];
  const rename = (candidates: readonly Node[]): void => {
    for (const { start, name = '' } of candidates.map((own) => ({ start: own.start, name: nameOf(own) })))
      if (builders.includes(name) && name !== wanted) splices.push({ start, end: start + name.length, text: wanted });
  };
  walk(node, (inner) => {
    if (inner.type === 'MemberExpression') rename([inner.object]);
    if (inner.type === 'CallExpression') rename(inner.arguments);
    if (inner.type === 'ArrowFunctionExpression') rename(inner.params);
  });
  return splices;
}

/** Gives each activity in the code a name that the draft does not have yet. */
export function freshNames(source: Source, node: Node, builders: readonly string[], draft: Draft): Splice[] {
  const known = [...builders];
  const splices: Splice[] = [];
  let names: TakenNames | undefined;
  walk(node, (inner) => {
    if (inner.type === 'ArrowFunctionExpression') known.push(...inner.params.flatMap((own) => nameOf(own) ?? []));
    const { call, method } = (inner.type === 'CallExpression' && builderCallOf(inner, known)) || {};
    const name = call && method && nameIn(call, method);
    if (name === undefined && method !== 'run') return;
    names ??= new TakenNames(draft.source.names.strings);
    const text = stringOf(name || undefined);
    if (name && text !== undefined) splices.push(replacing(name, draft.style.quote(names.claim(text))));
    else if (call && !name && source === draft.source) splices.push(...nameForRun(draft.style, call, names));
  });
  return splices;
}

function nameIn({ arguments: [first, second] }: CallExpression, method: string): Node | undefined {
  const { parts } = DESCRIPTIONS.get(method) ?? {};
  if (method === 'run') return propertyOf(second, 'name');
  return method === 'named' || (parts?.is === 'group' && Object.values(parts.parts)[0] === NAME) ? first : undefined;
}

/** A second use of one of the project's own activities needs a name of its own. */
function nameForRun(style: Style, call: CallExpression, names: TakenNames): Splice[] {
  const [reusable, options] = call.arguments;
  const name = style.quote(names.claim(`${kindLabel(nameOf(reusable) ?? 'activity')} 2`));
  return options?.type === 'ObjectExpression' ? [inserting(options.start + 1, ` name: ${name},`)] : [];
}
