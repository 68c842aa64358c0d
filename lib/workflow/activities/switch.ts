import type { Activity } from '../activity.ts';
import type { Builder, Expression, Typing } from '../typing.ts';

/** Runs the case that a value names, or else `otherwise`, or else nothing. */
export function switchOn<T extends Typing, Value extends string | number>(
  this: Builder<T>,
  value: Expression<T, Value>,
  cases: Partial<Record<NoInfer<Value>, Activity>>,
  otherwise?: Activity,
): Activity {
  const roleOf = (label: string | number): string => `[${label}]`;
  const labelled = Object.entries<Activity | undefined>(cases).map(([label, body]) => [roleOf(label), body]);
  return {
    kind: 'switch',
    children: { ...Object.fromEntries(labelled), otherwise },
    start(frame) {
      const role = roleOf(value(frame.context<T>()));
      frame.run(frame.node.children.has(role) ? role : 'otherwise');
    },
  };
}
