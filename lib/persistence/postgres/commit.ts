import pg from 'pg';
import { groupBy } from '../../db/grouping.ts';
import { timeOfId } from '../../db/ids.ts';
import { FLUSH_AT_COMMIT } from '../../db/session-settings.ts';
import { FREQUENT, type Sql, storableJson } from '../../db/sql.ts';
import type { Key } from '../../workflow/values/key.ts';
import { type CommandResult, commandOfParent } from '../contract/commands.ts';
import type { CommitResult, InterimSave, Save } from '../contract/store.ts';
import { commandInstances } from './commands.ts';
import { callsFor, effectsOf } from './effects.ts';
import { lockFamilies } from './families.ts';
import type { Owner } from './turns.ts';

const KEY_IS_TAKEN = 'PD001';
const FENCE_HAS_MOVED = 'PD002';

const SAVED: Saved = { kind: 'saved', suspendRequested: false, cancelRequested: false };
const LOST: CommitResult = { kind: 'lost' };

type Asked = [token: string, suspendRequested: boolean, cancelRequested: boolean, arrivals: number | null];
type Lost = [token: string, null, null, null];

type Saved = Extract<CommitResult, { kind: 'saved' }>;

/** Saves all or nothing. It resolves to results by token, and leaves out those that are a plain `SAVED`. */
type WholeCommit = (saves: readonly Save[]) => Promise<Map<string, Saved>>;

/** If some have lost their claim or reservation, the others go again without them. */
export async function commitAll(commit: WholeCommit, saves: readonly Save[]): Promise<CommitResult[]> {
  const results = new Map<string, CommitResult>();
  for (let left = saves; left.length > 0; ) {
    try {
      for (const [token, result] of await commit(left)) results.set(token, result);
      break;
    } catch (error) {
      const { code, detail = '' } = error instanceof pg.DatabaseError ? error : { code: undefined };
      if (code === KEY_IS_TAKEN && saves.length === 1) {
        const { name, value }: Key = JSON.parse(detail);
        return [{ kind: 'duplicate-key', key: { name, value } }];
      }
      if (code !== FENCE_HAS_MOVED) throw error;

      const losers = new Set<string | undefined>(JSON.parse(detail));
      for (const { token, answer } of left)
        if (losers.has(token) || losers.has(answer?.token)) results.set(token, LOST);
      left = left.filter(({ token }) => !results.has(token));
    }
  }
  return saves.map(({ token }) => results.get(token) ?? SAVED);
}

/** One statement, and so one transaction. PostgreSQL calls its functions from left to right. */
export async function commitInStatement(sql: Sql, owner: Owner, saves: readonly Save[]): Promise<Map<string, Saved>> {
  const answers: (Save['answer'] & { instance_id: string })[] = [];
  const keys: object[] = [];
  const changes: object[] = [];
  for (const save of saves) {
    const { id, token, service, answer, change, dropsChanges } = save;
    if (change || dropsChanges) changes.push({ id, token, ...change });
    if (answer) answers.push({ id: answer.id, token: answer.token, reply: answer.reply, instance_id: id });
    for (const { name, value } of save.newKeys) keys.push({ instance_id: id, value, service, name });
  }

  const values = [
    owner.id,
    owner.server,
    answers.length > 0 ? JSON.stringify(answers.sort(byId)) : null,
    JSON.stringify(saves.toSorted(byId).map(rowOf)),
    saves.some(involvesOthers) ? lockedBy(saves) : null,
  ];
  const further = [
    ...(keys.length > 0 ? [{ name: 'perdure.add_keys', argument: JSON.stringify(keys) }] : []),
    ...(changes.length > 0 ? [{ name: 'perdure.save_changes', argument: JSON.stringify(changes) }] : []),
    ...callsFor(saves),
  ];
  const calls = further.map(({ name, argument }) => `${name}($${values.push(argument)}), `).join('');
  const [row] = await sql<{ asked: Asked[] | null }>(
    `select perdure.commit_saves($1, $2, $3, $4, $5) as asked, ${calls}${FLUSH_AT_COMMIT}`,
    values,
    FREQUENT,
  );
  return new Map(row?.asked?.map((asked) => [asked[0], savedWith(asked)]));
}

/** Each stands or falls alone. */
export async function appendAll(sql: Sql, saves: readonly InterimSave[]): Promise<CommitResult[]> {
  const lines = saves
    .toSorted(byId)
    .map(({ id, token, revision, change: { follows, position, text }, records }) =>
      [id, token, revision, follows, position, text, records].join('\x1f'),
    );
  const [row] = await sql<{ asked: (Asked | Lost)[] | null }>(
    `select perdure.append_changes($1) as asked, ${FLUSH_AT_COMMIT}`,
    [lines.join('\n')],
    FREQUENT,
  );
  const results = new Map(row?.asked?.map((asked) => [asked[0], asked[1] === null ? LOST : savedWith(asked)]));
  return saves.map(({ token }) => results.get(token) ?? SAVED);
}

/** For saves that resume their instances, or cancel or terminate children. To be called inside a transaction. */
export async function commitWithCommands(sql: Sql, owner: Owner, saves: readonly Save[]): Promise<Map<string, Saved>> {
  const commands = saves.flatMap((save) => effectsOf(save, 'end-children').map((effect) => ({ ...effect, save })));
  await lockFamilies(
    sql,
    commands.flatMap(({ ids }) => ids),
    lockedBy(saves),
  );
  const results = await commitInStatement(sql, owner, saves);

  const cancels = commands.filter(({ command }) => command === 'cancel');
  if (cancels[0])
    await commandInstances(
      sql,
      cancels.flatMap(({ ids }) => ids),
      commandOfParent('cancel', cancels[0].at),
    );
  for (const { command, ids, at, save } of commands) {
    if (command !== 'terminate') continue;
    const outcomes = await commandInstances(sql, ids, commandOfParent(command, at));
    const terminated = outcomes.map((outcome): CommandResult => ({ ...outcome, isDescendant: true }));
    results.set(save.token, { ...(results.get(save.token) ?? SAVED), terminated });
  }
  for (const [token, resumed] of await resumeAll(sql, saves))
    results.set(token, { ...(results.get(token) ?? SAVED), resumed });
  return results;
}

/** Resolves to the results by token. A bulk repair gives many the same command, and those share their statements. */
async function resumeAll(sql: Sql, saves: readonly Save[]): Promise<Map<string, CommandResult | undefined>> {
  const resumes = saves.flatMap((save) => effectsOf(save, 'resume').map(({ command }) => ({ save, command })));
  const results = new Map<string, CommandResult | undefined>();
  for (const alike of groupBy(resumes, ({ command }) => JSON.stringify({ ...command, at: 0 })).values()) {
    const { command } = alike.reduce((latest, next) => (next.command.at > latest.command.at ? next : latest));
    const outcomes = await commandInstances(
      sql,
      alike.map(({ save }) => save.id),
      command,
    );
    const byId = new Map(outcomes.map((outcome) => [outcome.instance.id, outcome]));
    for (const { save } of alike) results.set(save.token, byId.get(save.id));
  }
  return results;
}

function savedWith([, suspendRequested, cancelRequested, arrivals]: Asked): Saved {
  return { kind: 'saved', suspendRequested, cancelRequested, ...(arrivals !== null && { arrivals }) };
}

/** Whether it writes to another instance's inbox, or others write to its own. Both wait for locks. */
function involvesOthers({ effects, inboxReadTo }: Save): boolean {
  return inboxReadTo !== 0 || effects?.some(({ kind }) => kind === 'report') === true;
}

function lockedBy(saves: readonly Save[]): string[] {
  return saves.flatMap((save) => [save.id, ...effectsOf(save, 'report').map(({ parentId }) => parentId)]);
}

/** What is false, zero or absent is left out, since each field costs time on both sides. */
function rowOf(save: Save): object {
  return {
    id: save.id,
    token: save.token,
    revision: save.revision,
    service: save.service,
    version: save.version,
    status: save.status,
    keeps_claim: save.keepsClaim || undefined,
    cancelling: save.cancelling || undefined,
    created_at: save.revision === 0 ? timeOfId(save.id) : undefined,
    wake_at: save.wakeAt,
    waiting: save.waiting,
    read_to: save.inboxReadTo || undefined,
    crashes: save.crashes || undefined,
    title: storableJson(save.title),
    promoted: storableJson(save.promoted),
    suspension: storableJson(save.suspension),
    reason: storableJson(save.reason),
    state: save.change ? undefined : save.state,
  };
}

function byId(a: { id: string }, b: { id: string }): number {
  return a.id < b.id ? -1 : 1;
}
