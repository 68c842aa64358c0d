import { DAY, HOUR, MINUTE } from './rollups.ts';

/** Whole buckets of one length, so that a figure and the rows behind it cover the same time. */
export interface Period {
  readonly from: number;
  /** Not included. */
  readonly to: number;
  readonly grain: number;
}

/** Widens a span of time to whole buckets: the finest of which it has no more than about two hundred. */
export function periodOver(from: number, to: number): Period {
  const grain = to - from <= 3 * HOUR + MINUTE ? MINUTE : to - from <= 7 * DAY + HOUR ? HOUR : DAY;
  return { from: Math.floor(from / grain) * grain, to: Math.ceil(to / grain) * grain, grain };
}

/** The period with exactly these ends, if any length of bucket has them. */
export function exactPeriod(from: number, to: number): Period | undefined {
  const grain = [DAY, HOUR, MINUTE].find((length) => from % length === 0 && to % length === 0);
  return grain === undefined ? undefined : { from, to, grain };
}
