export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}

/** Of seven runs, after two that warm up. */
export async function median(work: () => Promise<unknown>): Promise<number> {
  const runs: number[] = [];
  for (let run = 0; run < 9; run++) runs.push(await milliseconds(work));
  return percentile(runs.slice(2), 0.5);
}

/** Runs the task for each number below `count`, so many at a time, and no longer than `seconds`. Resolves to how many ran. */
export async function times(
  count: number,
  width: number,
  task: (index: number, lane: number) => Promise<unknown>,
  seconds: number = Number.POSITIVE_INFINITY,
): Promise<number> {
  const deadline = performance.now() + seconds * 1000;
  let next = 0;
  const work = async (_: unknown, lane: number): Promise<void> => {
    while (next < count && performance.now() < deadline) await task(next++, lane);
  };
  await Promise.all(Array.from({ length: width }, work));
  return next;
}

export async function perSecond(
  seconds: number,
  width: number,
  task: (index: number) => Promise<unknown>,
): Promise<number> {
  const began = performance.now();
  const count = await times(Number.POSITIVE_INFINITY, width, task, seconds);
  return count / ((performance.now() - began) / 1000);
}

/** Whole from 10 up, and with two digits below. */
export function figure(value: number): string {
  return value.toLocaleString('en', value < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });
}

export function printTable(headings: readonly string[], rows: readonly (readonly unknown[])[]): void {
  for (const row of [headings, headings.map(() => '---'), ...rows]) console.log(`| ${row.join(' | ')} |`);
  console.log();
}
