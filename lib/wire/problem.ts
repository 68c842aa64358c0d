/** RFC 9457, with a `code` to act on. */
export interface Problem {
  readonly title: string;
  readonly status: number;
  readonly code: string;
  readonly detail: string;
  /** What a declared fault carries. */
  readonly data?: unknown;
}

export function problemOf(status: number, code: string, detail: string, data?: unknown): Problem {
  const title = code.replaceAll('-', ' ').replace(/^./, (first) => first.toUpperCase());
  return { title, status, code, detail, data };
}
