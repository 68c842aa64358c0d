import { hash, randomBytes, randomUUID } from 'node:crypto';

/** Version 7 UUIDs, which sort by the time in them. Those of one millisecond sort in the order that they were made. */
export class TimedIds {
  private time = 0;
  private prefix = '';
  private sequence = 0;

  next(now: number): string {
    // When the clock is set back a little, ids go on rising.
    if (now > this.time || now < this.time - 1000) this.begin(now);
    else if (++this.sequence > 0xfff) this.begin(this.time + 1);
    return this.prefix + this.sequence.toString(16).padStart(3, '0') + randomUUID().slice(18);
  }

  private begin(time: number): void {
    this.time = time;
    this.prefix = firstIdAt(time).slice(0, 15);
    this.sequence = 0;
  }
}

/** Sorts before every id made at or after this time, and after every earlier one. */
export function firstIdAt(time: number | Date): string {
  const digits = Math.max(0, Number(time)).toString(16).padStart(12, '0');
  return `${digits.slice(0, 8)}-${digits.slice(8)}-7000-0000-000000000000`;
}

/** The lowest and the highest id that a page can have, within a period and from a cursor on. */
export function idRange(
  from: number | undefined,
  to: number | undefined,
  cursor: string | undefined,
  descending: boolean,
): [string, string] {
  const [lowest, highest] = [firstIdAt(from ?? 0), firstIdAt(to ?? 2 ** 48 - 1)];
  if (cursor === undefined) return [lowest, highest];
  return descending ? [lowest, cursor < highest ? cursor : highest] : [cursor > lowest ? cursor : lowest, highest];
}

export function timeOfId(id: string): number {
  return Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
}

/** The same parts always give the same UUID. */
export function derivedId(...parts: readonly string[]): string {
  return idOfText(JSON.stringify(parts));
}

export function idOfText(text: string): string {
  const hex = hash('sha256', text);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-a${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

export function isDerivedId(text: string): boolean {
  return /^[0-9a-f]{8}-[0-9a-f]{4}-8[0-9a-f]{3}-a[0-9a-f]{3}-[0-9a-f]{12}$/.test(text);
}

/** An id as people paste it: with spaces, braces, quotes or capitals, or without its hyphens. */
export function readId(pasted: string): string | undefined {
  const hex = pasted.toLowerCase().replace(/^\s*urn:uuid:|[\s{}()"'-]/g, '');
  return /^[0-9a-f]{32}$/.test(hex) ? hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') : undefined;
}

/** The last 12 digits of an id, as pages show it. */
export function readShortId(pasted: string): string | undefined {
  return /^[\s"'…]*([0-9a-f]{12})[\s"']*$/.exec(pasted.toLowerCase())?.[1];
}

/** An SQL condition: the uuid ends in this short id. */
export function endsWith(uuid: string, shortId: string): string {
  return `substring(uuid_send(${uuid}) from 11) = decode(${shortId}, 'hex')`;
}

export function newSecret(prefix = ''): string {
  return prefix + randomBytes(32).toString('base64url');
}

/** Secrets are long and random, so a fast hash is enough to store them by. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret);
}
