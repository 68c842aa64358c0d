import { z } from 'zod';
import { COMMANDS, type Command, type CommandResult } from '../../persistence/contract/commands.ts';
import { idSchema } from '../../persistence/query/filter.ts';
import type { AuditedChange } from '../core/audited-request.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError, notFound } from '../core/errors.ts';
import { defineUseCase, reason } from '../core/use-case.ts';
import { locate, noteOn } from './locate.ts';

export interface CommandOutcome {
  readonly id: string;
  /** Null once it is deleted. */
  readonly status: string | null;
  /** Why nothing had to be done, if so. */
  readonly unchanged: string | null;
}

export const commandInstance = defineUseCase(
  {
    route: 'POST /instances/{id}/{command}',
    summary: 'Suspend, resume, cancel, terminate or delete an instance',
    role: 'operator',
    input: z.strictObject({ id: idSchema, command: z.enum(COMMANDS), reason }),
  },
  async (session, { id, command: name, reason }): Promise<CommandOutcome> => {
    const found = await locate(session, id, 'operator');
    const note = noteOn(found, name, reason);
    const command: Command = { name, reason, by: session.actor.name, at: await databaseTime(session.sql) };
    const result = await found.source.audited(
      note,
      async (source) => accepted(command, await source.command([id], command)),
      changeIn,
    );
    return {
      id,
      status: statusAfter(result),
      unchanged: result.ruling.outcome === 'unchanged' ? result.ruling.why : null,
    };
  },
);

function accepted({ name }: Command, [result]: CommandResult[]): CommandResult {
  if (!result) throw notFound('instance');
  if (result.ruling.outcome === 'refused')
    throw new AdminError('refused', `Cannot ${name} the instance. ${result.ruling.why}`);
  return result;
}

function statusAfter({ instance, ruling }: CommandResult): string | null {
  return ruling.outcome === 'deleted' ? null : ruling.outcome === 'changed' ? ruling.control.status : instance.status;
}

function changeIn(result: CommandResult): AuditedChange {
  return { before: { status: result.instance.status }, after: { status: statusAfter(result) } };
}
