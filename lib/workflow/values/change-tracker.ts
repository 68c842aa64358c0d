import { type Container, containerBy, containerOf, LIST, OPAQUE, RECORD } from './containers.ts';
import { decodeValue, encodeValue } from './storable.ts';

/** In a longer list, a quick comparison takes an object that is still in its place to be unchanged. */
export const LONG_LIST = 1000;

/** A number in brackets is the object of that number. Braces hold the stored text of a value that JSON lacks. */
type Written = string | number | boolean | null | [number] | { text: string };

/** An object's number and the new length of its content, and then each place that has changed, followed by its value. */
type Edit = [number: number, length: number, ...placesAndValues: Written[]];

/** How many objects there were before it, the letter of each that it adds, and an edit for each that differs. */
type Change = [count: number, added: string, ...edits: Edit[]];

interface Comparing {
  /** Otherwise it is quick. */
  readonly isThorough: boolean;
  readonly longest?: number;
}

/** An object as it was last stored. */
class Tracked {
  readonly number: number;
  readonly container: Container;
  value: object;
  /** It has a `Tracked` in the place of each object. */
  content: unknown[] = [];
  /** How many places it has ever been put in. */
  uses = 0;
  comparedIn = 0;
  /** About the length of its text, without the objects in it. */
  size = 0;

  constructor(number: number, container: Container, value: object) {
    this.number = number;
    this.container = container;
    this.value = value;
  }
}

/**
 * Writes how a value differs from what was stored of it, and reads that back. Writer and reader number the objects alike:
 * in the order in which they are met in the whole value, and then in its changes. So an object that stands in two places
 * is still one object afterwards. A new object in the place of one that stands nowhere else, as a spread makes it, takes
 * over its number, and only their difference is written.
 */
export class ChangeTracker {
  /** About the length of the value's text, as of the last thorough comparison. */
  private size = 0;
  private readonly wholeSize: number;
  private readonly root: Tracked;
  private readonly objects: Tracked[] = [];
  private readonly byValue = new Map<object, Tracked>();
  private readonly immutableFields: ReadonlySet<string>;
  private round = 1;
  private isThorough = true;
  private change: Change | undefined;
  private room = 0;

  /** `stored` must be equal to what was stored whole. What lies in a field with one of these names is not meant to be changed in place. */
  constructor(stored: object, immutableFields: ReadonlySet<string>) {
    this.immutableFields = immutableFields;
    this.root = this.follow(stored, undefined, false);
    this.wholeSize = this.size;
  }

  /** Whether more than half of what was stored whole has gone. */
  get hasShrunk(): boolean {
    return this.size < this.wholeSize / 2;
  }

  /**
   * One line of text. From now on, the tracker takes `value` to be what is stored. It throws if that cannot be stored.
   * It gives up once the line is certain to be longer than `longest`, and is then of no further use.
   */
  changeTo(value: object, { isThorough, longest = Number.POSITIVE_INFINITY }: Comparing): string | undefined {
    this.change = [this.objects.length, ''];
    this.room = longest;
    this.isThorough = isThorough;
    if (isThorough) this.size = 0;
    this.round++;
    if (this.follow(value, this.root, false) !== this.root) throw new Error('The value has changed its kind.');
    return this.room < 0 ? undefined : JSON.stringify(this.change);
  }

  /** Makes the changes, in place, to the value that the tracker was made with. */
  apply(changes: readonly string[]): void {
    const edited = new Set<Tracked>();
    for (const line of changes) {
      const [count, added, ...edits]: Change = JSON.parse(line);
      if (count !== this.objects.length) throw new Error('A change does not follow from those before it.');
      for (const container of Array.from(added, containerBy))
        this.add(container === OPAQUE ? {} : container.fill([]), container);
      for (const edit of edits) edited.add(this.edit(edit));
    }
    for (const tracked of edited) {
      const content = tracked.content.map((part) => (part instanceof Tracked ? part.value : part));
      tracked.container.fill(content, tracked.value as never);
    }
  }

  private edit([number, length, ...placesAndValues]: Edit): Tracked {
    const tracked = this.numbered(number);
    tracked.content.length = length;
    for (let index = 0; index < placesAndValues.length; index += 2)
      tracked.content[placesAndValues[index] as number] = this.read(placesAndValues[index + 1] as Written);
    if (tracked.container === OPAQUE) this.handOver(tracked, OPAQUE.fill(tracked.content));
    return tracked;
  }

  private read(written: Written): unknown {
    if (typeof written !== 'object' || written === null) return written;
    if (!Array.isArray(written)) return decodeValue(written.text);
    const tracked = this.numbered(written[0]);
    tracked.uses++;
    return tracked;
  }

  private numbered(number: number): Tracked {
    const tracked = this.objects[number];
    if (!tracked) throw new Error('A change names an object that the state does not have.');
    return tracked;
  }

  /** Finds or adds the object that now stands in the place of `was`, and compares it, once in each round. */
  private follow(value: object, was: unknown, isImmutable: boolean): Tracked {
    const before = was instanceof Tracked ? was : undefined;
    // An opaque object that was changed in place has been added again.
    const known = before?.value === value && before.container !== OPAQUE ? before : this.byValue.get(value);
    if (known?.comparedIn === this.round) return known;
    if (known?.container === RECORD && holdsOnly(value, known.content)) {
      known.comparedIn = this.round;
      if (this.isThorough) this.size += known.size;
      return known;
    }

    const container = known?.container ?? containerOf(value);
    const content = container.contentOf(value as never);
    const isSame = known && (container !== OPAQUE || known.content[0] === content[0]);
    if (isSame && content.length === known.content.length && this.trusts(known, content, isImmutable)) return known;

    const isFree = before?.container === container && before.uses <= 1 && before.comparedIn !== this.round;
    let tracked: Tracked;
    if (isSame) tracked = known;
    else if (isFree && container !== OPAQUE) tracked = this.handOver(before, value);
    else tracked = this.add(value, container);
    tracked.comparedIn = this.round;
    this.compare(tracked, content, isImmutable);
    return tracked;
  }

  private add(value: object, container: Container): Tracked {
    const tracked = new Tracked(this.objects.length, container, value);
    this.objects.push(tracked);
    this.byValue.set(value, tracked);
    if (this.change) this.change[1] += container.letter;
    return tracked;
  }

  private handOver(tracked: Tracked, value: object): Tracked {
    this.byValue.delete(tracked.value);
    this.byValue.set(value, tracked);
    tracked.value = value;
    return tracked;
  }

  private compare(tracked: Tracked, content: readonly unknown[], isImmutable: boolean): void {
    const storedLength = tracked.content.length;
    // An array that grows from nothing takes room for seventeen.
    if (storedLength === 0) tracked.content = new Array(content.length);
    const { number, container, content: stored } = tracked;
    let size = 0;
    const isTrusted = this.trusts(tracked, content, isImmutable);
    let edit: Edit | undefined = storedLength === content.length ? undefined : [number, content.length];

    for (let place = 0; place < content.length && this.room >= 0; place++) {
      const was = stored[place];
      let part = content[place];
      if (typeof part === 'object' && part !== null) {
        if (isTrusted && was instanceof Tracked && was.value === part) continue;
        const isField = container === RECORD && this.immutableFields.has(content[place - 1] as string);
        part = this.follow(part, was, isImmutable || isField);
      }
      const length = typeof part === 'string' ? part.length + 3 : 4;
      size += length;
      if (place < storedLength && Object.is(part, was)) continue;

      stored[place] = part;
      if (part instanceof Tracked) part.uses++;
      if (!this.change) continue;
      this.room -= length;
      edit ??= [number, content.length];
      edit.push(place, write(part));
    }
    if (storedLength > content.length) stored.length = content.length;
    if (edit) this.change?.push(edit);
    tracked.size = size;
    if (this.isThorough) this.size += size;
  }

  private trusts({ container }: Tracked, content: readonly unknown[], isImmutable: boolean): boolean {
    return !this.isThorough && isImmutable && container === LIST && content.length > LONG_LIST;
  }
}

/** Most objects are records of single values that have not changed. This finds so without making anything. */
function holdsOnly(record: object, content: readonly unknown[]): boolean {
  let place = 0;
  for (const name in record)
    if (name !== content[place++] || !Object.is((record as Record<string, unknown>)[name], content[place++]))
      return false;
  return place === content.length;
}

function write(part: unknown): Written {
  if (part instanceof Tracked) return [part.number];
  const isJson =
    part === null ||
    typeof part === 'string' ||
    typeof part === 'boolean' ||
    (Number.isFinite(part) && !Object.is(part, -0));
  return isJson ? (part as Written) : { text: encodeValue(part) };
}
