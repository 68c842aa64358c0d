import { z } from 'zod';
import type { Repair, RepairResult } from '../../persistence/contract/host-requests.ts';
import { NO_VERSION } from '../../persistence/contract/instance.ts';
import type { Ask } from '../../persistence/postgres/host-requests.ts';
import { idSchema, nameSchema } from '../../persistence/query/filter.ts';
import { scopeOf } from '../../settings/scope.ts';
import type { AuditedChange } from '../core/audited-request.ts';
import { auditedRequest } from '../core/audited-request.ts';
import { AdminError } from '../core/errors.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, flag, reason, wholeNumber } from '../core/use-case.ts';
import { DatabaseSource } from '../sources/database-source.ts';
import { type Found, locate, noteOn } from './locate.ts';

/** A call may wait for a busy instance this long, and a little more. */
const CALL_TIMEOUT_MS = 35_000;

export const variablesSchema = z.record(z.string(), z.json());

/** With a `revision`, an instance that has changed since is refused. */
const REPAIR_FIELDS = { id: idSchema, revision: wholeNumber.optional(), reason, dryRun: flag };

function hostOf({ instance, source }: Found, otherVersions: number[] = [], timeoutMs?: number): Promise<Ask> {
  const versions = [instance.version, ...otherVersions].filter((version) => version !== NO_VERSION);
  return source.hostFor(instance.service, versions, timeoutMs);
}

export const editVariables = defineUseCase(
  {
    route: 'PATCH /instances/{id}/variables',
    summary: "Change a suspended instance's variables",
    role: 'administrator',
    input: z.strictObject({
      id: idSchema,
      changes: variablesSchema,
      revision: wholeNumber.optional(),
      reason,
      dryRun: flag,
    }),
  },
  async (session, { id, changes, revision, reason, dryRun }) => {
    const found = await locate(session, id, 'administrator');
    const { service, revision: current } = found.instance;
    const ask = await hostOf(found);
    const edit = (): ReturnType<typeof ask<'editVariables'>> =>
      ask('editVariables', { service, id, changes, revision: revision ?? current, dryRun });
    return dryRun ? edit() : auditedRequest(session, noteOn(found, 'edit', reason), edit, (difference) => difference);
  },
);

export const fireTimer = defineUseCase(
  {
    route: 'POST /instances/{id}/timers/{frame}/fire',
    summary: 'Make one of the timers of an instance due now',
    role: 'operator',
    input: z.strictObject({ id: idSchema, frame: wholeNumber, reason }),
  },
  async (session, { id, frame, reason }): Promise<{ id: string }> => {
    const found = await locate(session, id, 'operator');
    const ask = await hostOf(found);
    await auditedRequest(session, noteOn(found, 'fire-timer', reason), () =>
      ask('fireTimer', { service: found.instance.service, id, frame }),
    );
    return { id };
  },
);

export const migrateInstance = defineUseCase(
  {
    route: 'POST /instances/{id}/migrate',
    summary: 'Move an instance to another version, or with dryRun see whether it could move',
    role: 'operator',
    input: z.strictObject({ id: idSchema, version: wholeNumber, reason, dryRun: flag }),
  },
  (session, { version, ...input }) => repairOne(session, { name: 'migrate', version }, input),
);

export const skipActivity = defineUseCase(
  {
    route: 'POST /instances/{id}/skip',
    summary: 'Let a failed or waiting activity count as done, with these changes to the variables',
    role: 'operator',
    input: z.strictObject({ ...REPAIR_FIELDS, activity: nameSchema, variables: variablesSchema.optional() }),
  },
  (session, { activity, variables, ...input }) => repairOne(session, { name: 'skip', activity, variables }, input),
);

export const moveInstance = defineUseCase(
  {
    route: 'POST /instances/{id}/move',
    summary:
      'Have a suspended instance go on from another activity, or with dryRun see what that would cancel and repeat',
    role: 'operator',
    input: z.strictObject({ ...REPAIR_FIELDS, to: nameSchema }),
  },
  (session, { to, ...input }) => repairOne(session, { name: 'move', to }, input),
);

async function repairOne(
  session: Session,
  repair: Repair,
  { id, reason, dryRun, revision }: { id: string; reason: string; dryRun: boolean; revision?: number },
): Promise<RepairResult> {
  assertExplained(repair.name, reason, dryRun);
  const found = await locate(session, id, 'operator');
  const { service, version, waiting } = found.instance;
  const ask = await hostOf(found, repair.name === 'migrate' ? [repair.version] : []);
  const run = async (): Promise<RepairResult> => {
    const request = { service, targets: [{ id, revision }], repair, dryRun, by: session.actor.name, reason };
    const [result = { id, obstacles: [] }] = await ask('repair', request);
    if (dryRun || result.obstacles.length === 0) return result;
    throw new AdminError(
      'refused',
      `Cannot ${repair.name} ${repair.name === 'skip' ? 'it' : 'the instance'}. ${result.obstacles.join(' ')}`,
    );
  };
  const changeOf = ({ variables }: RepairResult): AuditedChange => {
    if (repair.name === 'migrate') return { before: { version }, after: { version: repair.version } };
    const after = repair.name === 'move' ? { to: repair.to } : { activity: repair.activity, variables };
    return { before: { activities: [...waiting] }, after };
  };
  return dryRun ? run() : auditedRequest(session, noteOn(found, repair.name, reason), run, changeOf);
}

/** A skip or a move overrules the workflow, so whoever reads its history later must find why. */
export function assertExplained(command: string, reason: string, dryRun: boolean): void {
  if ((command === 'skip' || command === 'move') && reason === '' && !dryRun)
    throw new AdminError('invalid-input', `reason: Say why, as a ${command} overrules the workflow.`);
}

export const callOperation = defineUseCase(
  {
    route: 'POST /services/{service}/operations/{operation}',
    summary: "Send a message in a caller's place, to one instance if it is named",
    role: 'administrator',
    input: z.strictObject({
      service: nameSchema,
      operation: nameSchema,
      request: z.json(),
      instance: idSchema.optional(),
      reason,
    }),
  },
  async (session, { service: name, operation, request, instance, reason }) => {
    const service = await session.service(name, 'administrator');
    const ask = instance
      ? await hostOf(await locate(session, instance, 'administrator'), [], CALL_TIMEOUT_MS)
      : await new DatabaseSource(session).hostFor(name, [], CALL_TIMEOUT_MS);
    return auditedRequest(
      session,
      { action: 'instance.call', scope: scopeOf(service), target: instance ?? name, reason },
      () =>
        ask('call', {
          service: name,
          operation,
          request,
          instanceId: instance,
          caller: `console:${session.actor.name}`,
        }),
      ({ status, instanceId }) => ({
        action: status < 300 ? 'instance.call' : 'instance.call.refused',
        after: { operation, status, instanceId },
      }),
    );
  },
);
