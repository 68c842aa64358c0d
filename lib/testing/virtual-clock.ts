import type { Clock } from '../host/clock.ts';

interface Alarm {
  readonly time: number;
  readonly callback: () => void;
}

/** A clock that moves only when it is told to. */
export class VirtualClock implements Clock {
  private time: number;
  private readonly alarms = new Set<Alarm>();

  constructor(start: Date = new Date()) {
    this.time = start.getTime();
  }

  get nextAlarm(): number {
    return [...this.alarms].reduce((earliest, { time }) => Math.min(earliest, time), Number.POSITIVE_INFINITY);
  }

  now(): number {
    return this.time;
  }

  at(time: number, callback: () => void): () => void {
    const alarm = { time, callback };
    this.alarms.add(alarm);
    return () => this.alarms.delete(alarm);
  }

  /** Rings the alarms that are due by then, earliest first. Returns whether there were any. */
  moveTo(time: number): boolean {
    this.time = Math.max(this.time, time);
    const due = [...this.alarms].filter((alarm) => alarm.time <= this.time).sort((a, b) => a.time - b.time);
    for (const alarm of due) if (this.alarms.delete(alarm)) alarm.callback();
    return due.length > 0;
  }
}
