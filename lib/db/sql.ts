/** Runs one parameterised statement, on a pool or inside a transaction. */
export type Sql = <Row = Record<string, unknown>>(
  text: string,
  values?: readonly unknown[],
  options?: StatementOptions,
) => Promise<Row[]>;

export interface StatementOptions {
  /** For the few that run at every turn. A connection that no pooler shares keeps their plans. */
  readonly isFrequent?: boolean;
}

export const FREQUENT: StatementOptions = { isFrequent: true };

/** Collects the conditions of a `where` clause with their parameters, so that no value is ever spliced into SQL. */
export class Conditions {
  readonly values: unknown[] = [];
  private readonly clauses: string[] = [];

  /** The placeholder for a value. */
  bind(value: unknown): string {
    return `$${this.values.push(value)}`;
  }

  add(clause: string): void {
    this.clauses.push(`(${clause})`);
  }

  /** Adds a clause about a value, unless the value is absent. */
  match(value: unknown, clause: (placeholder: string) => string): void {
    if (value !== undefined) this.add(clause(this.bind(value)));
  }

  toString(): string {
    return this.clauses.join(' and ') || 'true';
  }
}

/**
 * PostgreSQL holds neither U+0000 nor half a surrogate pair in `text` or `jsonb`. Columns that are
 * only shown and searched get a visible stand-in; state and records are stored escaped, and exact.
 */
export function storableText(text: string): string {
  return text.toWellFormed().replaceAll('\0', '␀');
}

export function storableJson<Value>(value: Value): Value {
  if (typeof value === 'string') return storableText(value) as Value;
  if (Array.isArray(value)) return value.map(storableJson) as Value;
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  const fields = Object.entries(value).map(([name, field]) => [storableText(name), storableJson(field)]);
  return Object.fromEntries(fields);
}
