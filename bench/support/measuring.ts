export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Of seven runs, after two that warm up. */
export async function median(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < 9; run++) times.push(await milliseconds(work));
  return times.slice(2).sort((a, b) => a - b)[3] ?? Number.NaN;
}

export async function times(count: number, width: number, task: (index: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const work = async (): Promise<void> => {
    while (next < count) await task(next++);
  };
  await Promise.all(Array.from({ length: width }, work));
}

export function printTable(headings: readonly string[], rows: readonly (readonly unknown[])[]): void {
  for (const row of [headings, headings.map(() => '---'), ...rows]) console.log(`| ${row.join(' | ')} |`);
}
