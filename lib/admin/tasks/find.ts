// How a use case reaches tasks. People reach their own in every service, and those with a role all in their scope.
import { z } from 'zod';
import type { TaskQuery } from '../../persistence/contract/tasks.ts';
import { idOrShortSchema, nameSchema, several } from '../../persistence/query/filter.ts';
import { duration } from '../../settings/schema.ts';
import { type Scope, scopeOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import { type Assignee, assigneeOf } from '../../workflow/interpreter/tasks.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import { assigneeName, assigneesByPresence, assigneesOf } from '../access/groups.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError, notFound } from '../core/errors.ts';
import type { Role } from '../core/roles.ts';
import { type Session, tooLow } from '../core/session.ts';
import { flag } from '../core/use-case.ts';
import { wholeId } from '../instances/lookup.ts';
import { servicesAndServerOf } from '../instances/selection.ts';
import { DatabaseSource } from '../sources/database-source.ts';
import type { LocatedTask } from '../sources/instance-source.ts';
import { sourceOf } from '../sources/merged-source.ts';

const READ_TIMEOUT_MS = 2000;

export const taskFilterSchema = z.strictObject({
  scope: scopeOrFarmSchema,
  service: several(nameSchema).optional(),
  activity: nameSchema.optional(),
  instance: idOrShortSchema.optional(),
  /** Those in this person's inbox, also by way of their groups. */
  person: assigneeName.optional(),
  /** Those that name this user, or this group. */
  user: assigneeName.optional(),
  group: assigneeName.optional(),
  olderThan: duration({ most: '100 years' }).optional(),
  /** Those that nobody can answer, since their people have been disabled or removed. */
  orphaned: flag,
});

export type TaskFilter = z.output<typeof taskFilterSchema>;

export type TaskSelection = Omit<TaskQuery, 'order' | 'after' | 'limit'>;

export interface FoundTask extends LocatedTask {
  readonly scope: Scope;
}

/** Empty for a token, which is nobody's inbox. */
export function ownAssignees({ actor: { name, userId, groups = [] } }: Session): Assignee[] {
  return userId === undefined ? [] : assigneesOf({ name, groups, grants: [] });
}

async function assigneesOfPerson(session: Session, name: string): Promise<Assignee[]> {
  const user = await session.farm.prisma.user.findUnique({ where: { name }, include: { grants: true } });
  return user ? assigneesOf(user) : [assigneeOf('user', name)];
}

/** Whether it is in the actor's inbox, or among their answers. */
export function isOwn(session: Session, task: LocatedTask): boolean {
  const isForThem = ownAssignees(session).some((assignee) => task.assignees.includes(assignee));
  return (
    !predatesAccount(session, task) &&
    (isForThem || (session.actor.userId !== undefined && task.answeredBy === session.actor.name))
  );
}

function predatesAccount({ actor: { since = 0 } }: Session, { closedAt }: LocatedTask): boolean {
  return closedAt !== undefined && closedAt < since;
}

export async function allServices(session: Session): Promise<string[]> {
  return (await session.catalogue()).map(({ name }) => name);
}

/** The open tasks that a filter matches, among the services on which the actor has the role. */
export async function selectTasks(session: Session, filter: TaskFilter, role: Role): Promise<TaskSelection> {
  const { activity, instance, person, user, group, olderThan, orphaned } = filter;
  // A task's people come from its variables, which a filter must not tell to an observer.
  const namesPeople = (person ?? user ?? group) !== undefined;
  if (namesPeople && !session.mayAnywhere('operator', 'farm')) throw tooLow('operator');
  if ([person, user, group, orphaned].filter(Boolean).length > 1)
    throw new AdminError('invalid-input', 'Filter by only one of person, user, group and orphaned.');

  const { services } = await servicesAndServerOf(session, filter, namesPeople ? 'operator' : role);
  const named = [
    ...(person ? await assigneesOfPerson(session, person) : []),
    ...(user ? [assigneeOf('user', user)] : []),
    ...(group ? [assigneeOf('group', group)] : []),
  ];
  const { gone, present } = orphaned ? await assigneesByPresence(session.farm.prisma) : {};
  return {
    ...{ services, isOpen: true, activity, instanceId: instance && (await wholeId(session, instance)) },
    assignees: namesPeople ? named : gone,
    exceptAssignees: present,
    openedBefore: olderThan === undefined ? undefined : (await databaseTime(session.sql)) - parseDuration(olderThan),
  };
}

/** With `onSilence`, the tasks of a host that does not answer are left out. Otherwise that is an error. */
export async function searchTasks(session: Session, query: TaskQuery, onSilence?: () => void): Promise<FoundTask[]> {
  if (query.services.length === 0 || query.assignees?.length === 0 || query.ids?.length === 0) return [];
  const source = await sourceOf(session, query.services, { readMs: READ_TIMEOUT_MS, onSilence });
  return withScopes(session, await source.tasks(query));
}

export async function findTask(session: Session, id: string): Promise<FoundTask> {
  const query = { services: await allServices(session), ids: [id], order: 'opened', limit: 1 } as const;
  // Most are in the database, and asking a host takes a while.
  const stored = await withScopes(session, await new DatabaseSource(session).tasks(query));
  const [task] = stored.length > 0 ? stored : await searchTasks(session, query);
  if (task && (isOwn(session, task) || session.may('observer', task.scope))) return task;
  throw session.actor.grants.length > 0
    ? notFound('task')
    : new AdminError('not-found', 'There is no such task, or it is not yours.');
}

export const actingFields = {
  /** For an administrator who acts in the place of one of the task's people. */
  as: assigneeName.optional(),
  /** With `as`: the administrator vouches that this person, who has no account, is in this group. */
  memberOf: assigneeName.optional(),
};

/** The name of the person who answers or takes the task. Throws unless it is theirs. */
export async function personActing(
  session: Session,
  task: FoundTask,
  { as, memberOf }: { as?: string; memberOf?: string },
): Promise<string> {
  if (as === undefined) {
    if (isOwn(session, task)) return session.actor.name;
    throw new AdminError(
      'not-allowed',
      'The task is not yours. An administrator can act for one of its people, with "as".',
    );
  }
  if (!session.may('administrator', task.scope)) throw tooLow('administrator');
  const user = await session.farm.prisma.user.findUnique({ where: { name: as }, include: { grants: true } });
  if (user?.disabled) throw new AdminError('not-allowed', `${as} is disabled.`);
  const theirs = assigneesOf(user ?? { name: as, groups: memberOf ? [memberOf] : [], grants: [] });
  if (theirs.some((assignee) => task.assignees.includes(assignee))) return as;
  throw new AdminError('not-allowed', `${as} is not one of the task's people.`);
}

async function withScopes(session: Session, tasks: readonly LocatedTask[]): Promise<FoundTask[]> {
  const scopes = new Map((await session.catalogue()).map((service) => [service.name, scopeOf(service)]));
  return tasks.map((task) => ({ ...task, scope: scopes.get(task.service) ?? 'farm' }));
}
