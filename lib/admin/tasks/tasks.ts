import { z } from 'zod';
import { groupBy } from '../../db/grouping.ts';
import { timeOfId } from '../../db/ids.ts';
import type { TaskQuery } from '../../persistence/contract/tasks.ts';
import { publishedVersions } from '../../persistence/postgres/catalogue.ts';
import { COUNT_LIMIT } from '../../persistence/postgres/counts.ts';
import { idSchema, wordOf } from '../../persistence/query/filter.ts';
import { flattenOutline, type JsonSchema } from '../../workflow/definition/outline.ts';
import { namesAmong } from '../../workflow/interpreter/tasks.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import type { Json } from '../../workflow/values/masking.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError } from '../core/errors.ts';
import { hasAnyRole } from '../core/roles.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, flag, limit, type Page } from '../core/use-case.ts';
import { wholeId } from '../instances/lookup.ts';
import { isoTime } from '../instances/row.ts';
import { mostFirst, type Ranked } from '../monitoring/history.ts';
import {
  allServices,
  type FoundTask,
  findTask,
  isOwn,
  ownAssignees,
  searchTasks,
  selectTasks,
  type TaskFilter,
  type TaskSelection,
  taskFilterSchema,
} from './find.ts';

const AGES = ['1 day', '7 days', '30 days'];
const MOST_RANKED = 10;

export interface TaskView {
  readonly id: string;
  /** Null for an observer, unless the task is their own. */
  readonly title: string | null;
  readonly state: 'open' | 'answered' | 'withdrawn';
  readonly openedAt: string;
  readonly dueAt: string | null;
  readonly closedAt: string | null;
  readonly takenBy: string | null;
  readonly answeredBy: string | null;
  /** Its instance takes no answer until it is resumed. */
  readonly isSuspended: boolean;
  readonly isMine: boolean;
  readonly mayReassign: boolean;
  /** Others could answer it too, so it is worth taking. */
  readonly isShared: boolean;
  /** Anyone but an operator is told only of those that are themselves, or have them as a member. */
  readonly users: readonly string[];
  readonly groups: readonly string[];
  /** These three are null for someone with no role on its service. */
  readonly service: string | null;
  readonly instanceId: string | null;
  readonly activity: string | null;
}

export interface TaskDetail extends TaskView {
  /** Null like the title. */
  readonly shows: Json;
  /** The JSON Schema of an answer, while the instance's version has the task. */
  readonly form: JsonSchema | null;
  /** For the person who has given it, and for operators. */
  readonly answer: Json;
}

/** The last task of a page: its id and, if the order has one, its time. */
const cursorSchema = z
  .string()
  .regex(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(_-?\d{1,15})?$/, 'Expected the nextCursor of the page before')
  .transform((cursor): TaskQuery['after'] => {
    const [id = '', time] = cursor.split('_');
    return time === undefined ? { id } : { id, dueAt: Number(time), closedAt: Number(time) };
  });

export const listTasks = defineUseCase(
  {
    route: 'GET /tasks',
    summary: "List the open tasks in a scope, or one's own, or what a person has answered",
    role: 'none',
    input: taskFilterSchema.extend({
      /** Someone with no role gets their own in any case. */
      mine: flag,
      state: wordOf(['open', 'answered']).default('open'),
      sort: wordOf(['oldest', 'due']).default('oldest'),
      limit,
      cursor: cursorSchema.optional(),
    }),
  },
  async (
    session,
    { mine, state, sort, limit, cursor, ...filter },
  ): Promise<Page<TaskView> & { isIncomplete: boolean }> => {
    const isMine = mine || !hasAnyRole(session.actor);
    const open = isMine ? await ownTasks(session, filter) : await selectTasks(session, filter, 'observer');
    const selection = state === 'open' ? open : answeredOf(open, isMine ? session.actor.name : filter.person);
    const order = state === 'answered' ? 'closed' : sort === 'due' ? 'due' : 'opened';

    let isIncomplete = false;
    let found = await searchTasks(session, { ...selection, order, after: cursor, limit: limit + 1 }, () => {
      isIncomplete = true;
    });
    if (isMine) found = found.filter((task) => isOwn(session, task));
    const last = found.length > limit ? found[limit - 1] : undefined;
    const time = { closed: last?.closedAt, due: last?.dueAt, opened: undefined }[order];
    return {
      items: found.slice(0, limit).map((task) => viewOf(session, task)),
      nextCursor: last ? [last.id, time ?? []].flat().join('_') : null,
      isIncomplete,
    };
  },
);

export const getTask = defineUseCase(
  {
    route: 'GET /tasks/{id}',
    summary: 'Show a task, with its facts and the schema of its answer',
    role: 'none',
    input: z.strictObject({ id: idSchema }),
  },
  async (session, { id }): Promise<TaskDetail> => {
    const task = await findTask(session, id);
    const view = viewOf(session, task);
    const isOperator = session.may('operator', task.scope);
    return {
      ...view,
      shows: view.title === null ? null : (task.shows ?? null),
      form: (await formOf(session, task)) ?? null,
      answer: isOperator || (view.isMine && task.answeredBy === session.actor.name) ? (task.answer ?? null) : null,
    };
  },
);

export interface TaskSummary {
  readonly total: number;
  /** More match. All the figures are then of the oldest 10,000. */
  readonly isCapped: boolean;
  readonly byService: readonly Ranked[];
  /** These two count the tasks that name each, and only for operators. */
  readonly byUser: readonly Ranked[];
  readonly byGroup: readonly Ranked[];
  /** How many are older than each length of time. */
  readonly byAge: readonly Ranked[];
}

export const summarizeTasks = defineUseCase(
  {
    route: 'GET /tasks/summary',
    summary: 'Count the open tasks by service, user, group and age',
    role: 'observer',
    input: taskFilterSchema,
  },
  async (session, filter): Promise<TaskSummary> => {
    const selection = await selectTasks(session, filter, 'observer');
    const found = await searchTasks(session, { ...selection, order: 'opened', limit: COUNT_LIMIT + 1 }, () => {});
    const tasks = found.slice(0, COUNT_LIMIT);
    const seesData = await session.dataAccess();
    const assignees = tasks.flatMap((task) => (seesData(task.service) ? task.assignees : []));
    const now = tasks.length > 0 ? await databaseTime(session.sql) : 0;
    const olderThan = (age: number): number => tasks.filter(({ id }) => timeOfId(id) < now - age).length;
    return {
      total: tasks.length,
      isCapped: found.length > COUNT_LIMIT,
      byService: ranked(tasks.map(({ service }) => service)),
      byUser: ranked(namesAmong(assignees, 'user')),
      byGroup: ranked(namesAmong(assignees, 'group')),
      byAge: AGES.map((name) => ({ name, count: olderThan(parseDuration(name)) })),
    };
  },
);

export async function formOf(
  session: Session,
  { service, version, activity }: FoundTask,
): Promise<JsonSchema | undefined> {
  const published = (await publishedVersions(session.sql, [service])).find((own) => own.version === version);
  return published && flattenOutline(published.outline.tree).find(({ name }) => name === activity)?.answer;
}

/** Only the instance can narrow them. The other fields would reveal the farm's services and people to someone with no role. */
async function ownTasks(session: Session, { instance, scope, ...others }: TaskFilter): Promise<TaskSelection> {
  const [refused] = Object.entries({ ...others, scope: scope !== 'farm' }).find(([, value]) => value) ?? [];
  if (refused) throw new AdminError('invalid-input', `${refused}: Your own tasks can be filtered only by instance.`);
  const assignees = ownAssignees(session);
  return {
    services: assignees.length > 0 ? await allServices(session) : [],
    isOpen: true,
    instanceId: instance && (await wholeId(session, instance)),
    assignees,
  };
}

function answeredOf({ services, instanceId, activity }: TaskSelection, answeredBy: string | undefined): TaskSelection {
  if (answeredBy === undefined) throw new AdminError('invalid-input', 'Answered tasks are listed by person.');
  return { services, instanceId, activity, answeredBy };
}

function viewOf(session: Session, task: FoundTask): TaskView {
  const { id, scope, closedAt, dueAt, takenBy = null, answeredBy = null, isSuspended } = task;
  const [isMine, isObserver, isOperator] = [
    isOwn(session, task),
    session.may('observer', scope),
    session.may('operator', scope),
  ];
  const own = ownAssignees(session);
  const assignees = isOperator ? task.assignees : task.assignees.filter((assignee) => own.includes(assignee));
  return {
    id,
    title: isMine || isOperator ? task.title : null,
    state: closedAt === undefined ? 'open' : answeredBy === null ? 'withdrawn' : 'answered',
    openedAt: isoTime(timeOfId(id)),
    dueAt: dueAt === undefined ? null : isoTime(dueAt),
    closedAt: closedAt === undefined ? null : isoTime(closedAt),
    ...{ takenBy, answeredBy, isMine, isSuspended: isSuspended && closedAt === undefined },
    mayReassign: isOperator && closedAt === undefined,
    isShared: task.assignees.length > 1 || namesAmong(task.assignees, 'group').length > 0,
    ...{ users: namesAmong(assignees, 'user'), groups: namesAmong(assignees, 'group') },
    service: isObserver ? task.service : null,
    instanceId: isObserver ? task.instanceId : null,
    activity: isObserver ? task.activity : null,
  };
}

function ranked(names: readonly string[]): Ranked[] {
  return Array.from(groupBy(names, String), ([name, { length: count }]) => ({ name, count }))
    .sort(mostFirst)
    .slice(0, MOST_RANKED);
}
