import { DevalueError, parse, stringify } from 'devalue';
import { Fault } from './fault.ts';

const DEEPEST_PLAIN = 100;
const SHORT_TEXT = 100;

/**
 * Text that `decodeValue` turns back into an equal value, Date, BigInt, Map, Set and bytes included.
 * An object that JSON holds exactly is written as JSON, which is quicker. devalue's text never starts with a brace.
 */
export function encodeValue(value: unknown): string {
  if (isRecord(value) && isPlain(value)) return JSON.stringify(value);
  const text = stringify(value);
  // Half a surrogate pair, as cutting a string can leave, survives UTF-8 only as an escape.
  return text.isWellFormed() ? text : JSON.stringify(JSON.parse(text));
}

export function decodeValue(text: string): unknown {
  return text.startsWith('{') ? JSON.parse(text) : parse(text);
}

/** Faults where the value is made, and not at the save, which could no longer say whose it was. */
export function assertStorable(label: string, value: unknown): void {
  if (typeof value === 'string' || isPlain(value)) return;
  try {
    stringify(value);
  } catch (error) {
    if (!(error instanceof DevalueError)) throw error;
    throw new Fault(
      'unstorable-value',
      `${label}${error.path} cannot be stored (${error.message}). Keep plain data, Date, BigInt, Map, Set or Uint8Array there.`,
    );
  }
}

/** Whatever is large and stands twice does not count, because JSON would write it twice. */
function isPlain(value: unknown, seen: Set<unknown> = new Set(), depth = 0): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (value === null || typeof value === 'boolean') return true;
  if (typeof value === 'string' && value.length <= SHORT_TEXT) return true;
  if (depth > DEEPEST_PLAIN || seen.size === seen.add(value).size) return false;

  if (Array.isArray(value)) {
    for (const item of value) if (!isPlain(item, seen, depth + 1)) return false;
    return true;
  }
  if (!isRecord(value)) return typeof value === 'string';
  for (const name in value) if (name === '__proto__' || !isPlain(value[name], seen, depth + 1)) return false;
  return Object.getOwnPropertySymbols(value).length === 0;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
