// Writes the file of a new service, and lists it in the config.
import type { Node } from 'oxc-parser';
import { NAME_PATTERN, NAME_RULE } from '../../workflow/definition/mistakes.ts';
import { applyGesture } from '../gestures/apply.ts';
import { declarationsIn } from '../model/declarations.ts';
import { Draft } from '../model/draft.ts';
import { Refusal } from '../refusal.ts';
import { identifierFrom } from '../text/identifier.ts';
import { moduleOf, withImport } from '../text/imports.ts';
import { insertItem, listOf } from '../text/lists.ts';
import { Source } from '../text/source.ts';
import { Style } from '../text/style.ts';
import { keyOf, propertyOf, unwrapped } from '../text/syntax.ts';
import { TakenNames } from '../text/taken-names.ts';
import { Typesetter } from '../text/typesetter.ts';
import type { Files } from './files.ts';
import type { Project } from './project.ts';

const EMPTY_CONFIG = "import { defineConfig } from 'perdure';\n\nexport default defineConfig({\n  sites: {},\n});\n";

export interface NewService {
  readonly name: string;
  /** As `site/application`. Either is added if the config lacks it. */
  readonly application: string;
}

/** Returns the service's id. Nothing is written unless both files can be. */
export function createService(files: Files, project: Project, configFile: string, wanted: NewService): string {
  // `Expense report` becomes `ExpenseReport`.
  const name = wanted.name.trim().replace(/(?:^|\s+)(.)/g, (_space, next: string) => next.toUpperCase());
  const path = wanted.application.split('/').map((part) => part.trim());
  if (!NAME_PATTERN.test(name)) throw new Refusal(`A service's name ${NAME_RULE}.`);
  if (project.services.some((other) => other.name === name)) throw new Refusal(`There is already a service ${name}.`);
  if (path.length !== 2 || !path.every((part) => NAME_PATTERN.test(part)))
    throw new Refusal(`Write the application as site/application. Each name ${NAME_RULE}.`);

  const config = files.read(configFile);
  const before = config?.source ?? new Source(EMPTY_CONFIG);
  if (before.error || config?.isUtf8 === false)
    throw new Refusal(`${configFile} cannot be read as TypeScript in UTF-8.`);
  const style = new Style(before);
  const file = `${name.replace(/([a-z\d])([A-Z])/g, '$1-$2').toLowerCase()}.ts`;
  const variable = new TakenNames([...before.names.bound, 'defineService']).claim(identifierFrom(name), '');
  const listing = withListing(before, style, path, variable);
  if (!listing) throw new Refusal(`${configFile} works out its sites in code, so the designer cannot add to them.`);
  const after = withImport(listing, style, variable, moduleOf(before, configFile, file));

  files.create(file, serviceText(style, variable, name, file));
  try {
    if (config) files.replace(configFile, config.revision, after);
    else files.create(configFile, after.text);
  } catch (error) {
    files.remove(file);
    throw error;
  }
  project.refresh(file);
  return `${file}#0`;
}

export function applicationsIn(config: Source | undefined): string[] {
  const keysOf = (object: Node | undefined): string[] => {
    const literal = object && unwrapped(object);
    return literal?.type === 'ObjectExpression' ? literal.properties.flatMap((own) => keyOf(own) ?? []) : [];
  };
  const sites = config && sitesIn(config);
  return keysOf(sites).flatMap((site) => keysOf(propertyOf(sites, site)).map((own) => `${site}/${own}`));
}

function sitesIn(config: Source): Node | undefined {
  return propertyOf(declarationsIn(config, 'defineConfig')[0]?.options, 'sites');
}

/** Goes down the path as far as the config has it, and writes the rest. */
function withListing(config: Source, style: Style, path: readonly string[], variable: string): Source | undefined {
  let [node, rest] = [sitesIn(config), path];
  for (; rest[0] && propertyOf(node, rest[0]); rest = rest.slice(1)) node = propertyOf(node, rest[0]);
  const holder = node && unwrapped((rest.length === 0 && propertyOf(node, 'services')) || node);
  const list = holder?.type === (rest.length === 0 ? 'ArrayExpression' : 'ObjectExpression') && listOf(config, holder);
  // A new site or application could hide one that a spread brings.
  if (!list || (rest.length > 0 && list.items.some(({ type }) => type === 'SpreadElement'))) return undefined;

  const entry = rest.reduceRight(
    (inner, key, index) => `${style.key(key)}: ${index === rest.length - 1 ? `[${inner}]` : `{ ${inner} }`}`,
    variable,
  );
  return new Typesetter(style).apply(config, insertItem(config, style, list, list.items.length, entry));
}

/** A service does not load without a receive that creates instances, so it begins with one. */
function serviceText(style: Style, variable: string, name: string, file: string): string {
  const { indent, semicolon, trailingComma, lineEnd } = style;
  const options = [
    `name: ${style.quote(name)}`,
    'version: 1',
    'variables: z.object({})',
    'operations: {}',
    'body: (w) => w.sequence()',
  ];
  const lines = [
    `import { defineService, z } from ${style.quote('perdure')}${semicolon}`,
    '',
    `export const ${variable} = defineService({`,
    options.map((option) => indent + option).join(`,${lineEnd}`) + trailingComma,
    `})${semicolon}`,
    '',
  ];
  const gesture = { kind: 'insert', tool: 'Receive and reply', to: { at: 'service/body', where: 'into' } } as const;
  const alone = { file, services: [], activities: [], outlineOf: () => undefined };
  return applyGesture(new Draft(new Source(lines.join(lineEnd)), 0, style), gesture, alone).draft.source.text;
}
