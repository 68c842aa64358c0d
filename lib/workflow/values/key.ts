import { Fault } from './fault.ts';

const LONGEST_KEY = 500;

export type KeyPart = string | number | bigint;

/** What an author gives as a key: one value, or several that count together. */
export type KeyParts = KeyPart | readonly KeyPart[];

/** A correlation value that leads a message to its instance. */
export interface Key {
  readonly name: string;
  readonly value: string;
}

export function makeKey(name: string, parts: KeyParts): Key {
  const value = Array.isArray(parts) ? parts.map((part) => encodePart(name, part)).join('|') : encodePart(name, parts);
  if (value.length > LONGEST_KEY) throw invalidKey(name, `is longer than ${LONGEST_KEY} characters`);
  return { name, value };
}

/** Escapes the separator of parts, and the characters that a database cannot hold. */
export function escapeKeyPart(text: string): string {
  return JSON.stringify(text).slice(1, -1).replaceAll('|', '\\u007c');
}

export function keyParts(value: string): string[] {
  return value.split('|').map((part): string => JSON.parse(`"${part}"`));
}

function encodePart(name: string, part: unknown): string {
  if (typeof part === 'number' && !(Math.abs(part) <= Number.MAX_SAFE_INTEGER)) {
    throw invalidKey(name, 'is a number too large to be exact; send it as text');
  }
  if (typeof part === 'number' || typeof part === 'bigint') return String(part);
  if (typeof part === 'string' && part !== '') return escapeKeyPart(part);
  throw invalidKey(name, 'has no value');
}

function invalidKey(name: string, problem: string): Fault {
  return new Fault('invalid-key', `The key "${name}" ${problem}.`);
}
