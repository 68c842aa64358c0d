// What the toolbox offers, and the code that each tool drops.

import { type Description, NAME, OWN_SHELF, type Part, type Tool } from '../../workflow/description.ts';
import { type Catalogue, type Defined, isUsableIn, labelOf } from '../model/catalogue.ts';
import { DESCRIPTIONS } from '../model/descriptions.ts';
import type { Draft } from '../model/draft.ts';
import { isOfType } from '../model/spots.ts';
import { Refusal } from '../refusal.ts';
import { extentOf } from '../text/comments.ts';
import { identifierFrom } from '../text/identifier.ts';
import { localNameOf, moduleOf, withImport } from '../text/imports.ts';
import { inserting } from '../text/source.ts';
import { nameOf } from '../text/syntax.ts';
import { TakenNames } from '../text/taken-names.ts';
import { fromTemplate } from './adapting.ts';
import { withOperation } from './operations.ts';

export interface ToolView {
  readonly id: string;
  readonly title: string;
  readonly shelf: string;
  readonly purpose: string;
  readonly kind: string;
  readonly canWrap: boolean;
  readonly isTrigger: boolean;
}

/** The file that is being edited, in its project. */
export interface ProjectContext extends Catalogue {
  readonly file: string;
}

/** A template, with the draft that has what it needs: its operation, or its import. */
export interface Prepared {
  readonly draft: Draft;
  readonly template: string;
}

const BUILT_IN = [...DESCRIPTIONS].flatMap(([method, description]) =>
  description.tools.map((tool) => ({ method, description, tool })),
);

export function toolsOf({ activities, file }: ProjectContext): ToolView[] {
  const own = activities.filter((activity) => isUsableIn(file, activity));
  return [
    ...BUILT_IN.map(({ method, description, tool: { title, shelf, purpose } }) => ({
      id: title,
      title,
      shelf,
      purpose,
      kind: description.kind ?? method,
      canWrap: holdsActivity(description.parts),
      isTrigger: description.isTrigger === true,
    })),
    ...own.map((activity) => ({
      id: activity.id,
      title: labelOf(activity),
      shelf: OWN_SHELF,
      purpose: `From ${activity.file}.`,
      kind: 'step',
      canWrap: false,
      isTrigger: false,
    })),
  ];
}

export function prepare(draft: Draft, id: string, context: ProjectContext): Prepared {
  const builtIn = BUILT_IN.find(({ tool }) => tool.title === id);
  if (builtIn) return prepareBuiltIn(draft, builtIn.description, builtIn.tool);
  const activity = context.activities.find((own) => own.id === id);
  if (!activity) throw new Refusal('The project no longer has that activity.');
  const { draft: importing, name } = referTo(draft, context.file, activity);
  return { draft: importing, template: runOf(draft, name, labelOf(activity), activity.sampleInput) };
}

/** Writes a new `defineActivity` above the service. */
export function define(draft: Draft, typed: string): Prepared {
  const { source, style, declaration, service } = draft;
  const name = typed.trim();
  if (!name) throw new Refusal('Give the activity a name.');
  if (source.names.strings.has(name)) throw new Refusal(`The name "${name}" is taken.`);

  const variable = new TakenNames([...source.names.bound, ...source.names.used]).claim(identifierFrom(name), '');
  const options = `{ name: ${style.quote(name)}, run: async (input: object) => input }`;
  const { before } = draft.typesetter.pieceOf({ code: '' }, true);
  const call = fromTemplate(draft, service, `defineActivity(${options})`).code.replace('{ ', `{ ${before}`);
  const statement = `export const ${variable} = ${call}${style.semicolon}${style.lineEnd.repeat(2)}`;
  return {
    draft: draft.changed([inserting(extentOf(source, declaration.statement).start, statement)]),
    template: runOf(draft, variable, name, '{}'),
  };
}

/** The name by which this file's code can use what the project has defined. It is imported if need be. */
export function referTo(draft: Draft, file: string, defined: Defined): { draft: Draft; name: string } {
  const { source, style } = draft;
  const { variable = '' } = defined;
  if (!isUsableIn(file, defined)) throw new Refusal(`${defined.file} does not export ${labelOf(defined)}.`);
  const known = defined.file === file ? variable : localNameOf(source, file, defined.file, variable);
  if (known) return { draft, name: known };

  const name = new TakenNames(source.names.bound).claim(variable, '');
  const specifier = name === variable ? name : `${variable} as ${name}`;
  return { draft: draft.of(withImport(source, style, specifier, moduleOf(source, file, defined.file))), name };
}

function prepareBuiltIn(draft: Draft, { parts }: Description, { title, template }: Tool): Prepared {
  if (typeof template === 'function') return withOperation(draft, template);
  const hasName = parts.is === 'group' && Object.values(parts.parts).includes(NAME);
  return { draft, template: hasName ? template : `w.named(${JSON.stringify(title)}, ${template})` };
}

function runOf(draft: Draft, variable: string, title: string, sample: string | undefined): string {
  const isUsed = draft.spots.some((spot) => isOfType(spot, 'reusable') && nameOf(spot.node) === variable);
  const name = isUsed ? `name: ${JSON.stringify(`${title} 2`)}, ` : '';
  const unknown = `{ throw new Error(${JSON.stringify(`Say what ${title} gets as its input.`)})${draft.style.semicolon} }`;
  const input = sample?.startsWith('{') ? `(${sample})` : (sample ?? unknown);
  return `w.run(${variable}, { ${name}input: () => ${input} })`;
}

/** A receive and a task hold activities too, but only to handle what has come. */
function holdsActivity(part: Part): boolean {
  if (part.is === 'activity') return part.unless === undefined;
  if (part.is === 'either') return holdsActivity(part.short);
  if (part.is === 'group') return Object.values(part.parts).some(holdsActivity);
  return part.is !== 'value' && holdsActivity(part.item);
}
