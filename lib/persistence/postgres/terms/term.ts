// A term is one value of one instance, as a row of `perdure.terms`. Each kind of value is put as a number and a text, which
// sort as the value does. What is here is SQL, for writing terms and for reading them alike.

/** A longer text is cut. Its term then has the number 1, which tells readers that the order of that field is not exact. */
const LONGEST_TEXT = 200;

export type TermType = 'number' | 'time' | 'text';

export const TERM_TYPES: readonly TermType[] = ['number', 'time', 'text'];

/** The fields whose terms are also counted. Each is named like the filter and the grouping that it serves. */
export const COUNTED_FIELDS = ['activity', 'cause', 'server'] as const;

/** The fields that are no variables. */
export type FixedField = (typeof COUNTED_FIELDS)[number] | 'due' | 'short-id';

/** What the field of a promoted variable begins with. A text that reads as a number or a time has a term of both types. */
export function prefixOf(type: TermType): string {
  return `${type}.`;
}

/** The number and the text for an expression of that type. */
export function termOf(type: TermType, value: string): string {
  if (type === 'text')
    return `(length(${value}) > ${LONGEST_TEXT})::int::numeric, left(${value}, ${LONGEST_TEXT}) collate "C"`;
  return `${numberOf(type, value)}, '' collate "C"`;
}

export function numberOf(type: 'number' | 'time', value: string): string {
  return type === 'time' ? `trim_scale(extract(epoch from ${value}) * 1000)` : value;
}
