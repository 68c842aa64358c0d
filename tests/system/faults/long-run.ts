// npm run faults -- [--seed 1] [--faults 200] [--calls 500000] [--encrypted]
import { parseArgs } from 'node:util';
import { groupBy } from '../../../lib/db/grouping.ts';
import { check } from './checker.ts';
import { WATCHED_KILL } from './faults.ts';
import { runFaults } from './harness.ts';
import { startRig } from './rig.ts';

const defaults = { seed: 1, faults: 200, calls: 500_000, callers: 256 };
const { values } = parseArgs({
  options: {
    ...Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: 'string' }])),
    encrypted: { type: 'boolean' },
  },
});
const plan = Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, Number(values[name] ?? value)]));

const rig = await startRig({ isEncrypted: values.encrypted });
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => rig.stop().then(() => process.exit(130)));
console.log(`The farm's logs are in ${rig.folder}. They stay if the run fails.`);

let hasPassed = false;
try {
  const { clients, evidence } = await runFaults(rig, { ...plan, onFault: console.log });
  const { faults, runs, instances } = evidence;
  const steps = [...groupBy(runs, ({ key }) => key).values()].map((own) => own.sort((a, b) => a.at - b.at));
  const repeated = steps.filter((own) => own.length > 1);

  // From a host's death until a step that it was running begins elsewhere.
  const takeovers = faults
    .filter(({ name }) => name === WATCHED_KILL.name)
    .flatMap(({ pid, from }) =>
      repeated
        .filter(([first, second]) => first.pid === pid && second.at > from)
        .map(([{ step }, { at }]) => ({
          ms: at - from,
          step,
          meanwhile: faults
            .filter((later) => later.from > from && later.from < at)
            .map(({ name }) => name)
            .join(', '),
        })),
    )
    .sort((a, b) => a.ms - b.ms);

  console.table(Object.fromEntries([...groupBy(faults, ({ name }) => name)].map(([name, own]) => [name, own.length])));
  console.table({
    seed: plan.seed,
    seconds: Math.round(process.uptime()),
    faults: faults.length,
    calls: clients.calls,
    'calls sent again': clients.repeats,
    instances: instances.length,
    'deals, each with a crossing send': evidence.storedDeals.length,
    'deals cancelled or terminated': evidence.storedDeals.filter(({ status }) => status !== 'completed').length,
    children: evidence.parts.length,
    'reviews, each with rival answers': evidence.reviews.length,
    'reviews skipped, moved, migrated or reassigned': evidence.reviews.filter(({ change }) => change !== 'nothing')
      .length,
    'trips, each raced by a cancel': evidence.storedTrips.length,
    'trips cancelled': evidence.storedTrips.filter(({ status }) => status === 'cancelled').length,
    occurrences: evidence.billings.length,
    'attempts under a limit': evidence.attempts.length,
    'ledger rows': evidence.ledger.length,
    'suspends raced': clients.suspends,
    steps: steps.length,
    'unsaved steps run again': repeated.length,
    'takeovers timed': takeovers.length,
    'median takeover, ms': takeovers[takeovers.length >> 1]?.ms,
    'longest takeover, ms': takeovers.at(-1)?.ms,
    'longest with no other fault meanwhile, ms': takeovers.findLast(({ meanwhile }) => !meanwhile)?.ms,
  });
  console.log('The longest takeovers, and the faults that struck meanwhile:');
  console.table(takeovers.slice(-5));

  const breaches = Object.entries(check(evidence));
  for (const [rule, found] of breaches) console.log(`${rule}: ${found.length} breaches, such as`, found.slice(0, 10));
  hasPassed = breaches.length === 0;
  if (hasPassed) console.log('Nothing was lost, doubled or stranded, and the console agrees.');
} finally {
  await rig.stop({ keepsFiles: !hasPassed });
}
process.exit(hasPassed ? 0 : 1);
