import type { z } from 'zod';
import { describeIssue } from '../../workflow/values/fields.ts';

const STATUSES = {
  'invalid-input': 400,
  'sign-in-required': 401,
  'not-allowed': 403,
  'not-found': 404,
  refused: 409,
  'too-large': 413,
  'answer-refused': 422,
  throttled: 429,
  failed: 500,
  'database-unavailable': 503,
  'host-unavailable': 503,
  'missing-key': 503,
} as const;

export type AdminErrorCode = keyof typeof STATUSES;

/** Why a use case did nothing, in words that its user may see. */
export class AdminError extends Error {
  override readonly name: string = 'AdminError';
  readonly code: AdminErrorCode;
  readonly status: number;

  constructor(code: AdminErrorCode, message: string) {
    super(message);
    this.code = code;
    this.status = STATUSES[code];
  }
}

/** Input as its schema reads it. The error names the field, under `name` if that is given. */
export function checked<Schema extends z.ZodType>(schema: Schema, input: unknown, name?: string): z.output<Schema> {
  const { data, error } = schema.safeParse(input, { error: inPlainWords });
  if (error) throw new AdminError('invalid-input', `${describeIssue(error, name).replace(/\.$/, '')}.`);
  return data;
}

/** Typed text that is no number becomes NaN on its way in, which nobody has typed. */
function inPlainWords({ code, input }: z.core.$ZodRawIssue): string | undefined {
  return code === 'invalid_type' && Number.isNaN(input) ? 'Expected a number' : undefined;
}

/** Also for what exists outside the user's scope, so that the two cannot be told apart. */
export function notFound(what: string): AdminError {
  return new AdminError('not-found', `There is no such ${what}, or it lies outside your scope.`);
}
