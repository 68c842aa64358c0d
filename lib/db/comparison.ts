import { type Conditions, storableText } from './sql.ts';

export const COMPARISONS = ['!=', '>=', '<=', '=', '>', '<'] as const;

/** A test on a variable, typed like `amount > 5000` or `status = approved`. */
export interface Comparison {
  readonly name: string;
  readonly operator: (typeof COMPARISONS)[number];
  readonly text: string;
  /** Set if the text is a number and is not in quotes. */
  readonly number: number | undefined;
}

export function readComparison(typed: string): Comparison | string {
  const [, name, sign, rest = ''] = /^\s*([\p{L}\p{N}_$]+)\s*(!=|<>|>=|<=|==?|>|<)(.*)$/su.exec(typed) ?? [];
  const value = rest.trim();
  if (!name || value === '') return `"${typed}" is not a comparison. Write it like amount > 5000 or status = approved.`;
  if (/^-?\d+(\.\d{3})*([, ]\d+)+(\.\d+)?$/.test(value)) {
    return `"${value}" could be more than one number. Write it like 5000 or 12.5, or put it in quotes if it is text.`;
  }
  const operator = COMPARISONS.find((candidate) => candidate === sign) ?? (sign === '<>' ? '!=' : '=');
  const quoted = /^(["'])(.*)\1$/s.exec(value)?.[2];
  const number = /^-?(\d+(\.\d+)?|\.\d+)$/.test(value) ? Number(value) : undefined;
  return { name, operator, text: quoted ?? value, number };
}

export function comparisonsOf(typed: readonly string[] = []): Comparison[] {
  return typed.map(readComparison).filter((comparison) => typeof comparison !== 'string');
}

/** Tests a field of a `jsonb` column. Equality is containment, which the column's index serves. */
export function addComparison(where: Conditions, column: string, { name, operator, text, number }: Comparison): void {
  if (operator === '=' || operator === '!=') {
    const readings = [storableText(text), number, text === 'true' || text === 'false' ? text === 'true' : undefined];
    const equals = readings
      .filter((value) => value !== undefined)
      .map((value) => `${column} @> ${where.bind(JSON.stringify({ [name]: value }))}::jsonb`)
      .join(' or ');
    where.add(operator === '=' ? equals : `${column} ->> ${where.bind(name)}::text is not null and not (${equals})`);
    return;
  }
  const place = `${where.bind(name)}::text`;
  const [json, field] = [`(${column} -> ${place})`, `(${column} ->> ${place})`];
  // Decimals and 64-bit integers are stored as text, and still compare as numbers.
  const numeric = `case when jsonb_typeof(${json}) = 'number' then ${json}::numeric
                        when ${field} ~ '^-?[0-9]+([.][0-9]+)?$' then ${field}::numeric end`;
  const value = where.bind(storableText(text));
  where.add(
    number === undefined
      ? `${field} collate "C" ${operator} ${value}`
      : `${numeric} ${operator} ${value}::text::numeric`,
  );
}
