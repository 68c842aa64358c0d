import { describe, expect, onTestFinished, test } from 'vitest';
import { check } from './faults/checker.ts';
import { FAULTS, LOST_ANSWER } from './faults/faults.ts';
import { runFaults } from './faults/harness.ts';
import { startRig } from './faults/rig.ts';

async function run(plan) {
  const rig = await startRig();
  onTestFinished(() => rig.stop());
  return (await runFaults(rig, { seed: 1, ...plan })).evidence;
}

describe('the short fault run', () => {
  let evidence: Awaited<ReturnType<typeof run>>;

  test('meets every kind of fault, and loses, doubles and strands nothing', async () => {
    const kinds = FAULTS.map((fault) => ({ ...fault, cards: 1 }));
    evidence = await run({ kinds, faults: kinds.length, calls: 10_000 });

    expect(new Set(evidence.faults.map(({ name }) => name)).size).toBe(FAULTS.length);
    expect(check(evidence)).toEqual({});
    expect(new Set(evidence.parts.map(({ status }) => status))).toEqual(
      new Set(['completed', 'cancelled', 'terminated']),
    );
    expect(new Set(evidence.storedTrips.map(({ status }) => status))).toEqual(new Set(['completed', 'cancelled']));
  });

  test.for([
    ['a lost message', 'everyMessageOnce', ({ instances }) => instances[0].variables.items.pop()],
    ['a doubled message', 'everyMessageOnce', ({ instances }) => instances[0].variables.items.push('yes')],
    ['a doubled start', 'everyMessageOnce', ({ instances }) => instances.push({ ...instances[0], id: 'twin' })],
    [
      'a saved step run again',
      'noSavedStepAgain',
      ({ runs }) => runs.push({ ...runs.find(isFirst), pid: 0, at: Date.now() }),
    ],
    ['a save that was undone', 'noSavedStepAgain', ({ runs }) => runs[0].saw.push('Reserve forgotten')],
    ['a claim left behind', 'noneStranded', ({ instances }) => Object.assign(instances[0], { claim: 'stray' })],
    ['a timer fired twice', 'everyTimerOnce', ({ instances }) => instances[0].variables.firedAt.push(Date.now())],
    ['a timer fired early', 'everyTimerOnce', ({ instances }) => instances[0].variables.firedAt.fill(0)],
    ['a lost early message', 'everyInboxAddsUp', ({ storedDeals }) => storedDeals.find(isDone).variables.papers.pop()],
    [
      'a doubled send',
      'everyInboxAddsUp',
      ({ storedDeals }) => storedDeals.find(isDone).variables.progress.push('part 0'),
    ],
    ['a stranded message', 'everyInboxAddsUp', ({ storedDeals }) => storedDeals[0].inbox.push({ isSetAside: false })],
    ['an orphan', 'noOrphan', ({ parts }) => Object.assign(parts[0], { status: 'idle' })],
    ['a child started twice', 'noOrphan', ({ parts }) => parts.push({ ...parts[0], id: 'twin' })],
    ['a repair made twice', 'everyReviewOnce', ({ storedReviews }) => storedReviews[0].variables.log.unshift('scored')],
    ['two answers that both counted', 'everyReviewOnce', ({ reviews }) => reviews[0].acknowledged.push('lead', 'head')],
    ['a task left open', 'everyReviewOnce', ({ tasks }) => Object.assign(tasks[0], { isOpen: true })],
    [
      'a booking confirmed in a cancelled trip',
      'everyBookingSettled',
      ({ bookings }) => Object.assign(bookings.find(isRelease), { deed: 'confirm' }),
    ],
    [
      'a cancel that was ignored',
      'everyBookingSettled',
      ({ trips }) => trips.map((trip) => Object.assign(trip, { cancelledAt: 1 })),
    ],
    ['a missed occurrence', 'everyOccurrenceOnce', ({ billings }) => billings.shift()],
    ['a doubled occurrence', 'everyOccurrenceOnce', ({ billings }) => billings.push({ ...billings[0], id: 'twin' })],
    [
      'a rate exceeded',
      'noLimitExceeded',
      ({ attempts }) => attempts.push(...attempts.filter(({ limit }) => limit === 'bank')),
    ],
    [
      'a concurrency exceeded',
      'noLimitExceeded',
      ({ attempts }) => attempts.push(...attempts.filter(({ ended }) => ended)),
    ],
    ['a lost ledger row', 'everyLedgerRowOnce', ({ ledger }) => ledger.pop()],
    ['a doubled ledger row', 'everyLedgerRowOnce', ({ ledger }) => ledger.push(ledger[0])],
    [
      'a row of a call that failed',
      'everyLedgerRowOnce',
      ({ ledger }) => ledger.push({ instance: 'none', entry: 'opened' }),
    ],
    ['a row missing from the list', 'consoleAgrees', ({ listed }) => listed.pop()],
    ['a call counted twice', 'consoleAgrees', ({ dashboard }) => dashboard.calls.completed++],
  ])('would show %s', ([, rule, tamper]) => {
    const tampered = structuredClone(evidence);
    tamper(tampered);
    expect(check(tampered)).toHaveProperty(rule);
  });

  const isDone = ({ status }) => status === 'completed';
  const isRelease = ({ deed }) => deed === 'release';
  const isFirst = ({ step }) => step === 'Reserve';
});

describe('with a promise broken on purpose, the checker fails', () => {
  test('on a failover to a standby that commits did not wait for', async () => {
    const asynchronousFailover = {
      name: 'asynchronous failover',
      cards: 1,
      async strike({ cluster }) {
        const count = async () => (await cluster.query('select count(*)::int from perdure.instances'))[0].count;
        await cluster.query("alter system set synchronous_standby_names = ''");
        await cluster.query('select pg_reload_conf()');
        await cluster.standby.stop('SIGINT');
        await expect.poll(count).toBeGreaterThan((await count()) + 100);
        await cluster.failOver();
        await cluster.addStandby();
      },
    };
    const { everyMessageOnce } = check(await run({ kinds: [asynchronousFailover], faults: 1, calls: 0 }));
    expect(everyMessageOnce).toContainEqual(expect.stringMatching(/was acknowledged as .*, and is stored as \[\]/));
  });

  test('on callers who send again without an Idempotency-Key', async () => {
    const { everyMessageOnce } = check(await run({ kinds: [LOST_ANSWER], faults: 10, calls: 0, sendsKeys: false }));
    expect(everyMessageOnce).toContainEqual(expect.stringMatching(/(item \d),\1,.* were acknowledged/));
  });
});
