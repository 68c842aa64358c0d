import { isDeepStrictEqual as same } from 'node:util';
import { groupBy } from '../../../lib/db/grouping.ts';
import { everyLedgerRowOnce, everyOccurrenceOnce, noLimitExceeded } from './billing-rules.ts';
import { everyInboxAddsUp, noOrphan } from './deal-rules.ts';
import type { Evidence } from './evidence.ts';
import { everyReviewOnce } from './review-rules.ts';
import { everyBookingSettled } from './trip-rules.ts';

const STEPS = ['Reserve', 'Check', 'Price', 'Ship', 'Bill'];
/** How long after a freeze a host may still be catching up. */
const CATCHING_UP = 2000;

const isAcknowledged = ({ status }) => status === 200 || status === 202;

function* everyMessageOnce({ orders, instances }: Evidence) {
  const byName = groupBy(instances, ({ variables }) => variables.name);
  for (const { name, id, messages } of orders) {
    const found = byName.get(name) ?? [];
    if (found.length !== 1 || found[0].id !== id) {
      yield `${name} was acknowledged as ${id}, and is stored as [${found.map((instance) => instance.id)}]`;
      continue;
    }

    const { items } = found[0].variables;
    const acknowledged = [...new Set(messages.filter(isAcknowledged).map(({ item }) => item))];
    if (!same(items, acknowledged)) yield `${name} has [${items}], but [${acknowledged}] were acknowledged`;

    for (const { operation, item, status, position, whileSuspended } of messages) {
      // Only a Decide can come too late, when its rival has won.
      const isRivalled = operation === 'Decide' && acknowledged.at(-1) !== item;
      const fitting = whileSuspended ? [423, 410] : isRivalled ? [409, 410] : operation === 'Note' ? [202] : [200];
      if (!fitting.includes(status)) yield `${name}: ${operation} ${item} was answered with ${status}`;
      if (position !== undefined && items[position] !== item) yield `${name}: ${item} is not at ${position}`;
    }
  }
}

function* noSavedStepAgain({ instances, runs, faults }: Evidence) {
  const byInstance = groupBy(runs, ({ instanceId }) => instanceId);
  const wasFrozen = ({ pid, at }) =>
    faults.some((fault) => fault.freezes && fault.pid === pid && fault.from <= at && at <= fault.to + CATCHING_UP);

  for (const { id, status, variables } of instances) {
    const own = byInstance.get(id) ?? [];
    const saved = variables.trail.map((mark) => own.find((run) => run.mark === mark)?.step);
    if (!same(saved, status === 'completed' ? STEPS : STEPS.slice(0, saved.length))) yield `${id} has saved [${saved}]`;

    for (const run of own) {
      const index = STEPS.indexOf(run.step);
      if (!same(run.saw, variables.trail.slice(0, index))) yield `${id}: ${run.mark} saw [${run.saw}], since undone`;
      if (own.some(({ step, key }) => (step === run.step) !== (key === run.key)))
        yield `${id}: ${run.mark} has a wrong key`;
      // A later step begins only after this one's save.
      if (own.some(({ step, at }) => STEPS.indexOf(step) > index && at < run.at) && !wasFrozen(run))
        yield `${id}: ${run.mark} began after the step was saved`;
    }
  }
}

function* noneStranded({ instances }: Evidence) {
  for (const { id, status, claim } of instances) {
    if (status !== 'completed' || claim) yield `${id} is ${status}${claim ? ', and claimed' : ''}`;
  }
}

function* everyTimerOnce({ instances }: Evidence) {
  for (const { id, variables } of instances) {
    const { decidedAt, pause, firedAt } = variables;
    if (firedAt.length !== 1 || firedAt[0] < decidedAt + pause)
      yield `${id} was due at ${decidedAt + pause}, and fired at [${firedAt}]`;
  }
}

function* consoleAgrees({ instances, listed, total, details, dashboard }: Evidence) {
  const stored = new Map(instances.map((instance) => [instance.id, instance]));
  for (const { id, status, name } of listed) {
    if (stored.get(id)?.status !== status || stored.get(id).variables.name !== name) yield `The list is wrong on ${id}`;
  }
  for (const { id, status, variables } of details) {
    if (stored.get(id).status !== status || !same(stored.get(id).variables, variables))
      yield `The detail is wrong on ${id}`;
  }

  const count = (wanted) => instances.filter(({ status }) => status === wanted).length;
  const effects = instances.reduce((sum, { variables }) => sum + 1 + variables.items.length, 0);
  const figures = {
    rows: [listed.length, instances.length],
    'distinct rows': [new Set(listed.map(({ id }) => id)).size, instances.length],
    total: [total, instances.length],
    active: [dashboard.persisted.active, count('active')],
    idle: [dashboard.persisted.idle, count('idle')],
    suspended: [dashboard.persisted.suspended, count('suspended')],
    activations: [dashboard.instances.activations, instances.length],
    completions: [dashboard.instances.completions, count('completed')],
    'completed calls': [dashboard.calls.completed, effects],
  };
  for (const [name, [shown, real]] of Object.entries(figures)) {
    if (shown !== real) yield `${name}: the console shows ${shown}, and there are ${real}`;
  }
}

const RULES = {
  everyMessageOnce,
  noSavedStepAgain,
  noneStranded,
  everyTimerOnce,
  everyInboxAddsUp,
  noOrphan,
  everyReviewOnce,
  everyBookingSettled,
  everyOccurrenceOnce,
  noLimitExceeded,
  everyLedgerRowOnce,
  consoleAgrees,
};

/** The breaches, by rule. A rule that held is left out. */
export function check(evidence: Evidence): Partial<Record<keyof typeof RULES, string[]>> {
  const findings = Object.entries(RULES).map(([name, rule]) => [name, [...rule(evidence)]]);
  return Object.fromEntries(findings.filter(([, breaches]) => breaches.length > 0));
}
