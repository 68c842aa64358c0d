/** Each bin is this much wider than the one before, so a percentile is right to within 5%. */
const GROWTH = 1.1;
const SHORTEST = 0.1;

export function binOf(milliseconds: number): number {
  return Math.max(0, Math.round(Math.log(milliseconds / SHORTEST) / Math.log(GROWTH)));
}

export interface Percentiles {
  readonly p50: number | null;
  readonly p95: number | null;
  readonly p99: number | null;
}

/** In milliseconds, from the number of calls in each bin. */
export function percentilesOf(histogram: ReadonlyMap<number, number>): Percentiles {
  const bins = [...histogram].sort(([a], [b]) => a - b);
  const total = bins.reduce((sum, [, count]) => sum + count, 0);

  const percentile = (share: number): number | null => {
    let seen = 0;
    for (const [bin, count] of bins) {
      seen += count;
      if (total > 0 && seen >= total * share) return Number((SHORTEST * GROWTH ** bin).toPrecision(3));
    }
    return null;
  };
  return { p50: percentile(0.5), p95: percentile(0.95), p99: percentile(0.99) };
}
