import type { RepairResult } from '../../persistence/contract/host-requests.ts';
import { api } from './api.ts';
import { follow } from './bulk.ts';
import { confirm, type Flags } from './flags.ts';
import { idsIn } from './ids.ts';
import { readInput, textOf, valuesOf } from './input.ts';
import { facts, show } from './output.ts';

/** Commands or repairs the instances that are named, or that the flags' filter matches. */
export async function commandInstances(command: string, given: string[], flags: Flags): Promise<void> {
  const { json: _json, yes: _yes, dryRun, reason, perSecond, to, at, set, ...filterFlags } = flags;
  const repairs: Record<string, object> = {
    migrate: { version: to },
    skip: { activity: at, variables: valuesOf((set as string[] | undefined) ?? []) },
    move: { to },
  };
  const repair = repairs[command];
  const ids = [...new Set(idsIn(given.includes('-') ? textOf(await readInput('-')) : given.join('\n')))];
  const isFiltered = Object.keys(filterFlags).length > 0;
  if (given.length === 0 && !isFiltered)
    throw new Error(
      'Name the instances: by id, with - from standard input, or by a filter. For all, use --scope farm.',
    );
  const isHarmless = given.length > 0 && (command === 'suspend' || command === 'resume');
  const confirming = { ...flags, yes: flags.yes || isHarmless };

  if (ids.length === 1 && !isFiltered) {
    const { id, revision } = await api<'getInstance'>(`GET /instances/${ids[0]}`);
    if (!repair) return commandOne(command, id, confirming);
    // Whoever is asked agrees to the plan of a skip or a move, which holds only while the instance stays as it is.
    const showsPlan = !flags.yes && command !== 'migrate';
    return repairOne(command, id, showsPlan ? { ...repair, revision } : repair, flags);
  }

  const filter = { ...filterFlags, ids: given.length > 0 ? ids : undefined };
  // The dry run of a repair tries each instance. That of a command only counts them.
  const isTrial = dryRun && repair !== undefined;
  const { matched, preview } = await api<'previewBulk'>('POST /bulk/preview', { filter, hold: !dryRun || isTrial });
  if (!isFiltered && matched < ids.length) {
    console.error(`${ids.length - matched} of the ${ids.length} ids name no instance in your scope.`);
    process.exitCode = 1;
  }
  if (
    !isTrial &&
    !(await confirm(`${command} ${matched} instances`, { ...confirming, yes: confirming.yes || matched === 0 }))
  )
    return;

  const started = await api<'startBulk'>('POST /bulk', {
    command,
    preview,
    reason,
    perSecond,
    ...repair,
    dryRun: isTrial,
  });
  // Of those that were named, each was meant. A filter is expected to take in some that the command does not apply to.
  if ((await follow(started.id, flags)).skipped > 0 && given.length > 0) process.exitCode = 1;
}

async function commandOne(command: string, id: string, flags: Flags): Promise<void> {
  if (!(await confirm(`${command} 1 instance`, flags))) return;
  const outcome = await api<'commandInstance'>(`POST /instances/${id}/${command}`, { reason: flags.reason });
  show(outcome, flags, () => outcome.unchanged ?? (outcome.status ? sayStatus(command, outcome.status) : 'Done.'));
}

/** A suspend waits for the running step, and a cancel for a host. */
function sayStatus(command: string, status: string): string {
  const isPending = status === 'active' && (command === 'suspend' || command === 'cancel');
  return isPending ? `The ${command} is under way.` : `It is now ${status}.`;
}

async function repairOne(command: string, id: string, repair: object, flags: Flags): Promise<void> {
  const send = (dryRun: boolean): Promise<RepairResult> =>
    api<'moveInstance'>(`POST /instances/${id}/${command}`, { ...repair, dryRun, reason: flags.reason });
  const trial = await send(true);
  if (trial.obstacles.length > 0) throw new Error(`Cannot ${command} the instance. ${trial.obstacles.join(' ')}`);
  if (flags.json && flags.dryRun) return show(trial, flags, () => '');

  const { runs, cancels, cleansUp, runsAgain, passesOver } = trial;
  const plan = facts({
    'Runs that it skips': runs,
    Cancels: cancels,
    'Cleans up': cleansUp,
    'Runs again': runsAgain,
    'Passes over': passesOver,
  });
  if (plan && !flags.json) console.log(plan);
  if (await confirm(`${command} 1 instance`, flags)) show(await send(false), flags, () => 'Done.');
}
