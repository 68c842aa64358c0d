/** Hands out names that are not in use yet, for activities, operations, fields and constants alike. */
export class TakenNames {
  private readonly taken: Set<string>;

  constructor(names: Iterable<string>) {
    this.taken = new Set(names);
  }

  /** The name itself if it is free, and otherwise the first free one with a number after it. */
  claim(wanted: string, separator = ' '): string {
    const stem = wanted.replace(/ \d+$/, '');
    let name = wanted;
    for (let count = 2; this.taken.has(name); count++) name = `${stem}${separator}${count}`;
    this.taken.add(name);
    return name;
  }
}
