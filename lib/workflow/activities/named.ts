import type { Activity } from '../activity.ts';

/** Gives an activity the name that operators see, and that instances find it by in a later version. */
export function named(name: string, activity: Activity): Activity {
  return { ...activity, name };
}
