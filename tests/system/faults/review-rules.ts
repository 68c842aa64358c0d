import { isDeepStrictEqual as same } from 'node:util';
import { groupBy } from '../../../lib/db/grouping.ts';
import type { Evidence } from './evidence.ts';

export const PEOPLE = ['lead', 'head'];
export const DEPUTY = 'deputy';

/** Each repair took effect once, and so did one answer: that which was acknowledged, if any was. */
export function* everyReviewOnce({ reviews, storedReviews, tasks }: Evidence) {
  const byName = groupBy(storedReviews, ({ variables }) => variables.name);
  const tasksByInstance = groupBy(tasks, ({ instanceId }) => instanceId);
  for (const { name, change, acknowledged } of reviews) {
    const [review, twin] = byName.get(name) ?? [];
    if (review?.status !== 'completed' || twin) {
      yield `${name} is ${review?.status}, and is stored ${byName.get(name)?.length ?? 0} times`;
      continue;
    }

    const own = tasksByInstance.get(review.id) ?? [];
    const answerers = own.flatMap(({ answeredBy }) => answeredBy ?? []);
    const [by] = answerers;
    const isEntitled = (change === 'reassign' ? [DEPUTY] : PEOPLE).includes(by);
    if (answerers.length !== 1 || !isEntitled || acknowledged.some((person) => person !== by))
      yield `${name} was answered by [${answerers}], and [${acknowledged}] were told so`;
    if (own.some(({ isOpen }) => isOpen)) yield `${name} has left a task open`;

    const before = { skip: ['skipped'], move: ['scored', 'scored'], migrate: ['scored', 'migrated'] }[change];
    if (!same(review.variables.log, [...(before ?? ['scored']), `approved by ${by}`, 'paid']))
      yield `${name}, after a ${change}, has the log [${review.variables.log}]`;
  }
}
