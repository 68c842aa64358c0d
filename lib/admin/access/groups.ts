// Groups say who gets which tasks. They give no role.
import { z } from 'zod';
import type { Transaction } from '../../db/prisma.ts';
import { several } from '../../persistence/query/filter.ts';
import { type Assignee, assigneeOf } from '../../workflow/interpreter/tasks.ts';
import type { Role } from '../core/roles.ts';

/** Every administrator of the farm is in it. */
const ADMINISTRATORS = 'administrators';

/** Of a user or a group, which need not have an account. */
export const assigneeName: z.ZodString = z
  .string()
  .trim()
  .toLowerCase()
  .min(1)
  .max(200)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'A name holds no control characters');

/** A list, or one text with commas between the names. A name in a list may hold commas, as a directory's groups do. */
export const assigneeNames: z.ZodType<string[]> = z
  .preprocess(
    (typed) => (typeof typed === 'string' ? several(z.string(), /[,;\n]/).parse(typed) : typed),
    z.array(assigneeName).max(1000),
  )
  .transform((names) => [...new Set(names)]);

interface Member {
  readonly name: string;
  readonly grants: readonly { role: Role; scope: string }[];
  readonly groups: readonly string[];
}

export function groupsOf({ groups, grants }: Omit<Member, 'name'>): string[] {
  const isAdministrator = grants.some(({ role, scope }) => role === 'administrator' && scope === 'farm');
  return [...new Set([...groups, ...(isAdministrator ? [ADMINISTRATORS] : [])])];
}

/** All that a task can name to reach this person. */
export function assigneesOf(member: Member): Assignee[] {
  return [assigneeOf('user', member.name), ...groupsOf(member).map((group) => assigneeOf('group', group))];
}

/** To be called before a user is changed or deleted, so that tasks which lose their last person can be told from those that never had one. */
export async function rememberAssignees(transaction: Transaction, user: Omit<Member, 'grants'>): Promise<void> {
  const data = assigneesOf({ ...user, grants: [] }).map((assignee) => ({ assignee }));
  await transaction.knownAssignee.createMany({ data, skipDuplicates: true });
}

/** `gone` once had an enabled user behind them, and have none now. `present` have one. */
export async function assigneesByPresence(prisma: Transaction): Promise<{ gone: Assignee[]; present: Assignee[] }> {
  const known = await prisma.knownAssignee.findMany();
  if (known.length === 0) return { gone: [], present: [] };
  const users = await prisma.user.findMany({
    where: { disabled: false },
    select: { name: true, groups: true, grants: true },
  });
  const present = new Set(users.flatMap(assigneesOf));
  return {
    gone: known.map(({ assignee }) => assignee as Assignee).filter((assignee) => !present.has(assignee)),
    present: [...present],
  };
}
