import type { z } from 'zod';
import type { Variables } from '../interpreter/snapshot.ts';
import { Fault } from '../values/fault.ts';
import { describeIssue } from '../values/fields.ts';

/** A service's variables. Each starts at its default, or is unset until it is first assigned. */
export class VariablesSchema {
  readonly schema: z.ZodObject;
  private readonly fields: ReadonlyMap<string, z.ZodType>;
  private readonly defaulted: readonly [string, z.ZodType][];

  constructor(schema: z.ZodObject) {
    this.schema = schema;
    this.fields = new Map(Object.entries(schema.shape));
    this.defaulted = [...this.fields].filter(([, field]) => field.safeParse(undefined).data !== undefined);
  }

  initial(): Variables {
    return Object.fromEntries(this.defaulted.map(([name, field]) => [name, field.parse(undefined)]));
  }

  check(name: string, value: unknown): void {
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
