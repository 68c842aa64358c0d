import { type Problem, problemOf } from './problem.ts';

export const ERROR_STATUSES = {
  'invalid-message': 400,
  'key-required': 401,
  'not-allowed': 403,
  'address-not-found': 404,
  'instance-not-found': 404,
  'request-timeout': 408,
  'operation-not-available': 409,
  'duplicate-key': 409,
  'idempotency-mismatch': 409,
  'instance-completed': 410,
  'too-large': 413,
  'unsupported-encoding': 415,
  'instance-suspended': 423,
  throttled: 429,
  'headers-too-large': 431,
  'workflow-fault': 500,
  'application-stopped': 503,
  'store-unavailable': 503,
  'version-unavailable': 503,
} as const;

type ErrorCode = keyof typeof ERROR_STATUSES;

export const DECLARED_FAULT = 422;

/** Why a call failed, in words that its caller may see. */
export class CallError extends Error {
  override readonly name: string = 'CallError';
  readonly status: number;
  readonly code: string;
  readonly data: unknown;
  instanceId: string | undefined;
  /** Of an answer by HTTP: what it said, parsed if that is JSON, and how long it asked the caller to wait. */
  declare readonly body?: unknown;
  declare readonly retryAfterMs?: number;

  constructor({ status, code, detail, data }: Omit<Problem, 'title'>, instanceId?: string) {
    super(detail);
    this.status = status;
    this.code = code;
    this.data = data;
    this.instanceId = instanceId;
  }

  /** Whether the same call may succeed later. */
  get isRetryable(): boolean {
    return this.status >= 500 || [408, 423, 429].includes(this.status);
  }

  toProblem(): Problem {
    return problemOf(this.status, this.code, this.message, this.data);
  }
}

export function refusal(code: ErrorCode, detail: string, instanceId?: string): CallError {
  return new CallError({ status: ERROR_STATUSES[code], code, detail }, instanceId);
}
