import type { StepOptions } from './activities/attempts.ts';
import type { Activity, StepTools } from './activity.ts';
import type { Builder, Needs, Operations } from './typing.ts';

/** A step with typed inputs and a result, which knows nothing of any service's variables. */
export interface ReusableStep<Input, Result, Dependencies> extends StepOptions {
  readonly name: string;
  readonly run: (input: Input, tools: StepTools<Dependencies>) => Result | Promise<Result>;
}

/** A whole tree with typed inputs and a result. It sees only its own variables. */
export interface Composite<Input, Result, Dependencies, Locals extends object = object> {
  readonly name: string;
  readonly needs?: Needs<Dependencies>;
  readonly variables: (input: Input) => Locals;
  body(w: Builder<{ vars: Locals; deps: Dependencies; operations: Operations; given: object }>): Activity;
  result(vars: Locals): Result;
}

export type Reusable<Input, Result, Dependencies> =
  ReusableStep<Input, Result, Dependencies> | Composite<Input, Result, Dependencies>;

export function defineActivity<Input, Result, Dependencies = unknown>(
  activity: ReusableStep<Input, Result, Dependencies>,
): ReusableStep<Input, Result, Dependencies> {
  return activity;
}

export function defineComposite<Input, Result, Locals extends object, Dependencies = unknown>(
  composite: Composite<Input, Result, Dependencies, Locals>,
): Composite<Input, Result, Dependencies> {
  return composite;
}
