import { groupBy } from '../../../lib/db/grouping.ts';
import type { Evidence } from './evidence.ts';

export const LIMITS = { bank: { perSecond: 20 }, printer: { concurrency: 3 } };
export const [CHARGES, PRINTS] = [12, 4];

/** An attempt notes its time a moment after its permit, and the machine is overloaded. */
const SECOND = 950;

export function* everyOccurrenceOnce({ billings, occurrences }: Evidence) {
  const byTime = groupBy(billings, ({ variables }) => variables.dueAt);
  for (let time = occurrences.first; time < occurrences.next; time += 1000) {
    const found = (byTime.get(time) ?? []).map(({ id }) => id);
    const recorded = occurrences.runs.filter(({ dueAt }) => dueAt === time).map(({ instanceId }) => instanceId);
    if (found.length !== 1 || String(found) !== String(recorded))
      yield `The occurrence at ${time} has started [${found}], and is on record with [${recorded}]`;
  }
  for (const { id, status } of billings) if (status !== 'completed') yield `${id} is ${status}`;
}

/** A host that is frozen between a permit and its note cannot say when the attempt began or ended. */
export function* noLimitExceeded({ attempts, faults }: Evidence) {
  const freezes = faults.filter((fault) => fault.freezes);
  const wasFrozen = ({ pid, began, ended = began }) =>
    freezes.some((freeze) => freeze.pid === pid && freeze.from <= ended && began <= freeze.to + 50);
  const byLimit = groupBy(
    attempts.filter((attempt) => !wasFrozen(attempt)).sort((a, b) => a.began - b.began),
    ({ limit }) => limit,
  );

  const charges = byLimit.get('bank');
  for (const [index, { began }] of charges.entries()) {
    if (charges[index + LIMITS.bank.perSecond]?.began < began + SECOND) yield `Too many charges began from ${began} on`;
  }
  let running = [];
  for (const print of byLimit.get('printer')) {
    running = [...running.filter(({ ended }) => ended > print.began), print];
    if (running.length > LIMITS.printer.concurrency) yield `${running.length} prints ran at ${print.began}`;
  }
}

export function* everyLedgerRowOnce({ instances, billings, ledger }: Evidence) {
  const rows = groupBy(ledger, ({ instance }) => instance);
  for (const [own, expected] of [
    [instances, 'closed,opened'],
    [billings, 'billed'],
  ]) {
    for (const { id } of own) {
      const entries = (rows.get(id) ?? []).map(({ entry }) => entry).sort();
      if (String(entries) !== expected) yield `${id} has the rows [${entries}]`;
      rows.delete(id);
    }
  }
  for (const id of rows.keys()) yield `${id} has rows, and is no instance`;
}
