import type { InstanceDetail } from '@/lib/admin/instances/detail';
import type { ActivityFigures } from '@/lib/admin/monitoring/activities';
import { counted, formatCount, formatLength } from '../ui/format';
import type { Mark } from './diagram';
import type { Box } from './flow';
import type { Drawing } from './layout';

/** An instance's place, and the path that its records show. */
export function marksOfInstance(
  { boxes }: Drawing,
  instance: InstanceDetail,
  completed: ReadonlySet<string>,
): Record<string, Mark> {
  const stateOf = (activity: string): Mark['state'] => {
    if (instance.faults.some((fault) => fault.activity === activity)) return 'failed';
    if (instance.activities.includes(activity)) return 'here';
    return completed.has(activity) || instance.underWay.includes(activity) ? 'passed' : undefined;
  };
  const markOf = ({ activities, closes = '' }: Box): Mark => ({
    state: completed.has(closes) ? 'passed' : activities.map(stateOf).find((state) => state !== undefined),
  });
  return Object.fromEntries(boxes.map((box) => [box.id, markOf(box)]));
}

export function marksOfService(
  { boxes }: Drawing,
  figures: Readonly<Record<string, ActivityFigures>>,
  instancesAt: (activity: string) => string,
): Record<string, Mark> {
  const marks = boxes.flatMap(({ id, activities }): [string, Mark][] => {
    const [name] = activities;
    if (name === undefined) return [];
    const { standing = 0, completed = 0, meanDuration = null } = figures[name] ?? {};
    const faults = activities.reduce((sum, activity) => sum + (figures[activity]?.faults ?? 0), 0);
    const notes = [
      completed > 0 && `${formatCount(completed)} ×`,
      meanDuration !== null && formatLength(meanDuration),
      faults > 0 && `· ${counted(faults, 'fault')}`,
    ];
    return [
      [
        id,
        {
          href: instancesAt(name),
          note: notes.filter(Boolean).join(' ') || undefined,
          count: standing > 0 ? formatCount(standing) : '',
          state: faults > 0 ? 'failed' : standing > 0 ? 'here' : undefined,
        },
      ],
    ];
  });
  return Object.fromEntries(marks);
}
