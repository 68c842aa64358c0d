import { DevalueError, parse, stringify } from 'devalue';
import { Fault } from './fault.ts';

/** Text that `decodeValue` turns back into an equal value, Date, BigInt, Map, Set and bytes included. */
export function encodeValue(value: unknown): string {
  const text = stringify(value);
  // Half a surrogate pair, as cutting a string can leave, survives UTF-8 only as an escape.
  return text.isWellFormed() ? text : JSON.stringify(JSON.parse(text));
}

export function decodeValue(text: string): unknown {
  return parse(text);
}

/** Faults where the value is made, and not at the save, which could no longer say whose it was. */
export function assertStorable(label: string, value: unknown): void {
  if (value === null || !['object', 'function', 'symbol'].includes(typeof value)) return;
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
