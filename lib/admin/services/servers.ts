import { z } from 'zod';
import { sqlIn } from '../../db/prisma.ts';
import { forgetProcesses, type Process } from '../../persistence/postgres/processes.ts';
import { nameSchema } from '../../persistence/query/filter.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import type { Session } from '../core/session.ts';
import { defineUseCase, reason } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';

export interface ServerView {
  readonly name: string;
  /** `lost` has let its lease run out. `stopped` has shut down cleanly. */
  readonly state: Process['state'];
  /** False while the setting `running` has it answer 503. */
  readonly isRunning: boolean;
  /** Those of its processes that fell silent, and were not started again. Others may still be alive. */
  readonly lostProcesses: number;
  readonly loadedInstances: number;
  readonly hasAppliedSettings: boolean;
  readonly droppedRecords: number;
  readonly processes: number;
  readonly addresses: readonly string[];
  readonly services: Process['services'];
  readonly startedAt: string;
  readonly leaseUntil: string;
}

export const listServers = defineUseCase(
  {
    route: 'GET /servers',
    summary: 'List the servers. Only a role on the whole farm sees any',
    role: 'observer',
    input: z.strictObject({}),
  },
  async (session): Promise<{ items: ServerView[] }> => {
    if (!session.seesServers) return { items: [] };
    const farm = await session.farm.prisma.farm.findFirstOrThrow({ select: { revision: true } });
    return { items: await serverViews(session, farm.revision) };
  },
);

export const forgetServer = defineUseCase(
  {
    route: 'DELETE /servers/{name}',
    summary: 'Take a server that has gone for good off the list',
    role: 'administrator',
    input: z.strictObject({ name: nameSchema, reason }),
  },
  (session, { name, reason }): Promise<{ name: string }> => {
    session.require('administrator', 'farm');
    return session.change(async (transaction, audit) => {
      await forgetProcesses(sqlIn(transaction), name);
      await audit({ action: 'server.forget', scope: 'farm', target: name, reason });
      return { name };
    });
  },
);

/** Several processes may share a name. While any is alive, only those count. */
export async function serverViews(session: Session, revision = 0): Promise<ServerView[]> {
  const [processes, settings] = await Promise.all([session.processes(), session.settings()]);
  return [...new Map(processes.map((process) => [process.server, process])).values()].map((latest) => {
    const alive = processes.filter(({ server, state }) => server === latest.server && state === 'alive');
    const shown = alive.at(-1) ?? latest;
    const scope = `server:${latest.server}` as const;
    const lease = parseDuration(settings.resolve('lease', scope).value);
    const isLost = ({ server, state, leaseUntil }: Process): boolean =>
      server === latest.server && state === 'lost' && latest.startedAt.getTime() <= leaseUntil.getTime() - lease;
    return {
      name: latest.server,
      state: shown.state,
      isRunning: settings.resolve('running', scope).value,
      lostProcesses: Math.max(processes.filter(isLost).length, Number(shown.state === 'lost')),
      loadedInstances: alive.reduce((sum, { report }) => sum + report.loadedInstances, 0),
      droppedRecords: alive.reduce((sum, { report }) => sum + report.droppedRecords, 0),
      hasAppliedSettings: alive.length > 0 && alive.every(({ report }) => report.revision >= revision),
      processes: alive.length,
      addresses: [...new Set(alive.flatMap(({ report }) => report.address ?? []))],
      services: Object.assign({}, ...[shown, ...alive].map(({ services }) => services)),
      startedAt: isoTime(shown.startedAt),
      leaseUntil: isoTime(shown.leaseUntil),
    };
  });
}
