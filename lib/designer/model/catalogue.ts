// What a project has defined, as far as a service can use it.
import type { Node } from 'oxc-parser';
import type { Outline } from '../../workflow/definition/outline.ts';
import type { Source } from '../text/source.ts';
import { keyOf, literalOf, nameOf, propertyOf, stringOf, unwrapped } from '../text/syntax.ts';
import { type Declaration, declarationsIn } from './declarations.ts';

const EMPTY_VALUES: Readonly<Record<string, string>> = {
  TSStringKeyword: "''",
  TSNumberKeyword: '0',
  TSBooleanKeyword: 'false',
  TSBigIntKeyword: '0n',
  TSArrayType: '[]',
  TSObjectKeyword: '{}',
  TSUnknownKeyword: '{}',
  TSAnyKeyword: '{}',
};
const DEEPEST_TYPE = 8;

export interface Defined extends Pick<Declaration, 'definer' | 'variable' | 'isExported'> {
  /** Its file, and its place among those of its kind there. */
  readonly id: string;
  /** From the project's folder, with slashes. */
  readonly file: string;
  readonly index: number;
  /** Unless code works it out. */
  readonly name: string | undefined;
  readonly version: number | undefined;
  /** Of an activity: code for an input of the right type, if its type is written out. */
  readonly sampleInput: string | undefined;
}

/** What a gesture knows beyond its own file. */
export interface Catalogue {
  readonly services: readonly Defined[];
  readonly activities: readonly Defined[];
  /** As it was when the service was last loaded. */
  outlineOf(service: Defined): Outline | undefined;
}

export function definedIn(file: string, source: Source): Defined[] {
  return [declarationsIn(source, 'defineService'), declarationsIn(source, 'defineActivity', 'defineComposite')].flatMap(
    (declarations, kind) =>
      declarations.map(({ definer, variable, isExported, options }, index) => {
        const version = propertyOf(options, 'version');
        const taker = propertyOf(options, definer === 'defineActivity' ? 'run' : 'variables');
        return {
          definer,
          variable,
          isExported,
          file,
          index,
          id: `${file}${kind === 0 ? '#' : '#activity-'}${index}`,
          name: stringOf(propertyOf(options, 'name')),
          version: version ? Number(literalOf(version)) || undefined : 1,
          sampleInput: kind === 0 ? undefined : sampleInputOf(source, taker),
        };
      }),
  );
}

export function labelOf({ name, variable, file }: Defined): string {
  return name ?? variable ?? file;
}

/** Whether code in that file can refer to it. */
export function isUsableIn(file: string, defined: Defined): boolean {
  return defined.variable !== undefined && (defined.isExported || defined.file === file);
}

function sampleInputOf(source: Source, written: Node | undefined): string | undefined {
  const taker = written && unwrapped(written);
  if (taker?.type !== 'ArrowFunctionExpression' && taker?.type !== 'FunctionExpression') return undefined;
  const [input] = taker.params;
  return input ? sampleOf(source, 'typeAnnotation' in input ? input.typeAnnotation : undefined, 0) : 'undefined';
}

function sampleOf(source: Source, type: Node | null | undefined, depth: number): string | undefined {
  if (!type || depth > DEEPEST_TYPE) return undefined;
  const inner = (own: Node | null | undefined): string | undefined => sampleOf(source, own, depth + 1);
  switch (type.type) {
    case 'TSTypeAnnotation':
    case 'TSTypeOperator':
    case 'TSTypeAliasDeclaration':
      return inner(type.typeAnnotation);
    case 'TSInterfaceDeclaration':
      return type.extends.length === 0 ? inner(type.body) : undefined;
    case 'TSUnionType':
      return inner(type.types[0]);
    case 'TSLiteralType':
      return source.slice(type);
    case 'TSTypeReference':
      return nameOf(type.typeName) === 'Date' ? 'new Date()' : inner(typeNamed(source, nameOf(type.typeName)));
    case 'TSTypeLiteral':
    case 'TSInterfaceBody': {
      const members = type.type === 'TSTypeLiteral' ? type.members : type.body;
      const fields = members
        .filter((member) => !('optional' in member && member.optional))
        .map((member) => {
          const sample = member.type === 'TSPropertySignature' && keyOf(member) && inner(member.typeAnnotation);
          return sample && `${source.slice(member.key)}: ${sample}`;
        });
      return fields.every(Boolean) ? `{ ${fields.join(', ')} }`.replace('{  }', '{}') : undefined;
    }
    default:
      return EMPTY_VALUES[type.type];
  }
}

function typeNamed({ program }: Source, name: string | undefined): Node | undefined {
  return program.body
    .map((statement) => (statement.type === 'ExportNamedDeclaration' && statement.declaration) || statement)
    .find(
      (own) => (own.type === 'TSInterfaceDeclaration' || own.type === 'TSTypeAliasDeclaration') && own.id.name === name,
    );
}
