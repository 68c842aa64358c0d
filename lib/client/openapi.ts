// What the OpenAPI documents of a service and of the admin API share, so that tools can make clients from them.
import { isDeepStrictEqual } from 'node:util';
import type { JsonSchema } from '../workflow/definition/outline.ts';
import { isPortable } from './portable-pattern.ts';

const PLACE = '#/components/schemas/';

const HOLD_SCHEMAS = [
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'if',
  'then',
  'else',
  'items',
  'prefixItems',
  'contains',
  'additionalProperties',
  'propertyNames',
  'contentSchema',
];
const HOLD_SCHEMAS_BY_NAME = ['properties', 'patternProperties', 'dependentSchemas'];

/** A document's `components.schemas`. Generators follow references only to there, and not into a schema's `$defs`. */
export class Components {
  readonly schemas: Record<string, JsonSchema> = {};

  /** Lists a schema under a name, and gives the reference to it. */
  add(name: string, schema: JsonSchema): JsonSchema {
    const listed = this.reserve(name);
    this.schemas[listed] = this.adopt(listed, schema, { $ref: PLACE + listed });
    return { $ref: PLACE + listed };
  }

  /** Gives a schema in a form that can stand anywhere in the document. What it refers to is listed after `name`. */
  inline(name: string, schema: JsonSchema): JsonSchema {
    return this.adopt(name, schema);
  }

  private adopt(name: string, { $defs = {}, $schema: _dialect, ...root }: JsonSchema, self?: JsonSchema): JsonSchema {
    const moved = new Map<string, JsonSchema>(self ? [['#', self]] : []);
    const definitions = new Map<string, [name: string, schema: JsonSchema]>([['#', [name, root]]]);
    for (const [key, schema] of Object.entries($defs)) {
      const pointer = key.replaceAll('~', '~0').replaceAll('/', '~1');
      definitions.set(`#/$defs/${pointer}`, [`${name}-${key.replace(/^_+/, '')}`, schema]);
    }

    const follow = (reference: string): JsonSchema => {
      const definition = definitions.get(reference);
      if (!definition) return { $ref: reference };
      const [wanted, schema] = definition;
      if (isAnyJson(schema, reference)) return {};
      if (!moved.has(reference)) {
        const listed = this.reserve(wanted);
        moved.set(reference, { $ref: PLACE + listed });
        this.schemas[listed] = rewrite(schema);
      }
      return moved.get(reference) ?? {};
    };
    const rewrite = ({ $ref, ...schema }: JsonSchema): JsonSchema => ({
      ...($ref === undefined ? {} : follow($ref)),
      ...withPortablePatterns(mapParts(schema, rewrite)),
    });
    return isAnyJson(root, '#') ? {} : rewrite(root);
  }

  /** OpenAPI allows only some characters in a name. */
  private reserve(wanted: string): string {
    const allowed = wanted.replace(/[^\w.-]/g, '_');
    let name = allowed;
    for (let count = 2; name in this.schemas; count++) name = `${allowed}${count}`;
    this.schemas[name] = {};
    return name;
  }
}

/** Goes by keyword, since a field or a default value may also be called `pattern` or `$ref`. */
function mapParts(schema: JsonSchema, change: (part: JsonSchema) => JsonSchema): JsonSchema {
  const changed = (part: unknown): unknown => {
    if (Array.isArray(part)) return part.map(changed);
    return typeof part === 'object' ? change(part as JsonSchema) : part;
  };
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (HOLD_SCHEMAS.includes(keyword)) return [keyword, changed(value)];
    if (!HOLD_SCHEMAS_BY_NAME.includes(keyword)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value as object).map(([key, part]) => [key, changed(part)]))];
  });
  return Object.fromEntries(entries);
}

/** One pattern that a validator cannot compile fails the whole document. Under `x-` people can still read it. */
function withPortablePatterns({ pattern, patternProperties, ...schema }: JsonSchema): JsonSchema {
  if (pattern !== undefined) schema[isPortable(pattern) ? 'pattern' : 'x-pattern'] = pattern;
  if (patternProperties) {
    const keyword = Object.keys(patternProperties).every(isPortable) ? 'patternProperties' : 'x-patternProperties';
    schema[keyword] = patternProperties;
  }
  return schema;
}

/** `z.json()` is a union that contains itself, for which openapi-typescript writes a type that does not compile. */
function isAnyJson({ anyOf = [] }: JsonSchema, $ref: string): boolean {
  const kinds = [
    ...['string', 'number', 'boolean', 'null'].map((type) => ({ type })),
    { type: 'array', items: { $ref } },
    { type: 'object', propertyNames: { type: 'string' }, additionalProperties: { $ref } },
  ];
  return kinds.every((kind) => anyOf.some((member) => isDeepStrictEqual(member, kind)));
}

export function jsonContent(schema: JsonSchema): object {
  return { 'application/json': { schema } };
}

export function problemResponse(description: string, schema: JsonSchema): object {
  return { description, content: { 'application/problem+json': { schema } } };
}

export function problemSchema(code: JsonSchema = {}, data?: JsonSchema): JsonSchema {
  return {
    type: 'object',
    required: ['title', 'status', 'code', 'detail'],
    properties: {
      title: { type: 'string' },
      status: { type: 'integer' },
      code: { type: 'string', ...code },
      detail: { type: 'string' },
      ...(data ? { data } : {}),
    },
  };
}
