import { hash } from 'node:crypto';

export type Chance = ReturnType<typeof chanceOf>;

/** Choices that depend only on the seed and on who makes them, however the processes interleave. */
export function chanceOf(seed: number, chooser: string) {
  let drawn = 0;
  const below = (limit: number) => hash('md5', `${seed} ${chooser} ${drawn++}`, 'buffer').readUInt32BE() % limit;
  const shuffled = <Item>(items: readonly Item[]) => {
    const rest = [...items];
    return items.map(() => rest.splice(below(rest.length), 1)[0]);
  };
  return { below, shuffled };
}
