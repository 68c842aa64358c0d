import type { Definition } from '../definition/definition.ts';
import type { Node } from '../definition/tree.ts';
import { type FrameData, type Snapshot, type Variables, variablesOf } from '../interpreter/snapshot.ts';
import { describeFault } from '../values/fault.ts';
import { scrub } from '../values/scrub.ts';
import { assertStorable, isRecord } from '../values/storable.ts';
import { unfindable, unfindableReceives } from './ahead.ts';
import { Incompatibility } from './incompatibility.ts';
import { refitFrames } from './refit-frames.ts';
import { refitLocals } from './refit-locals.ts';
import type { Shape } from './shape.ts';
import { TreeEdit } from './tree-edit.ts';
import { lostField, typeDifference } from './types.ts';

interface EditContext {
  readonly instanceId: string;
  readonly now: number;
  /** The version that the instance leaves, if this is a migration. */
  readonly from?: number;
}

/** The way from one shape to a definition, whether that is an edit of the same version or another version. */
export class Edit {
  private readonly before: Shape;
  private readonly after: Shape;
  private readonly definition: Definition;
  private readonly tree: TreeEdit;

  /** `after` is the shape of `definition`. */
  constructor(before: Shape, after: Shape, definition: Definition) {
    this.before = before;
    this.after = after;
    this.definition = definition;
    this.tree = new TreeEdit(before.outline.tree, after.outline.tree);
  }

  /** The instance as the definition can go on with it. Throws an `Incompatibility` if it cannot. It may change the snapshot, which must not be used again. */
  apply(snapshot: Snapshot, { instanceId, now, from }: EditContext): Snapshot {
    const { definition } = this;
    const { fitted, formerNames } = refitFrames(snapshot, this.tree, from !== undefined);
    const [root] = fitted.frames;
    if (root) root.locals = this.variablesFrom(variablesOf(snapshot), from);
    refitLocals(fitted, {
      definition,
      instanceId,
      now,
      isConverted: from !== undefined && definition.migrateFrom[from] !== undefined,
      mayHaveChanged: (node) => this.mayHaveChanged(node, formerNames),
    });
    this.assertFindable(fitted.frames);
    return fitted;
  }

  private variablesFrom(saved: Variables, from: number | undefined): Variables {
    const { variables: schema, migrateFrom, sensitive } = this.definition;
    const convert = from === undefined ? undefined : migrateFrom[from];
    const hidden = new Set([...sensitive, ...this.before.outline.sensitive]);
    let variables: unknown;
    try {
      variables = convert ? convert(saved) : saved;
      assertStorable('Its result', variables);
    } catch (error) {
      throw new Incompatibility(
        `migrateFrom[${from}] has failed: ${scrub(describeFault(error, '').message, saved, hidden)}`,
      );
    }
    if (!isRecord(variables)) throw new Incompatibility(`migrateFrom[${from}] must return the variables, at once.`);

    for (const name of new Set([...Object.keys(variables), ...Object.keys(schema.schema.shape)])) {
      const problem = this.problemWith(name, variables[name], saved[name] !== undefined, convert !== undefined);
      if (problem) throw new Incompatibility(scrub(problem, [saved, variables], hidden));
    }
    return variables;
  }

  private problemWith(name: string, value: unknown, wasSet: boolean, isConverted: boolean): string | undefined {
    const { variables: schema } = this.definition;
    const [was, is] = [this.before, this.after].map(({ outline }) => outline.variables);
    const advice = isConverted ? '' : ' Convert it with migrateFrom, in a new version.';
    if (value === undefined) {
      const wasOptional = was?.properties?.[name] !== undefined && !was.required?.includes(name);
      const isMissed = schema.isRequired(name) && is?.required?.includes(name) && (wasOptional || wasSet);
      return isMissed ? `The variable ${name} is unset, and no longer optional.${advice}` : undefined;
    }
    if (!(name in schema.schema.shape)) return `The variable ${name} is set, but is gone.${advice}`;

    const problem = schema.problemWith(name, value);
    if (problem) return problem + advice;
    // A schema that coerces takes a value of another type, but nothing would convert the one that is stored.
    const isSame = JSON.stringify(was?.properties?.[name]) === JSON.stringify(is?.properties?.[name]);
    if (isSame && !isConverted) return undefined;
    const again = schema.readAgain(name, value);
    const difference = typeDifference(value, again, name) ?? lostField(value, again, name);
    return difference && `The variable ${difference}.${advice}`;
  }

  private mayHaveChanged({ name }: Node, formerNames: ReadonlyMap<string, string>): 'no' | 'unknown' | 'yes' {
    const { before, after } = this;
    if (!before.locals) return 'unknown';
    return before.locals[formerNames.get(name) ?? name] === after.locals?.[name] ? 'no' : 'yes';
  }

  private assertFindable(frames: readonly FrameData[]): void {
    const { before, after, definition } = this;
    const held = new Set(frames.flatMap(({ keys = {} }) => Object.keys(keys)));
    const keysOf = ({ outline }: Shape, operation: string): readonly string[] =>
      outline.operations[operation]?.keys ?? [];
    const operations = Object.keys(after.outline.operations);

    for (const operation of operations) {
      const lost = keysOf(before, operation).find((key) => held.has(key));
      if (lost && !keysOf(after, operation).some((key) => held.has(key)))
        throw new Incompatibility(
          `${operation} finds it by the key "${lost}", and no longer would. Keep that key's name.`,
        );
    }
    const isSame = before.keys
      ? before.keys === after.keys
      : operations.every((operation) => keysOf(before, operation).join() === keysOf(after, operation).join());
    const [receive] = isSame ? [] : unfindableReceives(frames, definition);
    if (receive) throw unfindable(receive);
  }
}
