import type { StoredInstance } from '../../persistence/contract/instance.ts';
import type { PublishedService } from '../../persistence/postgres/catalogue.ts';
import { scopeOf } from '../../settings/scope.ts';
import { notFound } from '../core/errors.ts';
import type { Role } from '../core/roles.ts';
import type { AuditNote, Session } from '../core/session.ts';
import type { SingleSource } from '../sources/instance-source.ts';
import { sourceOf } from '../sources/merged-source.ts';
import { LOOKUP_TIMEOUT_MS } from './lookup.ts';

export interface Found {
  readonly instance: StoredInstance;
  readonly service: PublishedService;
  readonly source: SingleSource;
}

export async function locate(session: Session, id: string, role: Role): Promise<Found> {
  const services = await session.serviceNames('farm');
  const found = await (await sourceOf(session, services, { readMs: LOOKUP_TIMEOUT_MS })).get(id);
  if (!found) throw notFound('instance');
  return { ...found, service: await session.service(found.instance.service, role, 'instance') };
}

export function noteOn({ instance, service }: Found, action: string, reason: string): AuditNote {
  return { action: `instance.${action}`, scope: scopeOf(service), target: instance.id, reason };
}
