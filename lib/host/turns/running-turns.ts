export interface Indexed {
  indexAmongRunning: number | undefined;
}

/**
 * A set whose members come and go thousands of times a second. A `Set` would do, but V8 chains its
 * outgrown tables together, so that those who have left survive every minor garbage collection.
 */
export class RunningTurns<Item extends Indexed> implements Iterable<Item> {
  private readonly members: Item[] = [];

  get size(): number {
    return this.members.length;
  }

  add(member: Item): void {
    member.indexAmongRunning ??= this.members.push(member) - 1;
  }

  delete(member: Item): void {
    const place = member.indexAmongRunning;
    const last = place === undefined ? undefined : this.members.pop();
    if (place === undefined || !last) return;
    if (last !== member) this.members[place] = last;
    last.indexAmongRunning = place;
    member.indexAmongRunning = undefined;
  }

  find(matches: (member: Item) => boolean): Item | undefined {
    return this.members.find(matches);
  }

  /** Over those who are members now, whoever leaves meanwhile. */
  [Symbol.iterator](): Iterator<Item> {
    return this.members.slice().values();
  }
}
