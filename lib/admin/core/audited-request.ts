import { HostSilent } from '../../persistence/contract/host-requests.ts';
import type { AuditNote, Session } from './session.ts';

/** What an audit entry says that is known only once the work is done. */
export type AuditedChange = Partial<Pick<AuditNote, 'action' | 'before' | 'after'>>;

/** For work that no one transaction can hold, such as a host's or a purge. It is audited first, and then its outcome is. */
export async function auditedRequest<Result>(
  session: Session,
  note: AuditNote,
  request: () => Promise<Result>,
  outcomeOf: (result: Result) => AuditedChange = () => ({}),
): Promise<Result> {
  await session.audit({ ...note, action: `${note.action}.requested` });
  const result = await request().catch(async (error: Error) => {
    // A host that was too slow to answer may have done it all the same.
    const outcome = error instanceof HostSilent ? 'unanswered' : 'failed';
    await session.audit({ ...note, action: `${note.action}.${outcome}`, after: { error: error.message } });
    throw error;
  });
  await session.audit({ ...note, ...outcomeOf(result) });
  return result;
}
