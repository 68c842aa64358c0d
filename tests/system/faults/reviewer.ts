import { setTimeout as sleep } from 'node:timers/promises';
import type { Chance } from './chance.ts';
import { DEPUTY, PEOPLE } from './review-rules.ts';
import type { Rig } from './rig.ts';

const CHANGES = ['nothing', 'skip', 'move', 'migrate', 'reassign'] as const;
const GIVE_UP_AFTER = 120_000;

export interface ReviewLedger {
  name: string;
  id?: string;
  change: (typeof CHANGES)[number];
  /** The people who were told that their answer was saved. */
  acknowledged: string[];
}

export function planReview(name: string, chance: Chance): ReviewLedger {
  return { name, change: CHANGES[chance.below(CHANGES.length)], acknowledged: [] };
}

/**
 * Acts as an operator and as the task's people: it looks at the console, and does what is still to do. If that never
 * ends, it gives up and leaves the finding to the checker.
 */
export async function carryOutReview({ admin }: Rig, { id, change, acknowledged }: ReviewLedger) {
  const command = (name: string, input = {}) =>
    admin('POST', `/instances/${id}/${name}`, { reason: 'A trial', ...input });

  const handleTask = async () => {
    const [task] = (await admin('GET', `/tasks?instance=${id}`)).body.items;
    if (!task) return;
    if (change === 'reassign') await admin('POST', `/tasks/${task.id}/reassign`, { users: [DEPUTY] });
    // All three answer at the same moment, whether or not the task is theirs.
    const answer = async (person: string) => {
      const { status } = await admin('POST', `/tasks/${task.id}/answer`, { answer: {}, as: person });
      if (status === 200) acknowledged.push(person);
    };
    await Promise.all([...PEOPLE, DEPUTY].map(answer));
  };

  for (const deadline = performance.now() + GIVE_UP_AFTER; performance.now() < deadline; await sleep(200)) {
    const shown = await admin('GET', `/instances/${id}`);
    // A review that has been lost is for the checker to report.
    if (shown.status === 404) return;
    const { status, version, variables } = shown.body;
    if (status === 'completed') return;
    if (status === 'active') continue;

    const isIdle = status === 'idle';
    if (change === 'skip' && variables.log.length === 0)
      await command('skip', { activity: 'Score', variables: { log: ['skipped'] } });
    else if (change === 'move' && variables.log.length === 1)
      await (isIdle ? command('suspend') : command('move', { to: 'Score' }));
    else if (change === 'migrate' && version === 1) await command('migrate', { version: 2 });
    else await handleTask();
  }
}
