import { DevalueError, parse, stringify } from 'devalue';
import { Fault } from './fault.ts';

const DEEPEST_PLAIN = 100;
const SHORT_TEXT = 100;

/** devalue would bring a Buffer back as a plain Uint8Array, and store all the memory that it shares with others. */
const REDUCERS = { Buffer: (value: unknown): unknown => Buffer.isBuffer(value) && [value.toString('base64')] };
const REVIVERS = { Buffer: ([base64]: [string]): Buffer => Buffer.from(base64, 'base64') };

/**
 * Text that `decodeValue` turns back into an equal value, Date, BigInt, Map, Set and bytes included.
 * An object that JSON holds exactly is written as JSON, which is quicker. devalue's text never starts with a brace.
 */
export function encodeValue(value: unknown): string {
  if (isRecord(value) && isPlain(value)) return JSON.stringify(value);
  const text = stringify(value, REDUCERS);
  // Half a surrogate pair, as cutting a string can leave, survives UTF-8 only as an escape.
  return text.isWellFormed() ? text : JSON.stringify(JSON.parse(text));
}

export function decodeValue(text: string): unknown {
  return text.startsWith('{') ? JSON.parse(text) : parse(text, REVIVERS);
}

/** Faults where the value is made, and not at the save, which could no longer say whose it was. */
export function assertStorable(label: string, value: unknown): void {
  const obstacle = obstacleIn(value);
  if (!obstacle) return;
  throw new Fault(
    'unstorable-value',
    `${label}${obstacle.path} cannot be stored (${obstacle.message}). Keep plain data, Date, BigInt, Map, Set, Uint8Array or Buffer there.`,
  );
}

export function isStorable(value: unknown): boolean {
  return obstacleIn(value) === undefined;
}

function obstacleIn(value: unknown): { readonly path: string; readonly message: string } | undefined {
  if (typeof value === 'string' || isPlain(value)) return undefined;
  let loss: string | undefined;
  const noteLoss = (part: unknown): void => {
    loss ??= lossIn(part);
  };
  try {
    stringify(value, { ...REDUCERS, noteLoss });
  } catch (error) {
    if (!(error instanceof DevalueError)) throw error;
    if (!loss) return error;
  }
  return loss === undefined ? undefined : { path: '', message: loss };
}

/** What devalue would silently drop of this one value. */
function lossIn(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  const { name } = value.constructor ?? Object;
  if (kind === 'Object' || value instanceof Error) return undefined;
  if (!kind.endsWith(name)) return `a ${name} would come back as a plain ${kind}`;
  const extra = ArrayBuffer.isView(value) ? undefined : Object.keys(value).at(-1);
  return extra === undefined || (Array.isArray(value) && /^\d+$/.test(extra))
    ? undefined
    : `the ${kind} would lose its "${extra}"`;
}

/** Whether JSON holds the value exactly. An object or a long text that occurs twice rules that out, as JSON would write it twice. */
function isPlain(value: unknown, met?: Set<unknown>, depth = 0): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (value === null || typeof value === 'boolean') return true;
  if (typeof value === 'string' && value.length <= SHORT_TEXT) return true;
  const seen = met ?? new Set();
  if (depth > DEEPEST_PLAIN || seen.size === seen.add(value).size) return false;

  if (Array.isArray(value)) {
    // The match of a regular expression is the one common array with fields of its own.
    if (value.constructor !== Array || 'index' in value) return false;
    for (const item of value) if (!isPlain(item, seen, depth + 1)) return false;
    return true;
  }
  if (!isRecord(value)) return typeof value === 'string';
  for (const name in value) if (name === '__proto__' || !isPlain(value[name], seen, depth + 1)) return false;
  return Object.getOwnPropertySymbols(value).length === 0;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
