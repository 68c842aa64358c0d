// How much of the heap a message or a state takes while it is worked on. These are estimates, and err on the high side.
import { isAscii } from 'node:buffer';

/** A call or a turn itself, with no data. */
export const BASE_WEIGHT = 8192;

/** As it was read, as values, as a new state, and in the statement that saves that. */
export const COPIES = 4;

/** What one value takes once it is parsed and checked, however short its text. */
const VALUE_WEIGHT = 64;
const IS_VALUE_MARK = Uint8Array.from({ length: 128 }, (_, code) => Number('{[,<'.includes(String.fromCharCode(code))));

/** A text up to this length weighs so little that it is not looked at. */
const SHORT_TEXT = 8192;

const WINDOWS = 32;
const WINDOW_LENGTH = 64;

/** Of JSON, XML or a state. */
export function weightOf(text: string | Buffer): number {
  const { length } = text;
  if (length <= SHORT_TEXT) return length * 4 * COPIES;
  // One character beyond ASCII can make V8 keep the whole text at two bytes each.
  const isNarrow = typeof text === 'string' ? Buffer.byteLength(text) === length : isAscii(text);
  return Math.ceil(length * ((isNarrow ? 1 : 2) * COPIES + valuesPerCharacter(text) * VALUE_WEIGHT));
}

/** From windows spread over the text, so that the cost does not grow with it. */
function valuesPerCharacter(text: string | Buffer): number {
  let marks = 0;
  for (let window = 0; window < WINDOWS; window++) {
    const start = Math.floor(((text.length - WINDOW_LENGTH) * (window + 0.5)) / WINDOWS);
    for (let index = start; index < start + WINDOW_LENGTH; index++)
      marks += IS_VALUE_MARK[typeof text === 'string' ? text.charCodeAt(index) : (text[index] ?? 0)] ?? 0;
  }
  return marks / (WINDOWS * WINDOW_LENGTH);
}
