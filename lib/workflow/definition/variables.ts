import type { z } from 'zod';
import type { Variables } from '../interpreter/snapshot.ts';
import { ownCopy } from '../values/defaults.ts';
import { Fault } from '../values/fault.ts';
import { describeIssue } from '../values/fields.ts';
import { fitsInPlaceOf } from '../values/new-parts.ts';

/** A service's variables. Each starts at its default, or is unset until it is first assigned. */
export class VariablesSchema {
  readonly schema: z.ZodObject;
  private readonly fields: ReadonlyMap<string, z.ZodType>;
  private readonly defaulted: readonly [string, z.ZodType][];
  /** For each variable that is not optional, what stands in its place while it is unset. */
  private readonly guards: readonly [string, PropertyDescriptor][];

  constructor(schema: z.ZodObject) {
    this.schema = schema;
    this.fields = new Map(Object.entries(schema.shape));
    this.defaulted = [...this.fields].filter(([, field]) => hasDefault(field));
    this.guards = [...this.fields]
      .filter(([, field]) => !isOptional(field))
      .map(([name]) => [name, { enumerable: false, get: () => throwUnset(name) }]);
  }

  initial(): Variables {
    return Object.fromEntries(this.defaulted.map(([name, field]) => [name, ownCopy(field.parse(undefined))]));
  }

  /** The variables as an author's function gets them. Reading one that is unset and not optional is a fault, unless `locals` hide it. */
  guarded(variables: Variables, locals: Variables = {}): Variables {
    let copy: Variables | undefined;
    for (const [name, guard] of this.guards) {
      if (variables[name] === undefined && !Object.hasOwn(locals, name))
        copy = Object.defineProperty(copy ?? { ...variables }, name, guard);
    }
    return copy ? Object.freeze(copy) : variables;
  }

  isRequired(name: string): boolean {
    return this.guards.some(([guarded]) => guarded === name);
  }

  /** The value after it has been encoded and parsed again, which shows what the schema would coerce or drop. */
  readAgain(name: string, value: unknown): unknown {
    const field = this.fields.get(name);
    return field?.safeParse(field.safeEncode(value).data).data;
  }

  /** `replaced` is the variable's value until now. */
  check(name: string, value: unknown, replaced: unknown): void {
    const field = this.fields.get(name);
    if (field && fitsInPlaceOf(field, value, replaced)) return;
    const problem = this.problemWith(name, value);
    if (problem) throw new Fault('invalid-variable', problem);
  }

  problemWith(name: string, value: unknown): string | undefined {
    const field = this.fields.get(name);
    if (!field) return `There is no variable "${name}". Declare it in the service's variables.`;
    if (value === undefined) return undefined;
    // Variables hold what a schema decodes to, such as a Date, so they are checked from that side.
    const { error } = field.safeEncode(value);
    return error && `The variable ${describeIssue(error, name)}.`;
  }
}

/** A schema that coerces accepts `undefined` too, but turns it into a value, and so is not optional. */
function isOptional(field: z.ZodType): boolean {
  const { success, data } = field.safeParse(undefined);
  return success && data === undefined;
}

function throwUnset(name: string): never {
  throw new Fault(
    'unset-variable',
    `The variable ${name} is read before it is set. Set it first, or give it a default or .optional() in its schema.`,
  );
}

function hasDefault(field: z.ZodType): boolean {
  return field._zod.optin !== undefined && field.safeParse(undefined).data !== undefined;
}
