import type { Comparison } from '../../../db/comparison.ts';
import type { Conditions } from '../../../db/sql.ts';
import type { Selection } from '../../query/filter.ts';
import { COUNTED_FIELDS, type FixedField, numberOf, prefixOf, termOf } from './term.ts';

/** A part of one field's terms. Each instance that a selection matches has just one term there, and some others may too. */
export interface TermRange {
  readonly field: string;
  /** SQL, on a table named `t`. */
  conditions(where: Conditions): string[];
}

/** One for each field that the selection bounds. */
export function rangesOf(selection: Selection): TermRange[] {
  const { dueFrom, dueTo, search, comparisons = [] } = selection;
  const ranges = comparisons.flatMap((comparison) => variableRange(comparison) ?? []);
  if (dueFrom) ranges.push(bounded('due', '>=', dueFrom));
  if (dueTo) ranges.push(bounded('due', '<', dueTo));
  for (const field of COUNTED_FIELDS) if (selection[field] !== undefined) ranges.push(equal(field, selection[field]));
  if (search?.services.length === 0 && search.ids.length === 0) {
    const conditions = (where: Conditions): string[] => [
      `t.number = 0 and t.text = any (${where.bind(search.shortIds)})`,
    ];
    ranges.unshift({ field: 'short-id' satisfies FixedField, conditions });
  }

  return Array.from(new Set(ranges.map(({ field }) => field)), (field) => ({
    field,
    conditions: (where) => ranges.flatMap((range) => (range.field === field ? range.conditions(where) : [])),
  }));
}

/** Whether the terms in the first of its ranges say all that the selection asks, so that no row need be checked. */
export function isOneRange(selection: Selection): boolean {
  const {
    services,
    status,
    version,
    where,
    comparisons = [],
    dueFrom,
    dueTo,
    activity,
    cause,
    server,
    ...others
  } = selection;
  return (
    rangesOf(selection).length === 1 &&
    comparisons.every((comparison) => variableRange(comparison) && !comparison.operands[0]?.services) &&
    Object.values(others).every((value) => value === undefined)
  );
}

function equal(field: FixedField, text: string): TermRange {
  return { field, conditions: (where) => [`(t.number, t.text) = (${termOf('text', `${where.bind(text)}::text`)})`] };
}

function bounded(field: FixedField, operator: string, time: string): TermRange {
  return { field, conditions: (where) => [`t.number ${operator} ${where.bind(Date.parse(time))}::numeric`] };
}

/** Equality with a text has an index of its own. A variable with several types has its terms in several fields. */
function variableRange({ name, operator, operands: [operand, ...others] }: Comparison): TermRange | undefined {
  if (!operand || others.length > 0 || operand.type === 'text' || operator === '!=') return undefined;
  const { type, text } = operand;
  return {
    field: prefixOf(type === 'number' ? 'number' : 'time') + name,
    conditions(where) {
      const typed = `${where.bind(text)}::text`;
      const first = type === 'number' ? `${typed}::numeric` : numberOf('time', `${typed}::timestamptz`);
      if (type !== 'day') return [`t.number ${operator} ${first}`];
      const next = `${first} + 86400000`;
      const bounds = { '<': [`< ${first}`], '<=': [`< ${next}`], '>': [`>= ${next}`], '>=': [`>= ${first}`] };
      return (operator === '=' ? [...bounds['>='], ...bounds['<=']] : bounds[operator]).map(
        (bound) => `t.number ${bound}`,
      );
    },
  };
}
