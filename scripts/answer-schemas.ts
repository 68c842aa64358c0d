// Turns the result types of the admin API's use cases into JSON Schemas, by asking the compiler.
// So an answer is described once, by its type, and the OpenAPI document cannot fall behind it.
import { resolve } from 'node:path';
import { API, type Checker, SymbolFlags, type Type, TypeFlags } from 'typescript/sync';
import type { AnswerSchemas } from '../lib/admin/openapi.ts';
import type { JsonSchema } from '../lib/workflow/definition/outline.ts';

const LITERAL_TYPES = ['string', 'number', 'boolean'] as const;

type LiteralType = (typeof LITERAL_TYPES)[number];

/** The types that are not described by their structure. */
const KNOWN_TYPES = new Map<string, JsonSchema>([
  ['Date', { type: 'string', format: 'date-time' }],
  ['Json', {}],
  ['JSONSchema', { type: 'object', additionalProperties: true, description: 'A JSON Schema.' }],
]);

export function readAnswerSchemas(): AnswerSchemas {
  const compiler = new API();
  try {
    const snapshot = compiler.createSnapshot({ openProjects: [resolve('scripts/tsconfig.answers.json')] });
    const checker = snapshot.getProjects()[0]?.checker;
    const index = checker?.getSymbolOfSourceFile(resolve('lib/admin/index.ts'));
    if (!checker || !index) throw new Error('The compiler could not load lib/admin/index.ts.');

    const writer = new SchemaWriter(checker);
    const useCases = checker.getExportsOfModule(index).toSorted((a, b) => a.name.localeCompare(b.name, 'en'));
    const answers = useCases.map((useCase) => {
      const [call] = checker.getTypeOfSymbol(useCase).getCallSignatures();
      const promise = call && checker.getReturnTypeOfSignature(call);
      const answer = promise && checker.getAwaitedType(promise);
      if (!answer) throw new Error(`${useCase.name} is exported from lib/admin/index.ts, but is no use case.`);
      return [useCase.name, nameOf(answer) === 'Download' ? 'download' : writer.schemaOf(answer, useCase.name)];
    });
    return { answers: Object.fromEntries(answers), named: writer.named };
  } finally {
    compiler.close();
  }
}

/** Describes what `JSON.stringify` makes of a value of each type. */
class SchemaWriter {
  readonly named: Record<string, JsonSchema> = {};
  private readonly namesByType = new Map<number, string>();
  private readonly checker: Checker;

  constructor(checker: Checker) {
    this.checker = checker;
  }

  /** `place` is the path from the use case to this type, for errors. */
  schemaOf(type: Type, place: string): JsonSchema {
    if (type.isErrorType()) throw new Error(`The type of ${place} has an error. Run "npm run typecheck".`);
    if (type.flags & (TypeFlags.Any | TypeFlags.Unknown)) return {};
    if (type.flags & TypeFlags.Never) return { not: {} };
    if (type.flags & TypeFlags.Null) return { type: 'null' };
    if (type.flags & TypeFlags.Boolean) return { type: 'boolean' };
    if (type.isStringLiteralType() || type.isNumberLiteralType() || type.isBooleanLiteralType())
      return { type: typeof type.value as LiteralType, const: type.value };
    if (type.flags & TypeFlags.StringLike) return { type: 'string' };
    if (type.flags & TypeFlags.NumberLike) return { type: 'number' };
    if (type.flags & TypeFlags.NonPrimitive) return { type: 'object', additionalProperties: true };

    const name = nameOf(type);
    const known = KNOWN_TYPES.get(name ?? '');
    if (known) return known;
    if (name === undefined) return this.structureOf(type, place);
    return { $ref: `#/components/schemas/${this.namesByType.get(type.id) ?? this.add(name, type, place)}` };
  }

  /** The name is taken before the type is described, since a type may contain itself. */
  private add(wanted: string, type: Type, place: string): string {
    let name = wanted;
    for (let count = 2; name in this.named; count++) name = `${wanted}${count}`;
    this.namesByType.set(type.id, name);
    this.named[name] = {};
    this.named[name] = this.structureOf(type, place);
    return name;
  }

  private structureOf(type: Type, place: string): JsonSchema {
    if (type.isUnionType()) return this.unionOf(type.getTypes(), place);
    if (type.isTypeReference() && this.checker.isArrayLikeType(type)) {
      const items = this.checker.getTypeArguments(type).map((item) => this.schemaOf(item, `${place}[]`));
      return type.isTupleType() ? { type: 'array', prefixItems: items } : { type: 'array', items: items[0] };
    }
    if ((type.isObjectType() || type.isIntersectionType()) && type.getCallSignatures().length === 0)
      return this.objectOf(type, place);
    throw new Error(`${place} has the type ${this.checker.typeToString(type)}, which JSON cannot hold.`);
  }

  private unionOf(members: readonly Type[], place: string): JsonSchema {
    const schemas = members.filter((member) => !isUndefined(member)).map((member) => this.schemaOf(member, place));
    // The compiler lists `true` and `false` apart, as it does each word of a choice.
    const choices = LITERAL_TYPES.flatMap((type): JsonSchema[] => {
      const values = schemas.flatMap((schema) => (schema.type === type ? (schema.const ?? []) : []));
      if (values.length === 0) return [];
      return [type === 'boolean' && values.length === 2 ? { type } : { type, enum: values }];
    });
    const anyOf = [...choices, ...schemas.filter((schema) => !('const' in schema))];
    return anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? { not: {} });
  }

  private objectOf(type: Type, place: string): JsonSchema {
    const properties: Record<string, JsonSchema> = {};
    const required: string[] = [];
    for (const field of type.getProperties()) {
      const fieldType = this.checker.getTypeOfSymbol(field);
      if (isUndefined(fieldType)) continue;
      const description = field.getDocumentationComment(this.checker);
      properties[field.name] = {
        ...this.schemaOf(fieldType, `${place}.${field.name}`),
        ...(description && { description }),
      };
      // JSON leaves out a field whose value is undefined.
      const mayBeUndefined = this.checker.isTypeAssignableTo(this.checker.getUndefinedType(), fieldType);
      if (!(field.flags & SymbolFlags.Optional) && !mayBeUndefined) required.push(field.name);
    }
    const others = type.getIndexInfos()[0]?.valueType;
    return {
      type: 'object',
      ...(Object.keys(properties).length > 0 && { properties }),
      ...(required.length > 0 && { required }),
      ...(others && { additionalProperties: this.schemaOf(others, `${place}[…]`) }),
    };
  }
}

/** A generic type such as `Page<Item>` has no name of its own, and is written out where it is used. */
function nameOf(type: Type): string | undefined {
  const alias = type.getAliasSymbol();
  if (alias) return type.getAliasTypeArguments().length === 0 ? alias.name : undefined;
  return type.isClassOrInterface() ? type.getSymbol()?.name : undefined;
}

function isUndefined(type: Type): boolean {
  return (type.flags & TypeFlags.Undefined) !== 0;
}
