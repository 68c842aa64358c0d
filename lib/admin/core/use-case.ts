import { z } from 'zod';
import { DatabaseUnavailable } from '../../db/database.ts';
import { HostRefused, HostSilent } from '../../persistence/contract/host-requests.ts';
import { MissingKey } from '../../persistence/encryption/keyring.ts';
import { yesOrNo } from '../../persistence/query/filter.ts';
import { isTimeZone } from '../../workflow/values/timetable.ts';
import { AdminError, checked } from './errors.ts';
import type { Farm } from './farm.ts';
import { type Role, scopesOf } from './roles.ts';
import { type Session, tooLow } from './session.ts';

/** The query of an address, still to be parsed. */
export type Query = Readonly<Record<string, string | string[] | undefined>>;

export interface Description<Input extends z.ZodObject = z.ZodObject> {
  /** Its place in the admin API, such as `GET /instances/{id}`. */
  readonly route: `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`;
  readonly summary: string;
  /** The least role that it takes, on some scope. It then keeps to the scopes where the actor has that role. */
  readonly role: Role | 'none';
  readonly input: Input;
}

/** Pages, server actions and the admin API all go through use cases, so none can leave out the check of role and input. */
type UseCase<Input extends z.ZodObject = z.ZodObject, Output = unknown> = Description<Input> &
  ((session: Session, input: z.input<Input> | Query) => Promise<Output>);

export function defineUseCase<Input extends z.ZodObject, Output>(
  description: Description<Input>,
  run: (session: Session, input: z.output<Input>) => Promise<Output>,
): UseCase<Input, Output> {
  const call = async (session: Session, input: unknown): Promise<Output> => {
    const { role } = description;
    if (role !== 'none' && scopesOf(session.actor, role).length === 0) throw tooLow(role);
    const data = checked(description.input, input);
    return withAdminErrors(session.farm, () => run(session, data), session.seesServers);
  };
  return Object.assign(call, description);
}

/**
 * Turns the expected failures of databases and hosts into an `AdminError`. Any other error is a bug, and is thrown as it is.
 * It names a server or a database's address only to someone who is known to see those.
 */
export async function withAdminErrors<Result>(
  farm: Farm,
  work: () => Promise<Result>,
  seesServers = false,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof AdminError) throw error;
    if (error instanceof HostRefused) throw new AdminError('refused', error.message);
    if (error instanceof MissingKey) throw new AdminError('missing-key', error.message);
    if (error instanceof HostSilent) {
      const where = seesServers ? ` Look at the state of ${error.server} under Servers.` : '';
      throw new AdminError('host-unavailable', error.message + where);
    }

    // Prisma has many ways to say that the database is gone. Asking it once more gives the one that names it.
    const cause =
      error instanceof DatabaseUnavailable
        ? error
        : await farm.persistence.sql('select').then(
            () => error,
            (probe: unknown) => probe,
          );
    if (!(cause instanceof DatabaseUnavailable)) throw error;
    const message = seesServers ? cause.message : `The ${cause.database} database cannot be reached.`;
    throw new AdminError('database-unavailable', message);
  }
}

export const PAGE_SIZE = 50;

export interface Page<Item> {
  readonly items: Item[];
  readonly nextCursor: string | null;
}

export const flag: z.ZodDefault<z.ZodType<boolean>> = yesOrNo.default(false);

export const limit: z.ZodDefault<z.ZodType<number>> = z.coerce.number().int().min(1).max(1000).default(PAGE_SIZE);

export const reason: z.ZodDefault<z.ZodString> = z.string().trim().max(2000).default('');

export const timeZoneSchema: z.ZodString = z.string().refine(isTimeZone, 'Expected a time zone such as Europe/Paris');

export const wholeNumber: z.ZodType<number> = z.coerce
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1);
